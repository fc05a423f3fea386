use game_phases::*;

#[test]
fn a_game_is_set_up_and_then_played() {
    let mut setup: Game<Setup> = Game::new();
    setup.add_pile(5);
    let mut game: Game<Playing> = setup.start();
    assert!(game.take(0, 2));
    assert_eq!(game.piles(), [3]);
}
