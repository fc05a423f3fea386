use rival_players::*;

#[test]
fn greedy_takes_three() {
    assert_eq!(Greedy.choose(10), 3);
}

#[test]
fn perfect_leaves_a_multiple_of_four() {
    assert_eq!(Perfect.choose(10), 2);
}

#[test]
fn perfect_beats_greedy() {
    assert_eq!(winner(10, &mut Perfect, &mut Greedy), "perfect");
}
