// TODO: Make this program compile. The compiler's message says what is wrong, and where.

fn main() {
    let stones: u32 = 7;
    while stones > 0 {
        let taken = stones.min(3);
        stones -= taken;
        println!("took {taken}, left {stones}");
    }
}
