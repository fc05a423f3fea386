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
        todo!()
    }

    pub fn serve(&mut self) -> Option<T> {
        todo!()
    }
}
