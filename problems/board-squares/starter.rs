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
    // TODO: Handle the other squares, and the goal.
    let end = match square {
        Square::Plain => position,
        Square::Ladder(steps) => position + steps,
    };
    Token::At(end)
}

impl Token {
    pub fn position(self) -> Option<u32> {
        todo!("match on {self:?}")
    }
}
