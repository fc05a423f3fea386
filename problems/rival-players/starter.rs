pub trait Player {
    /// How many stones to take from a pile of `stones`, which is never empty.
    fn choose(&mut self, stones: u32) -> u32;

    // TODO: Add `name`, with a default body.
}

pub struct Greedy;

pub struct Perfect;

// TODO: Implement `Player` for both.

pub fn winner(stones: u32, first: &mut dyn Player, second: &mut dyn Player) -> String {
    todo!(
        "let {} and {} play with {stones} stones",
        first.name(),
        second.name()
    )
}
