// A second `let` makes a new variable, so the pile outside the loop never shrinks.

fn main() {
    let stones: u32 = 7;
    while stones > 0 {
        let taken = stones.min(3);
        let stones = stones - taken;
        println!("took {taken}, left {stones}");
    }
}
