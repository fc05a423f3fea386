//! The texts that a hole may take.
//!
//! A rule is learnt if the tests would nearly always have shown it with one of them left out. For
//! example, if hardly any test has a word that no other has, then no other word is allowed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;

use super::list;
use crate::variation::secrets::Secrets;

const MAX_CHARS: usize = 400;
const ENOUGH_EXAMPLES: usize = 5;
/// A rule is learnt if no more than one example in this many is an exception to the others.
const EXAMPLES_PER_EXCEPTION: usize = 5;
const MAX_BORROWED_TEXTS: usize = 40;
const CLASSES: [RangeInclusive<char>; 3] = ['a'..='z', 'A'..='Z', '0'..='9'];

/// The hashes of all that a text has of one sort, such as its words.
type Feature = fn(&str) -> Vec<u64>;

const FEATURES: [Feature; 11] = [
    |text| vec![hash(text.chars().next().map(class))],
    |text| vec![hash(text.chars().last().map(class))],
    |text| neighbours(text.chars().map(class), 2),
    |text| neighbours(pattern(text), 3),
    |text| vec![hash(Vec::from_iter(pattern(text)))],
    |text| tokens(text).map(|it| hash(without_number(it))).collect(),
    |text| {
        let visible = tokens(text).filter(|it| *it != " ");
        neighbours(visible.map(without_number), 2)
    },
    |text| vec![hash(text.split_whitespace().count())],
    |text| {
        let runs = tokens(text).map(|it| (it.chars().next().map(class), it.len()));
        runs.map(hash).collect()
    },
    |text| {
        let widths = BTreeSet::from_iter(text.lines().map(str::len));
        vec![hash(widths.len() <= 1)]
    },
    |text| {
        let marks = |line: &str| Vec::from_iter(line.chars().filter(char::is_ascii_punctuation));
        text.lines().map(|line| hash(marks(line))).collect()
    },
];

#[derive(Debug)]
pub struct Texts {
    pub lengths: RangeInclusive<usize>,
    /// In their order.
    pub letters: Vec<char>,
    /// The words and numbers of the examples that a student can read somewhere.
    pub words: Vec<String>,
    /// Those that a student can read in the public tests or the statement.
    pub known: Vec<String>,
    rules: Vec<(Feature, HashSet<u64>)>,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The first letter of its alphabet, or the letter itself.
pub fn class(letter: char) -> char {
    match letter {
        '0'..='9' => '0',
        _ if letter.is_uppercase() => 'A',
        _ if letter.is_alphabetic() => 'a',
        _ => letter,
    }
}

/// The words, the numbers and each other character of `text`.
pub fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let ends = |it: char| match first {
            '0'..='9' => !it.is_ascii_digit(),
            _ => !first.is_alphabetic() || !it.is_alphabetic(),
        };
        let rest = &text[first.len_utf8()..];
        let length = first.len_utf8() + rest.find(ends).unwrap_or(rest.len());
        let token;
        (token, text) = text.split_at(length);
        Some(token)
    })
}

fn pattern(text: &str) -> impl Iterator<Item = char> {
    tokens(text).filter_map(|it| it.chars().next().map(class))
}

fn without_number(token: &str) -> &str {
    if token.starts_with(|it: char| it.is_ascii_digit()) {
        "0"
    } else {
        token
    }
}

/// Each run of `count` items, where the start and the end count as items too.
fn neighbours<T: Hash>(items: impl Iterator<Item = T>, count: usize) -> Vec<u64> {
    let padded: Vec<Option<T>> = [None]
        .into_iter()
        .chain(items.map(Some))
        .chain([None])
        .collect();
    padded.windows(count.min(padded.len())).map(hash).collect()
}

