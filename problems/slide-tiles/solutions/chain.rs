// Wrong: a merged tile merges again.
impl Solution {
    pub fn slide(row: &mut Vec<u32>) {
        let mut slid: Vec<u32> = Vec::new();
        for &tile in row.iter().filter(|&&tile| tile != 0) {
            match slid.last_mut() {
                Some(last) if *last == tile => *last += tile,
                _ => slid.push(tile),
            }
        }
        slid.resize(row.len(), 0);
        *row = slid;
    }
}
