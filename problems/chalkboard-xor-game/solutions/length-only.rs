// Wrong: it misses a board whose XOR is 0 from the start.
impl Solution {
    pub fn xor_game(nums: Vec<i32>) -> bool {
        nums.len() % 2 == 0
    }
}
