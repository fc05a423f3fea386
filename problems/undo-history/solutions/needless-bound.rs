// Every method asks for `Ord`, though only `best` needs it.

use std::collections::VecDeque;

pub struct History<T> {
    moves: VecDeque<T>,
    room: usize,
}

impl<T: Ord> History<T> {
    pub fn new(room: usize) -> Self {
        Self {
            moves: VecDeque::new(),
            room,
        }
    }

    pub fn record(&mut self, played: T) -> Option<T> {
        self.moves.push_back(played);
        if self.moves.len() > self.room {
            self.moves.pop_front()
        } else {
            None
        }
    }

    pub fn undo(&mut self) -> Option<T> {
        self.moves.pop_back()
    }
}

impl<T: Ord> History<T> {
    pub fn best(&self) -> Option<&T> {
        self.moves.iter().max()
    }
}
