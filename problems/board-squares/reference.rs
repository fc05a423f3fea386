#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Square {
    Plain,
    Ladder(u32),
    Snake(u32),
    Portal { to: u32 },
    Trap,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    At(u32),
    Home,
    Out,
}

pub fn land(position: u32, square: Square, goal: u32) -> Token {
    let end = match square {
        Square::Plain => position,
        Square::Ladder(steps) => position + steps,
        Square::Snake(steps) => position.saturating_sub(steps),
        Square::Portal { to } => to,
        Square::Trap => return Token::Out,
    };
    if end >= goal {
        Token::Home
    } else {
        Token::At(end)
    }
}

impl Token {
    pub fn position(self) -> Option<u32> {
        match self {
            Token::At(position) => Some(position),
            Token::Home | Token::Out => None,
        }
    }
}
