use board_squares::*;

#[test]
fn a_ladder_goes_forward() {
    assert_eq!(land(4, Square::Ladder(3), 20), Token::At(7));
}

#[test]
fn a_snake_goes_back() {
    assert_eq!(land(9, Square::Snake(2), 20), Token::At(7));
}

#[test]
fn a_token_past_the_goal_is_home() {
    assert_eq!(land(18, Square::Ladder(5), 20), Token::Home);
}

#[test]
fn a_token_on_the_board_has_a_position() {
    assert_eq!(Token::At(3).position(), Some(3));
}
