use waiting_line::Line;

#[test]
fn an_item_joins_and_is_served() {
    let mut line = Line::new(2);
    assert_eq!(line.join("first"), Ok(()));
    assert_eq!(line.serve(), Some("first"));
}
