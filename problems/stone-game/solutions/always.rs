impl Solution {
    pub fn stone_game(_piles: Vec<i32>) -> bool {
        true
    }
}
