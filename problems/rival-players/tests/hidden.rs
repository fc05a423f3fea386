use rival_players::*;

/// It takes one stone each time, and notes the piles that it saw.
struct Careful(Vec<u32>);

impl Player for Careful {
    fn choose(&mut self, stones: u32) -> u32 {
        self.0.push(stones);
        1
    }
}

#[test]
fn greedy_takes_no_more_than_there_is() {
    assert_eq!(
        [1, 2, 3, 4].map(|stones| Greedy.choose(stones)),
        [1, 2, 3, 3]
    );
}

#[test]
fn perfect_takes_one_when_it_cannot_win() {
    assert_eq!([4, 7, 8].map(|stones| Perfect.choose(stones)), [1, 3, 1]);
}

#[test]
fn a_new_player_gets_the_default_name() {
    assert_eq!(Careful(vec![]).name(), "anonymous");
    assert_eq!(Greedy.name(), "anonymous");
}

#[test]
fn either_player_can_win() {
    assert_eq!(winner(3, &mut Greedy, &mut Perfect), "anonymous");
    assert_eq!(winner(8, &mut Greedy, &mut Perfect), "perfect");
}

#[test]
fn a_player_is_asked_once_in_each_turn() {
    let mut first = Careful(vec![]);
    let mut second = Careful(vec![]);
    winner(5, &mut first, &mut second);
    assert_eq!(first.0, [5, 3, 1]);
    assert_eq!(second.0, [4, 2]);
}
