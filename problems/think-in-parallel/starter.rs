use std::cell::Cell;
use std::thread;

// TODO: These threads may outlive what they borrow. They also run one after another.
pub fn rate_moves(moves: &[u32], rate: impl Fn(u32) -> i32 + Sync) -> Vec<i32> {
    let mut ratings = Vec::new();
    for played in moves {
        let thread = thread::spawn(|| rate(*played));
        ratings.push(thread.join().unwrap());
    }
    ratings
}

// TODO: Threads cannot share a `Cell`.
pub struct Pile {
    stones: Cell<u32>,
}

impl Pile {
    pub fn new(stones: u32) -> Self {
        Self {
            stones: Cell::new(stones),
        }
    }

    pub fn take(&self, count: u32) -> bool {
        let has_enough = self.stones.get() >= count;
        if has_enough {
            self.stones.set(self.stones.get() - count);
        }
        has_enough
    }
}
