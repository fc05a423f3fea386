/// A number is a move to record, and `None` is an undo. Gives what each call returned.
fn drive(room: usize, steps: Vec<Option<u8>>) -> Vec<Option<u8>> {
    let mut history = undo_history::History::new(room);
    let call = |step| match step {
        Some(played) => history.record(played),
        None => history.undo(),
    };
    steps.into_iter().map(call).collect()
}
