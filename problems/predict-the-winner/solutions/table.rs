impl Solution {
    pub fn predict_the_winner(nums: Vec<i32>) -> bool {
        // lead[start] is the mover's lead on the stretch of the current length that begins there.
        let mut lead = nums.clone();
        for length in 2..=nums.len() {
            for start in 0..=nums.len() - length {
                lead[start] = (nums[start] - lead[start + 1]).max(nums[start + length - 1] - lead[start]);
            }
        }
        lead[0] >= 0
    }
}
