// Wrong: it always takes a whole pile.
fn main() {
    let numbers = |line: String| line.split_whitespace().map(|word| word.parse().unwrap()).collect::<Vec<usize>>();
    let mut lines = std::io::stdin().lines().map(Result::unwrap).map(numbers).skip(1);
    let mut piles = lines.next().unwrap();
    while let Some(pile) = piles.iter().position(|&stones| stones > 0) {
        println!("{pile} {}", std::mem::take(&mut piles[pile]));
        let Some(reply) = lines.next() else { return };
        piles[reply[0]] -= reply[1];
    }
}
