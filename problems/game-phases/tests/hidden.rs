use game_phases::*;

fn started() -> Game<Playing> {
    let mut setup = Game::<Setup>::new();
    setup.add_pile(1);
    setup.add_pile(4);
    setup.start()
}

#[test]
fn the_piles_can_be_seen_before_the_start() {
    let mut setup = Game::<Setup>::new();
    setup.add_pile(7);
    assert_eq!(setup.piles(), [7]);
}

#[test]
fn a_whole_pile_may_be_taken() {
    let mut game = started();
    assert!(game.take(0, 1));
    assert_eq!(game.piles(), [0, 4]);
}

#[test]
fn an_illegal_move_changes_nothing() {
    let mut game = started();
    for (pile, count) in [(1, 0), (1, 5), (2, 1)] {
        assert!(!game.take(pile, count));
    }
    assert_eq!(game.piles(), [1, 4]);
}
