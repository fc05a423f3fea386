/// There is only one of each card, so it must not be `Clone` or `Copy`.
#[derive(Debug, PartialEq)]
pub struct Card(pub u32);

// TODO: Borrow the hand, so that the caller keeps it.
pub fn points(hand: Vec<Card>) -> u32 {
    let mut total = 0;
    for card in hand {
        total += card.0;
    }
    total
}

pub fn better_hand(first: Vec<Card>, second: Vec<Card>) -> Vec<Card> {
    if points(first) >= points(second) {
        first
    } else {
        second
    }
}

// TODO: The card must leave `from` before it can join `to`.
pub fn pass_top(from: &mut Vec<Card>, to: &mut Vec<Card>) -> bool {
    if from.is_empty() {
        return false;
    }
    let card = from[from.len() - 1];
    to.push(card);
    true
}
