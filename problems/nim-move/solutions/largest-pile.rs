// Wrong: the largest pile need not have the top bit of the XOR.
impl Solution {
    pub fn winning_move(piles: Vec<u32>) -> Option<(usize, u32)> {
        let xor = piles.iter().fold(0, |xor, stones| xor ^ stones);
        let pile = (0..piles.len()).max_by_key(|&pile| piles[pile])?;
        (xor != 0).then(|| (pile, piles[pile].abs_diff(piles[pile] ^ xor)))
    }
}
