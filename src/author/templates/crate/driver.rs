/// A number joins the line, and `None` serves. Gives the item that each step handed back, if any.
fn drive(room: usize, steps: Vec<Option<u8>>) -> Vec<Option<u8>> {
    let mut line = waiting_line::Line::new(room);
    let call = |step| match step {
        Some(item) => line.join(item).err(),
        None => line.serve(),
    };
    steps.into_iter().map(call).collect()
}
