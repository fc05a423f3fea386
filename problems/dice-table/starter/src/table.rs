// TODO: Bring `points` into scope, and make public only what other crates need.

#[derive(Default)]
struct Table {
    total: u32,
}

impl Table {
    fn throw(&mut self, first: u32, second: u32) {
        self.total += points(first, second);
    }

    fn total(&self) -> u32 {
        self.total
    }
}
