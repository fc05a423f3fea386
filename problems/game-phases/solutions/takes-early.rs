// Stones can be taken in any phase.

use std::marker::PhantomData;

pub struct Setup;

pub struct Playing;

pub struct Game<Phase> {
    piles: Vec<u32>,
    phase: PhantomData<Phase>,
}

impl Game<Setup> {
    pub fn new() -> Self {
        Self {
            piles: Vec::new(),
            phase: PhantomData,
        }
    }

    pub fn add_pile(&mut self, stones: u32) {
        self.piles.push(stones);
    }

    pub fn start(self) -> Game<Playing> {
        Game {
            piles: self.piles,
            phase: PhantomData,
        }
    }
}

impl<Phase> Game<Phase> {
    pub fn take(&mut self, pile: usize, count: u32) -> bool {
        match self.piles.get_mut(pile) {
            Some(stones) if (1..=*stones).contains(&count) => {
                *stones -= count;
                true
            }
            _ => false,
        }
    }
}

impl<Phase> Game<Phase> {
    pub fn piles(&self) -> &[u32] {
        &self.piles
    }
}
