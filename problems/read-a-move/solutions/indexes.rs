// A pile that does not exist still causes a panic.

use std::num::ParseIntError;

#[derive(Debug, PartialEq)]
pub enum MoveError {
    NotTwoWords,
    NotANumber(ParseIntError),
    NoSuchPile(usize),
    BadCount { left: u32 },
}

impl From<ParseIntError> for MoveError {
    fn from(error: ParseIntError) -> Self {
        Self::NotANumber(error)
    }
}

pub fn play(piles: &mut [u32], text: &str) -> Result<u32, MoveError> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let [pile, count] = words[..] else {
        return Err(MoveError::NotTwoWords);
    };
    let pile: usize = pile.parse()?;
    let count: u32 = count.parse()?;
    let stones = &mut piles[pile];
    if count == 0 || count > *stones {
        return Err(MoveError::BadCount { left: *stones });
    }
    *stones -= count;
    Ok(*stones)
}
