//! Keeps a few cases for each sort of answer that the reference has given.
//!
//! New cases are made from each sort equally often, so a rare answer gets as much attention as a
//! common one.

use std::hash::{DefaultHasher, Hash, Hasher};

use rjudge_problem::value::{Rng, Value, weight};

const MAX_SORTS: usize = 96;
const CASES_OF_A_SORT: usize = 6;

#[derive(Default)]
pub struct Corpus(Vec<(u64, Vec<Value>)>);

/// What records have in common with others: their variants, truths and rough lengths.
fn sort(records: &[String]) -> u64 {
    let outline = |record: &'_ String| {
        let head = record
            .split(|it: char| !it.is_ascii_alphabetic() && !"(:-".contains(it))
            .next();
        (
            head.map(str::to_owned),
            record.len().checked_ilog2(),
            record == "0",
        )
    };
    let mut outlines = Vec::from_iter(records.iter().map(outline));
    outlines.sort_unstable();
    outlines.dedup();
    let mut hasher = DefaultHasher::new();
    (outlines, records.len().checked_ilog2()).hash(&mut hasher);
    hasher.finish()
}

impl Corpus {
    /// `expected` are the reference's records for `case`.
    pub fn learn(&mut self, case: &Value, expected: &[String], rng: &mut Rng) {
        let sort = sort(expected);
        let has_room = self.0.len() < MAX_SORTS;
        match self.0.iter_mut().find(|it| it.0 == sort) {
            Some((_, cases)) if cases.len() < CASES_OF_A_SORT => cases.push(case.clone()),
            Some((_, cases)) => {
                // Without a preference for small cases, they would grow from round to round.
                let old = &mut cases[rng.index(CASES_OF_A_SORT)];
                let parts = |it: &Value| weight(std::slice::from_ref(it)).parts;
                if parts(case) <= parts(old) || rng.one_in(3) {
                    old.clone_from(case);
                }
            }
            None if has_room => self.0.push((sort, vec![case.clone()])),
            None => {}
        }
    }

    pub fn pick(&self, rng: &mut Rng) -> Option<&Value> {
        let (_, cases) = self.0.get(rng.index(self.0.len().max(1)))?;
        Some(&cases[rng.index(cases.len())])
    }
}
