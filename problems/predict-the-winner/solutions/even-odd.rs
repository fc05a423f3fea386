// Wrong: it assumes that the second player keeps to the even positions or to the odd ones.
fn second_players_lead(rest: &[i32]) -> i32 {
    rest.chunks(2).map(|pair| pair[0] - pair[1]).sum::<i32>().abs()
}

impl Solution {
    pub fn predict_the_winner(nums: Vec<i32>) -> bool {
        let last = nums.len() - 1;
        nums.len() % 2 == 0
            || nums[0] >= second_players_lead(&nums[1..])
            || nums[last] >= second_players_lead(&nums[..last])
    }
}