fn rule(feature: Feature, examples: &BTreeMap<&str, bool>) -> Option<(Feature, HashSet<u64>)> {
    let found = Vec::from_iter(
        examples
            .keys()
            .map(|it| HashSet::<u64>::from_iter(feature(it))),
    );
    let mut counts: HashMap<u64, usize> = HashMap::new();
    for hash in found.iter().flatten() {
        *counts.entry(*hash).or_default() += 1;
    }
    let exceptions = found
        .iter()
        .filter(|it| it.iter().any(|it| counts[it] == 1));
    let is_learnt = examples.len() >= ENOUGH_EXAMPLES
        && exceptions.count() * EXAMPLES_PER_EXCEPTION <= examples.len();
    is_learnt.then(|| (feature, counts.into_keys().collect()))
}

/// A well-known letter that is much like one that is not in ASCII.
fn stand_in(letter: char) -> char {
    match letter.len_utf8() {
        2 if letter.is_uppercase() => 'É',
        2 => 'é',
        _ => '中',
    }
}

/// The letters of a single hidden test could spell it, so a letter or a digit must be public or in
/// two tests. Where the tests have half of an alphabet, all of it is allowed.
fn letters(examples: &BTreeMap<&str, bool>) -> Vec<char> {
    let mut counts: BTreeMap<char, usize> = BTreeMap::new();
    for (text, is_public) in examples {
        for letter in BTreeSet::from_iter(text.chars()) {
            let is_telling = !is_public && letter.is_alphanumeric() && text.chars().count() > 1;
            if is_telling && !letter.is_ascii() {
                counts.insert(stand_in(letter), 2);
            }
            *counts.entry(letter).or_default() += if is_telling { 1 } else { 2 };
        }
    }
    let mut letters: BTreeSet<char> = counts
        .iter()
        .filter(|it| *it.1 > 1)
        .map(|it| *it.0)
        .collect();
    for class in CLASSES {
        let seen = counts.range(class.clone()).count();
        if 2 * seen >= class.clone().count() {
            letters.extend(class);
        } else if seen > 0 && letters.range(class.clone()).next().is_none() {
            letters.extend(class.take(3));
        }
    }
    letters.into_iter().collect()
}

impl Texts {
    /// Each example comes with whether it is public. `stated` are other texts that students can read.
    pub fn of(examples: &[(&str, bool)], stated: &[String], secrets: &Secrets) -> Self {
        let mut different: BTreeMap<&str, bool> = BTreeMap::new();
        for (text, is_public) in examples {
            *different.entry(text).or_default() |= is_public;
        }
        let seen = Vec::from_iter(different.keys().map(|it| it.chars().count()));
        let words = different.keys().flat_map(|it| tokens(it));
        let words =
            words.filter(|it| it.starts_with(char::is_alphanumeric) && secrets.is_readable(it));
        let mut texts = Self {
            lengths: list::lengths(&seen, MAX_CHARS),
            letters: letters(&different),
            words: BTreeSet::from_iter(words)
                .into_iter()
                .map(str::to_owned)
                .collect(),
            known: Vec::new(),
            rules: FEATURES
                .iter()
                .filter_map(|it| rule(*it, &different))
                .collect(),
        };
        let mut letters = BTreeSet::from_iter(texts.letters.iter().copied());
        letters.extend(texts.words.iter().flat_map(|it| it.chars()));
        texts.letters = letters.into_iter().collect();
        let public = different
            .iter()
            .filter(|it| *it.1)
            .map(|it| (*it.0).to_owned());
        let borrowed = stated
            .iter()
            .filter(|it| texts.allow(it))
            .take(MAX_BORROWED_TEXTS);
        texts.known = public
            .filter(|it| texts.allow(it))
            .chain(borrowed.cloned())
            .collect();
        texts
    }

    pub fn allow(&self, text: &str) -> bool {
        self.lengths.contains(&text.chars().count())
            && text
                .chars()
                .all(|it| self.letters.binary_search(&it).is_ok())
            && (self.rules.iter())
                .all(|(feature, seen)| feature(text).iter().all(|it| seen.contains(it)))
    }
}
