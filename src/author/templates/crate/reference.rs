use std::collections::VecDeque;

pub struct Line<T> {
    items: VecDeque<T>,
    room: usize,
}

impl<T> Line<T> {
    pub fn new(room: usize) -> Self {
        Self {
            items: VecDeque::new(),
            room,
        }
    }

    pub fn join(&mut self, item: T) -> Result<(), T> {
        if self.items.len() >= self.room {
            return Err(item);
        }
        self.items.push_back(item);
        Ok(())
    }

    pub fn serve(&mut self) -> Option<T> {
        self.items.pop_front()
    }
}
