use pass_the_cards::*;

#[test]
fn an_empty_hand_has_no_points() {
    assert_eq!(points(&vec![]), 0);
}

#[test]
fn points_matter_more_than_the_number_of_cards() {
    assert_eq!(
        better_hand(vec![Card(9)], vec![Card(1), Card(2)]),
        [Card(9)]
    );
}

#[test]
fn the_first_hand_wins_a_tie() {
    assert_eq!(
        better_hand(vec![Card(5)], vec![Card(2), Card(3)]),
        [Card(5)]
    );
}

#[test]
fn an_empty_hand_passes_nothing() {
    let mut yours = vec![Card(1)];
    assert!(!pass_top(&mut vec![], &mut yours));
    assert_eq!(yours, [Card(1)]);
}

#[test]
fn the_last_card_goes_to_the_end_of_the_other_hand() {
    let mut mine = vec![Card(1), Card(2), Card(3)];
    let mut yours = vec![Card(8)];
    assert!(pass_top(&mut mine, &mut yours));
    assert_eq!(mine, [Card(1), Card(2)]);
    assert_eq!(yours, [Card(8), Card(3)]);
}
