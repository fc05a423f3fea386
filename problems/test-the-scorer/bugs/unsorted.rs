/// The score of three dice.
pub fn score(dice: [u32; 3]) -> u32 {
    let [low, middle, high] = dice;
    if low == high {
        50
    } else if low == middle || middle == high {
        low + middle + high + 10
    } else {
        low + middle + high
    }
}
