// Wrong: it lets a player pass by taking no stones.
struct Referee(Vec<u32>, u32);

impl Referee {
    fn new(piles: Vec<u32>) -> Self {
        Self(piles, 0)
    }

    fn take(&mut self, pile: usize, count: u32) -> bool {
        let is_legal = self.0.get(pile).is_some_and(|&stones| count <= stones);
        if is_legal {
            self.0[pile] -= count;
            self.1 += 1;
        }
        is_legal
    }

    fn next_player(&self) -> u32 {
        1 + self.1 % 2
    }

    fn winner(&self) -> Option<u32> {
        (self.0.iter().sum::<u32>() == 0).then_some(2 - self.1 % 2)
    }
}
