use dice_streaks::*;

#[test]
fn a_one_sends_the_score_back() {
    assert_eq!(running_scores(&[3, 4, 1, 2]), [3, 7, 0, 2]);
}

#[test]
fn doubles_may_overlap() {
    assert_eq!(doubles(&[4, 4, 4]), 2);
}

#[test]
fn turns_go_round() {
    let turns: Vec<usize> = Turns::new(3).take(5).collect();
    assert_eq!(turns, [0, 1, 2, 0, 1]);
}
