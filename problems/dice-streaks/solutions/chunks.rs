// `chunks` misses a double that starts at an odd position.

pub fn running_scores(throws: &[u32]) -> Vec<u32> {
    let after = |score: &mut u32, &throw: &u32| {
        *score = if throw == 1 { 0 } else { *score + throw };
        Some(*score)
    };
    throws.iter().scan(0, after).collect()
}

pub fn doubles(throws: &[u32]) -> usize {
    throws
        .chunks_exact(2)
        .filter(|pair| pair.first() == pair.last())
        .count()
}

pub struct Turns {
    next: usize,
    players: usize,
}

impl Turns {
    pub fn new(players: usize) -> Self {
        Self { next: 0, players }
    }
}

impl Iterator for Turns {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let player = self.next;
        self.next = (player + 1) % self.players;
        Some(player)
    }
}
