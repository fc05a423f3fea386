use undo_history::History;

#[test]
fn undo_gives_the_newest_move() {
    let mut history = History::new(5);
    history.record("left");
    history.record("right");
    assert_eq!(history.undo(), Some("right"));
}

#[test]
fn the_best_move_is_the_greatest() {
    let mut history: History<char> = History::new(5);
    history.record('z');
    history.record('a');
    assert_eq!(history.best(), Some(&'z'));
}
