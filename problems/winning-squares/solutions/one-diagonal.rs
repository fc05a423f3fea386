// Wrong: it forgets the diagonal that runs down to the left.
impl Solution {
    pub fn winning_squares(board: Vec<String>, needed: usize) -> Vec<(usize, usize)> {
        let is_cross = |row: i32, column: i32| {
            board.get(row as usize).and_then(|text| text.as_bytes().get(column as usize)) == Some(&b'X')
        };
        let mut found = Vec::new();
        for (row, text) in board.iter().enumerate() {
            for (column, _) in text.match_indices('.') {
                let run = |down: i32, right: i32| {
                    (1..).take_while(|step| is_cross(row as i32 + step * down, column as i32 + step * right)).count()
                };
                if [(0, 1), (1, 0), (1, 1)].iter().any(|&(a, b)| run(a, b) + 1 + run(-a, -b) >= needed) {
                    found.push((row, column));
                }
            }
        }
        found
    }
}
