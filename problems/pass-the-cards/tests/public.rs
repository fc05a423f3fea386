use pass_the_cards::*;

#[test]
fn counting_leaves_the_hand_with_its_owner() {
    let hand = vec![Card(2), Card(9)];
    assert_eq!(points(&hand), 11);
    assert_eq!(hand.len(), 2);
}

#[test]
fn the_hand_with_more_points_is_better() {
    assert_eq!(better_hand(vec![Card(3)], vec![Card(8)]), [Card(8)]);
}

#[test]
fn a_passed_card_changes_hands() {
    let mut mine = vec![Card(4), Card(7)];
    let mut yours = vec![];
    assert!(pass_top(&mut mine, &mut yours));
    assert_eq!(mine, [Card(4)]);
    assert_eq!(yours, [Card(7)]);
}
