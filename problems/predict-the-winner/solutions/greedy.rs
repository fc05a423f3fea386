// Wrong: both players take the larger end.
fn lead(row: &[i32]) -> i32 {
    match row {
        [] => 0,
        [left, .., right] if left < right => right - lead(&row[..row.len() - 1]),
        [left, rest @ ..] => left - lead(rest),
    }
}

impl Solution {
    pub fn predict_the_winner(nums: Vec<i32>) -> bool {
        lead(&nums) >= 0
    }
}
