// Wrong: this pattern holds up to 8, but 9 loses too.
impl Solution {
    pub fn divisor_game(n: i32) -> bool {
        n == 2 || (2..n).any(|divisor| n % divisor == 0)
    }
}
