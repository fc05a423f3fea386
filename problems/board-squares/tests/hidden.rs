use board_squares::*;

#[test]
fn a_plain_square_changes_nothing() {
    assert_eq!(land(11, Square::Plain, 12), Token::At(11));
}

#[test]
fn a_snake_stops_at_the_start() {
    assert_eq!(land(2, Square::Snake(6), 12), Token::At(0));
}

#[test]
fn a_portal_goes_either_way() {
    assert_eq!(land(5, Square::Portal { to: 1 }, 12), Token::At(1));
    assert_eq!(land(5, Square::Portal { to: 30 }, 12), Token::Home);
}

#[test]
fn a_trap_works_even_at_the_goal() {
    assert_eq!(land(12, Square::Trap, 12), Token::Out);
}

#[test]
fn a_token_exactly_at_the_goal_is_home() {
    assert_eq!(land(8, Square::Ladder(4), 12), Token::Home);
}

#[test]
fn a_token_off_the_board_has_no_position() {
    assert_eq!(Token::Home.position(), None);
    assert_eq!(Token::Out.position(), None);
}
