fn drive(mut piles: Vec<u32>, words: Vec<String>) -> (String, Vec<u32>) {
    let result = read_a_move::play(&mut piles, &words.join(" "));
    (format!("{result:?}"), piles)
}
