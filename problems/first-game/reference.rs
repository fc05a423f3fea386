fn main() {
    let mut stones: u32 = 7;
    while stones > 0 {
        let taken = stones.min(3);
        stones -= taken;
        println!("took {taken}, left {stones}");
    }
}
