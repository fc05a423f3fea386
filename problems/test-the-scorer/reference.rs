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
        assert_eq!(score([1, 3, 6]), 10);
    }

    #[test]
    fn a_pair_earns_ten_more() {
        assert_eq!(score([2, 2, 5]), 19);
        assert_eq!(score([3, 6, 6]), 25);
    }

    #[test]
    fn a_pair_need_not_lie_together() {
        assert_eq!(score([4, 1, 4]), 19);
    }

    #[test]
    fn three_of_a_kind_score_fifty() {
        assert_eq!(score([1, 1, 1]), 50);
        assert_eq!(score([6, 6, 6]), 50);
    }
}
