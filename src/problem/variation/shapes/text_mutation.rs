//! Changes a text in ways that tend to keep its structure.

use std::ops::Range;

use super::text::{Texts, class, tokens};
use crate::value::Rng;

/// A short range within `0..length`. It is empty only if `length` is 0.
pub fn some_range(length: usize, rng: &mut Rng) -> Range<usize> {
    if length == 0 {
        return 0..0;
    }
    let start = rng.index(length);
    start..start + 1 + rng.spread_up_to((length - start - 1) as u128) as usize
}

pub fn choose<'a, T>(items: &'a [T], rng: &mut Rng) -> Option<&'a T> {
    (!items.is_empty()).then(|| &items[rng.index(items.len())])
}

/// Removes, repeats, moves or replaces some of `items`. `others` may give the replacement.
pub fn rearrange<T: Clone>(items: &mut Vec<T>, others: &[T], rng: &mut Rng) {
    let range = some_range(items.len(), rng);
    let place = rng.index(items.len() + 1);
    let borrowed = others[some_range(others.len(), rng)].to_vec();
    let own = items[range.clone()].to_vec();
    match rng.index(9) {
        0 | 1 => drop(items.drain(range)),
        2 => drop(items.splice(place..place, own)),
        3 => {
            let repeated = vec![own; 1 + rng.spread_up_to(15) as usize].concat();
            items.splice(range.end..range.end, repeated);
        }
        4 => items[range].reverse(),
        5 if !items.is_empty() => {
            let other = rng.index(items.len());
            items.swap(range.start, other);
        }
        6 => drop(items.splice(range, borrowed)),
        7 => drop(items.splice(place..place, borrowed)),
        _ => {
            items.truncate(place);
            items.extend_from_slice(&others[rng.index(others.len() + 1)..]);
        }
    }
}

/// The marks are as likely as a whole alphabet, so that none of them is rare.
fn letter(texts: &Texts, like: Option<char>, rng: &mut Rng) -> Option<char> {
    let mut classes = Vec::from_iter(texts.letters.iter().map(|it| class(*it)));
    classes.dedup();
    let wanted = match like {
        Some(letter) => class(letter),
        None if rng.one_in(2) => *choose(&classes, rng)?,
        None => return choose(&texts.letters, rng).copied(),
    };
    let alike = Vec::from_iter(texts.letters.iter().filter(|it| class(**it) == wanted));
    choose(&alike, rng).map(|it| **it)
}

/// A text that is made of a few letters, so that they repeat.
pub fn fresh(texts: &Texts, rng: &mut Rng) -> String {
    let count = 1 + rng.spread_up_to(12) as usize;
    let letters = Vec::from_iter((0..count).filter_map(|_| letter(texts, None, rng)));
    let (least, most) = (*texts.lengths.start(), *texts.lengths.end());
    let length = least + rng.spread_up_to(most.saturating_sub(least) as u128) as usize;
    (0..length).filter_map(|_| choose(&letters, rng)).collect()
}

/// `other` is a text to borrow from.
pub fn changed(text: &str, other: &str, texts: &Texts, rng: &mut Rng) -> String {
    let mut parts = Vec::from_iter(tokens(text).map(str::to_owned));
    let mut letters = Vec::from_iter(text.chars());
    let range = some_range(letters.len(), rng);
    let place = rng.index(letters.len() + 1);
    match rng.index(14) {
        0..=2 if !text.is_empty() => {
            let like = (!rng.one_in(3)).then_some(letters[range.start]);
            letters[range.start] = letter(texts, like, rng).unwrap_or(letters[range.start]);
        }
        3 => drop(letters.splice(place..place, letter(texts, None, rng))),
        4 => {
            for old in &mut letters[range] {
                *old = letter(texts, Some(*old), rng).unwrap_or(*old);
            }
        }
        5 => {
            let whole = 0..letters.len();
            let range = if rng.one_in(2) { range } else { whole };
            let to_case = rng.pick(&[char::make_ascii_uppercase, char::make_ascii_lowercase]);
            letters[range].iter_mut().for_each(to_case);
        }
        6 | 7 => rearrange(&mut letters, &Vec::from_iter(other.chars()), rng),
        8..=10 if !text.is_empty() => {
            change_word(&mut parts, texts, rng);
            return parts.concat();
        }
        11 => {
            let others = Vec::from_iter(tokens(other).map(str::to_owned));
            rearrange(&mut parts, &others, rng);
            return parts.concat();
        }
        _ => {
            let separator = if text.contains('\n') && !rng.one_in(3) {
                "\n"
            } else {
                " "
            };
            let mut parts = Vec::from_iter(text.split(separator));
            let words = choose(&texts.words, rng).filter(|_| rng.one_in(2));
            let others = words.map_or(other, String::as_str).split(separator);
            rearrange(&mut parts, &Vec::from_iter(others), rng);
            return parts.join(separator);
        }
    }
    letters.into_iter().collect()
}

/// Replaces a word by another, or a number by another. It may do so wherever that one stands.
fn change_word(parts: &mut [String], texts: &Texts, rng: &mut Rng) {
    let is_word = |it: &usize| parts[*it].starts_with(char::is_alphanumeric);
    let words = Vec::from_iter((0..parts.len()).filter(is_word));
    let Some(&position) = choose(&words, rng) else {
        return;
    };
    let old = parts[position].clone();
    let new = match rng.index(4) {
        0 => choose(&words, rng).map(|it| parts[*it].clone()),
        1 | 2 if old.parse::<u64>().is_ok() => Some(rng.spread_up_to(120).to_string()),
        _ => choose(&texts.words, rng).cloned(),
    };
    let is_everywhere = rng.one_in(4);
    for (at, part) in parts.iter_mut().enumerate() {
        if at == position || (is_everywhere && *part == old) {
            *part = new.clone().unwrap_or_else(|| old.clone());
        }
    }
}
