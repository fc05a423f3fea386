// Too slow: it tries every game.
fn lead(row: &[i32]) -> i32 {
    match row {
        [] => 0,
        [only] => *only,
        [left, .., right] => (left - lead(&row[1..])).max(right - lead(&row[..row.len() - 1])),
    }
}

impl Solution {
    pub fn stone_game(piles: Vec<i32>) -> bool {
        lead(&piles) > 0
    }
}
