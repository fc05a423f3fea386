/// The score of three dice.
pub fn score(mut dice: [u32; 3]) -> u32 {
    dice.sort();
    let [low, middle, high] = dice;
    if low == high {
        50
    } else if low == middle || middle == high {
        low + middle + high + 10
    } else {
        low + middle + high
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn different_dice_score_their_sum() {
        assert_eq!(score([1, 3, 6]), 0); // TODO: Expect the right score.
    }

    // TODO: Add tests for the other rules.
}
