// TODO: Get the same result without a loop.
pub fn running_scores(throws: &[u32]) -> Vec<u32> {
    let mut scores = Vec::new();
    let mut score = 0;
    for &throw in throws {
        score = if throw == 1 { 0 } else { score + throw };
        scores.push(score);
    }
    scores
}

pub fn doubles(throws: &[u32]) -> usize {
    todo!("count the doubles in {throws:?}")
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

// TODO: Implement `Iterator` for `Turns`.
