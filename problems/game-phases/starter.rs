pub struct Setup;

pub struct Playing;

// TODO: Replace `has_started` with a type parameter, which is `Setup` or `Playing`.
pub struct Game {
    piles: Vec<u32>,
    has_started: bool,
}

impl Game {
    pub fn new() -> Self {
        Self {
            piles: Vec::new(),
            has_started: false,
        }
    }

    pub fn add_pile(&mut self, stones: u32) {
        assert!(!self.has_started, "the game has started");
        self.piles.push(stones);
    }

    pub fn start(&self) -> Game {
        Game {
            piles: self.piles.clone(),
            has_started: true,
        }
    }

    pub fn take(&mut self, pile: usize, count: u32) -> bool {
        assert!(self.has_started, "the game has not started");
        match self.piles.get_mut(pile) {
            Some(stones) if (1..=*stones).contains(&count) => {
                *stones -= count;
                true
            }
            _ => false,
        }
    }

    pub fn piles(&self) -> &[u32] {
        &self.piles
    }
}
