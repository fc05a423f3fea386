mod common;

use common::{Client, start_server};

#[test]
fn an_illegal_move_changes_nothing() {
    let mut client = Client::new(start_server(9));
    let answers = ["0", "4", "2"].map(|line| client.ask(line));
    assert_eq!(answers, ["illegal\n", "illegal\n", "7\n"]);
}

#[test]
fn only_the_stones_that_are_left_can_be_taken() {
    let mut client = Client::new(start_server(2));
    let answers = ["3", "2"].map(|line| client.ask(line));
    assert_eq!(answers, ["illegal\n", "0\n"]);
}

#[test]
fn two_clients_play_at_the_same_time() {
    let server = start_server(5);
    let (mut first, mut second) = (Client::new(server), Client::new(server));
    assert_eq!(first.ask("1"), "4\n");
    assert_eq!(second.ask("2"), "3\n");
    assert_eq!(first.ask("3"), "1\n");
}

#[test]
fn the_server_goes_on_after_a_client_leaves() {
    let server = start_server(5);
    drop(Client::new(server));
    assert_eq!(Client::new(server).ask("1"), "4\n");
}
