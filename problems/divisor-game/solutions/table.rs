impl Solution {
    pub fn divisor_game(n: i32) -> bool {
        let n = n as usize;
        let mut wins = vec![false; n + 1];
        for number in 2..=n {
            wins[number] = (1..number).any(|divisor| number % divisor == 0 && !wins[number - divisor]);
        }
        wins[n]
    }
}
