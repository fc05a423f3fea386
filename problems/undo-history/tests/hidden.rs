use undo_history::History;

#[test]
fn a_new_history_is_empty() {
    let mut history = History::<i8>::new(1);
    assert_eq!(history.best(), None);
    assert_eq!(history.undo(), None);
}

#[test]
fn the_oldest_move_drops_out() {
    let mut history = History::new(2);
    let dropped = ['a', 'b', 'c'].map(|played| history.record(played));
    assert_eq!(dropped, [None, None, Some('a')]);
}

#[test]
fn a_move_needs_no_traits() {
    struct Jump(u8);
    let mut history = History::new(3);
    history.record(Jump(7));
    assert_eq!(history.undo().map(|jump| jump.0), Some(7));
}

#[test]
fn best_needs_only_an_order() {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct Bid(u8);
    let mut history = History::new(3);
    for bid in [9, 2, 5, 3] {
        history.record(Bid(bid));
    }
    assert_eq!(history.best().map(|bid| bid.0), Some(5));
}
