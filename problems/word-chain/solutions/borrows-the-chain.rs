// A reply borrows from the chain, so it cannot outlive it.

pub fn longer_word<'a>(first: &'a str, second: &'a str) -> &'a str {
    if second.len() > first.len() {
        second
    } else {
        first
    }
}

pub struct Chain<'a> {
    words: Vec<&'a str>,
}

impl<'a> Chain<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            words: text.split_whitespace().collect(),
        }
    }

    pub fn reply(&self, word: &str) -> Option<&str> {
        let ending = word.chars().last()?;
        self.words
            .iter()
            .copied()
            .find(|reply| reply.starts_with(ending))
    }
}
