// The compiler suggests cloning, but then a card can be in two hands.

#[derive(Clone, Debug, PartialEq)]
pub struct Card(pub u32);

pub fn points(hand: &[Card]) -> u32 {
    hand.iter().map(|card| card.0).sum()
}

pub fn better_hand(first: Vec<Card>, second: Vec<Card>) -> Vec<Card> {
    if points(&first) >= points(&second) {
        first
    } else {
        second
    }
}

pub fn pass_top(from: &mut Vec<Card>, to: &mut Vec<Card>) -> bool {
    let Some(card) = from.last().cloned() else {
        return false;
    };
    to.push(card);
    true
}
