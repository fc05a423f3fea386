fn count(words: Vec<String>, k: usize, _: (Option<f64>, char, Vec<Vec<bool>>)) -> usize {
    words.iter().filter(|word| word.len() >= k).count()
}
