use read_a_move::*;

#[test]
fn a_move_has_exactly_two_words() {
    for text in ["", "0", "0 1 1", "x"] {
        assert_eq!(play(&mut [4], text), Err(MoveError::NotTwoWords));
    }
}

#[test]
fn a_whole_pile_may_be_taken_once() {
    let mut piles = [4];
    assert_eq!(play(&mut piles, "  0   4 "), Ok(0));
    assert_eq!(
        play(&mut piles, "0 1"),
        Err(MoveError::BadCount { left: 0 })
    );
}

#[test]
fn taking_nothing_is_an_error() {
    assert_eq!(play(&mut [4], "0 0"), Err(MoveError::BadCount { left: 4 }));
}

#[test]
fn taking_too_many_leaves_the_piles_as_they_were() {
    let mut piles = [4, 1];
    assert_eq!(
        play(&mut piles, "0 5"),
        Err(MoveError::BadCount { left: 4 })
    );
    assert_eq!(piles, [4, 1]);
}

#[test]
fn a_bad_number_is_found_before_a_missing_pile() {
    let error = "-1".parse::<u32>().unwrap_err();
    assert_eq!(play(&mut [4], "7 -1"), Err(MoveError::NotANumber(error)));
}

#[test]
fn a_parse_error_converts_to_a_move_error() {
    let error = "x".parse::<u32>().unwrap_err();
    assert_eq!(MoveError::from(error.clone()), MoveError::NotANumber(error));
}

#[test]
fn a_pile_beyond_the_last_is_an_error() {
    assert_eq!(play(&mut [4], "3 1"), Err(MoveError::NoSuchPile(3)));
}
