// The last stones can never be taken.

use std::sync::Mutex;
use std::thread;

pub fn rate_moves(moves: &[u32], rate: impl Fn(u32) -> i32 + Sync) -> Vec<i32> {
    let rate = &rate;
    thread::scope(|scope| {
        let threads: Vec<_> = moves
            .iter()
            .map(|&played| scope.spawn(move || rate(played)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

pub struct Pile {
    stones: Mutex<u32>,
}

impl Pile {
    pub fn new(stones: u32) -> Self {
        Self {
            stones: Mutex::new(stones),
        }
    }

    pub fn take(&self, count: u32) -> bool {
        let mut stones = self.stones.lock().unwrap();
        let has_enough = *stones > count;
        if has_enough {
            *stones -= count;
        }
        has_enough
    }
}
