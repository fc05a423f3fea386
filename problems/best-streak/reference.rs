fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut numbers = input.split_whitespace().map(|word| word.parse::<i64>().unwrap());
    for _ in 0..numbers.next().unwrap() {
        let rounds = numbers.next().unwrap() as usize;
        let mut ending_here = 0;
        let mut best = i64::MIN;
        for gain in numbers.by_ref().take(rounds) {
            ending_here = gain.max(ending_here + gain);
            best = best.max(ending_here);
        }
        println!("{best}");
    }
}
