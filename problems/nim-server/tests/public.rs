mod common;

use common::{Client, start_server};

#[test]
fn answers_with_the_stones_that_are_left() {
    let mut client = Client::new(start_server(10));
    assert_eq!(client.ask("3"), "7\n");
    assert_eq!(client.ask("1"), "6\n");
    assert_eq!(client.ask("all"), "illegal\n");
}
