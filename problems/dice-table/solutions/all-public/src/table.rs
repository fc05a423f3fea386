// The field is public too, so anyone can change the total.

use crate::rules::points;

#[derive(Default)]
pub struct Table {
    pub total: u32,
}

impl Table {
    pub fn throw(&mut self, first: u32, second: u32) {
        self.total += points(first, second);
    }

    pub fn total(&self) -> u32 {
        self.total
    }
}
