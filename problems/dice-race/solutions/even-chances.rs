// Wrong: it splits the games in which both need as many rolls, though the first player wins them all.
impl Solution {
    pub fn win_chance(target: usize, sides: usize) -> f64 {
        if target == 1 || sides == 1 { 1.0 } else { 0.5 }
    }
}
