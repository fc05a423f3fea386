// Wrong: it keeps only eight bits of each number.
impl Solution {
    pub fn xor_game(nums: Vec<i32>) -> bool {
        nums.len() % 2 == 0 || nums.iter().fold(0, |all, number| all ^ *number as u8) == 0
    }
}
