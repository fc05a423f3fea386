//! Decides what a new test must not hold, because only hidden tests have it.

use std::collections::{BTreeSet, HashSet};

use proc_macro2::TokenTree;

use super::term::{HOLE, VERSUS, word_set, words};
use crate::submission::tokens;
use crate::value::Value;

/// Any search finds smaller numbers and shorter texts by itself, so they tell nothing.
const LEAST_SECRET_NUMBER: u128 = 100;
const LEAST_SECRET_CHARS: usize = 3;
const MAX_PLAIN_CODE_BYTES: usize = 200;
/// The words of the language and of `std` that a plain call of a function may need.
#[rustfmt::skip]
pub const PLAIN_WORDS: [&str; 73] = [
    HOLE, VERSUS, "_", "0", "BTreeMap", "BTreeSet", "Box", "Err", "HashMap", "HashSet", "None", "Ok",
    "Option", "Result", "Some", "String", "Vec", "VecDeque", "as", "as_str", "bool", "char", "clone",
    "cloned", "collect", "contains", "copied", "count", "default", "f32", "f64", "false", "for",
    "from", "from_iter", "get", "i128", "i16", "i32", "i64", "i8", "in", "insert", "into",
    "into_iter", "is_empty", "is_err", "is_none", "is_ok", "is_some", "iter", "len", "let", "mut",
    "new", "next", "parse", "pop", "push", "sort", "sort_unstable", "str", "to_owned", "to_string",
    "trim", "true", "u128", "u16", "u32", "u64", "u8", "unwrap", "usize",
];

pub struct Secrets {
    /// The words of all that a student can read, in lower case.
    readable: HashSet<String>,
    /// The words that a student can know to be code.
    known_code: BTreeSet<String>,
    numbers: HashSet<u128>,
    texts: HashSet<String>,
}

/// The numbers and the texts that are written in `code`.
pub fn literals(code: &str) -> (Vec<u128>, Vec<String>) {
    let (mut numbers, mut texts) = (Vec::new(), Vec::new());
    let mut visit = |level: &[TokenTree]| {
        for token in level {
            let TokenTree::Literal(literal) = token else {
                continue;
            };
            match syn::Lit::new(literal.clone()) {
                syn::Lit::Int(number) => numbers.extend(number.base10_parse::<u128>().ok()),
                syn::Lit::Float(number) => numbers.extend(numbers_in(number.base10_digits())),
                syn::Lit::Str(text) => texts.push(text.value()),
                syn::Lit::ByteStr(bytes) => {
                    texts.push(bytes.value().into_iter().map(char::from).collect());
                }
                _ => {}
            }
        }
    };
    tokens::with_tokens(code, |stream| tokens::each_level(stream, &mut visit));
    (numbers, texts)
}

pub fn numbers_in(text: &str) -> impl Iterator<Item = u128> {
    let runs = text.split(|letter: char| !letter.is_ascii_digit());
    runs.filter_map(|digits| digits.parse().ok())
}

/// A limit of a type, or a round number.
fn is_well_known(number: u128) -> bool {
    number < LEAST_SECRET_NUMBER
        || number.is_power_of_two()
        || number.wrapping_add(1).is_power_of_two()
        || number.to_string().trim_end_matches('0').len() == 1
}

impl Secrets {
    /// `api` has the names of the crate's items that any test uses.
    pub fn new(hidden: &[&str], public: &[&str], prose: &str, api: &BTreeSet<String>) -> Self {
        let mut readable = prose.to_owned();
        let mut known_numbers: HashSet<u128> = numbers_in(prose).collect();
        let mut known_code = api.clone();
        known_code.extend(PLAIN_WORDS.map(str::to_owned));
        for code in public {
            let (numbers, texts) = literals(code);
            known_numbers.extend(numbers.into_iter().chain(numbers_in(code)));
            known_code.extend(word_set(code));
            readable.extend([*code, "\n", &texts.join("\n"), "\n"]);
        }
        let (mut numbers, mut texts) = (HashSet::new(), HashSet::new());
        for (written, strings) in hidden.iter().map(|code| literals(code)) {
            numbers.extend(written);
            numbers.extend(strings.iter().flat_map(|it| numbers_in(it)));
            texts.extend(strings);
        }
        numbers.retain(|it| !is_well_known(*it) && !known_numbers.contains(it));
        texts.retain(|it| it.chars().count() >= LEAST_SECRET_CHARS && !readable.contains(it));
        let parts = readable.split(|letter: char| !letter.is_alphanumeric());
        Self {
            readable: parts.map(str::to_lowercase).collect(),
            known_code,
            numbers,
            texts,
        }
    }

    pub fn is_readable(&self, word: &str) -> bool {
        self.readable.contains(&word.to_lowercase())
    }

    pub fn is_known_code(&self, word: &str) -> bool {
        self.known_code.contains(word)
    }

    pub fn is_secret_number(&self, number: i128) -> bool {
        self.numbers.contains(&number.unsigned_abs())
    }

    /// Whether code of a hidden test is so plain that it shows only how the crate is called.
    pub fn is_plain(&self, code: &str, variables: &[String]) -> bool {
        let is_known =
            |word: &str| self.is_known_code(word) || variables.iter().any(|it| it == word);
        let is_literal =
            |word: &str| word.starts_with(|it: char| it.is_ascii_digit()) && word != "0";
        code.len() <= MAX_PLAIN_CODE_BYTES
            && !code.contains(['|', '"', '\''])
            && words(code).all(|word| is_known(word) && !is_literal(word))
            && !words(code).any(|word| ["if", "match", "while", "loop"].contains(&word))
    }

    /// Whether a case holds a literal that only hidden tests have.
    pub fn are_in_value(&self, value: &Value) -> bool {
        match value {
            Value::Int(number) => self.is_secret_number(*number),
            Value::Str(text) => {
                self.texts.contains(text) || numbers_in(text).any(|it| self.numbers.contains(&it))
            }
            _ => value.items().iter().any(|it| self.are_in_value(it)),
        }
    }

    pub fn are_in_code(&self, code: &str) -> bool {
        let (numbers, texts) = literals(code);
        numbers.iter().any(|it| self.numbers.contains(it))
            || (texts.into_iter()).any(|it| self.are_in_value(&Value::Str(it)))
    }
}
