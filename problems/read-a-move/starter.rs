use std::num::ParseIntError;

#[derive(Debug, PartialEq)]
pub enum MoveError {
    NotTwoWords,
    NotANumber(ParseIntError),
    NoSuchPile(usize),
    BadCount { left: u32 },
}

// TODO: Implement `From<ParseIntError>` for `MoveError`.

// TODO: Return an error wherever this can panic or accepts a bad move.
pub fn play(piles: &mut [u32], text: &str) -> Result<u32, MoveError> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let pile: usize = words[0].parse().unwrap();
    let count: u32 = words[1].parse().unwrap();
    piles[pile] -= count;
    Ok(piles[pile])
}
