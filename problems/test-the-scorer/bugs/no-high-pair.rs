/// The score of three dice.
pub fn score(mut dice: [u32; 3]) -> u32 {
    dice.sort();
    let [low, middle, high] = dice;
    if low == high {
        50
    } else if low == middle {
        low + middle + high + 10
    } else {
        low + middle + high
    }
}
