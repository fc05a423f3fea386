fn main() {
    let numbers = |line: String| line.split_whitespace().map(|word| word.parse().unwrap()).collect::<Vec<usize>>();
    let mut lines = std::io::stdin().lines().map(Result::unwrap).map(numbers).skip(1);
    let mut piles = lines.next().unwrap();
    loop {
        let xor = piles.iter().fold(0, |xor, stones| xor ^ stones);
        let pile = piles.iter().position(|&stones| stones ^ xor < stones).unwrap();
        println!("{pile} {}", piles[pile] - (piles[pile] ^ xor));
        piles[pile] ^= xor;
        if piles.iter().all(|&stones| stones == 0) {
            return;
        }
        let reply = lines.next().unwrap();
        piles[reply[0]] -= reply[1];
    }
}
