// `name` has no default, so a player that lacks it does not compile.

pub trait Player {
    fn choose(&mut self, stones: u32) -> u32;

    fn name(&self) -> String;
}

pub struct Greedy;

pub struct Perfect;

impl Player for Greedy {
    fn choose(&mut self, stones: u32) -> u32 {
        stones.min(3)
    }

    fn name(&self) -> String {
        "anonymous".to_owned()
    }
}

impl Player for Perfect {
    fn choose(&mut self, stones: u32) -> u32 {
        (stones % 4).max(1)
    }

    fn name(&self) -> String {
        "perfect".to_owned()
    }
}

pub fn winner(mut stones: u32, first: &mut dyn Player, second: &mut dyn Player) -> String {
    loop {
        stones -= first.choose(stones);
        if stones == 0 {
            return first.name();
        }
        stones -= second.choose(stones);
        if stones == 0 {
            return second.name();
        }
    }
}
