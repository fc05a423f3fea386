use read_a_move::*;

#[test]
fn a_legal_move_takes_stones() {
    let mut piles = [2, 5];
    assert_eq!(play(&mut piles, "1 3"), Ok(2));
    assert_eq!(piles, [2, 2]);
}

#[test]
fn a_word_is_not_a_number() {
    let result = play(&mut [2, 5], "1 all");
    assert!(matches!(result, Err(MoveError::NotANumber(_))));
}

#[test]
fn the_pile_must_exist() {
    assert_eq!(play(&mut [2, 5], "2 1"), Err(MoveError::NoSuchPile(2)));
}
