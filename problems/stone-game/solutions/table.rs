impl Solution {
    pub fn stone_game(piles: Vec<i32>) -> bool {
        // lead[start] is the mover's lead on the stretch of the current length that begins there.
        let mut lead = piles.clone();
        for length in 2..=piles.len() {
            for start in 0..=piles.len() - length {
                lead[start] = (piles[start] - lead[start + 1]).max(piles[start + length - 1] - lead[start]);
            }
        }
        lead[0] > 0
    }
}
