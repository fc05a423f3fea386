// TODO: Say which arguments the result may point into.
pub fn longer_word(first: &str, second: &str) -> &str {
    if second.len() > first.len() {
        second
    } else {
        first
    }
}

// TODO: Say that a chain borrows its words.
pub struct Chain {
    words: Vec<&str>,
}

impl Chain {
    pub fn new(text: &str) -> Self {
        Self {
            words: text.split_whitespace().collect(),
        }
    }

    // TODO: A reply borrows from the text, and from nothing else.
    pub fn reply(&self, word: &str) -> Option<&str> {
        let ending = word.chars().last()?;
        self.words
            .iter()
            .copied()
            .find(|reply| reply.starts_with(ending))
    }
}
