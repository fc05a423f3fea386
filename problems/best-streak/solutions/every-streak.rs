// It adds up the streaks from every start, which takes quadratic time.
fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut numbers = input.split_whitespace().map(|word| word.parse::<i64>().unwrap());
    for _ in 0..numbers.next().unwrap() {
        let rounds = numbers.next().unwrap() as usize;
        let gains: Vec<i64> = numbers.by_ref().take(rounds).collect();
        let mut best = i64::MIN;
        for start in 0..rounds {
            let mut total = 0;
            for gain in &gains[start..] {
                total += gain;
                best = best.max(total);
            }
        }
        println!("{best}");
    }
}
