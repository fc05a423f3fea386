impl Solution {
    pub fn winning_move(piles: Vec<u32>) -> Option<(usize, u32)> {
        let xor = piles.iter().fold(0, |xor, stones| xor ^ stones);
        let pile = piles.iter().rposition(|&stones| stones ^ xor < stones)?;
        Some((pile, piles[pile] - (piles[pile] ^ xor)))
    }
}
