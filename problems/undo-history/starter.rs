use std::collections::VecDeque;

// TODO: Let a move have any type.
/// The latest moves of a game, oldest first.
pub struct History {
    moves: VecDeque<u32>,
    room: usize,
}

impl History {
    pub fn new(room: usize) -> Self {
        Self {
            moves: VecDeque::new(),
            room,
        }
    }

    pub fn record(&mut self, played: u32) -> Option<u32> {
        todo!("add {played}, and keep at most {} moves", self.room)
    }

    pub fn undo(&mut self) -> Option<u32> {
        todo!()
    }

    pub fn best(&self) -> Option<&u32> {
        self.moves.iter().max()
    }
}
