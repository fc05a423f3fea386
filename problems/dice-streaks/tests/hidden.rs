use dice_streaks::*;

#[test]
fn no_throws_give_no_scores_and_no_doubles() {
    assert_eq!(running_scores(&[]), []);
    assert_eq!(doubles(&[]), 0);
}

#[test]
fn the_game_goes_on_after_a_one() {
    assert_eq!(running_scores(&[1, 6, 1, 1, 5, 2]), [0, 6, 0, 0, 5, 7]);
}

#[test]
fn only_neighbours_make_a_double() {
    assert_eq!(doubles(&[2, 5, 5, 2, 3, 2]), 1);
}

#[test]
fn a_single_player_has_every_turn() {
    let turns: Vec<usize> = Turns::new(1).take(3).collect();
    assert_eq!(turns, [0, 0, 0]);
}

#[test]
fn turns_never_end() {
    assert_eq!(Turns::new(4).nth(1001), Some(1));
}
