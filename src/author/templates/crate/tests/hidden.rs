use waiting_line::Line;

#[test]
fn an_empty_line_serves_nothing() {
    assert_eq!(Line::<u8>::new(1).serve(), None);
}

#[test]
fn the_first_to_join_is_served_first() {
    let mut line = Line::new(2);
    line.join('a').unwrap();
    line.join('b').unwrap();
    assert_eq!(line.serve(), Some('a'));
}

#[test]
fn a_full_line_gives_the_item_back() {
    let mut line = Line::new(1);
    line.join(1).unwrap();
    assert_eq!(line.join(2), Err(2));
}
