//! What the class report shows besides the results: the sources, and the pairs that are alike.
//!
//! None of this is in `results.json` or on a feedback page, except a student's own source.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;

use rjudge_base::Bytes;
use rjudge_engine::cache::Key;
use rjudge_engine::exercise::{RustSuite, kinds};
use rjudge_engine::report::Advice;
use rjudge_problem::Problem;
use rjudge_problem::submission::Source;
use serde::Serialize;

use super::listing;
use crate::grading::TaskId;
use crate::grading::results::Results;
use crate::grading::similarity::{Findings, Line, Pair, Score, WorkId};

/// The class report holds this much highlighted source. The rest is only on the feedback pages.
const MAX_LISTINGS: Bytes = Bytes::mib(24);
/// This many of a problem's pairs are shown side by side. All are in `similarity.csv`.
const MAX_SHOWN_PAIRS: usize = 50;

/// A position in [`Exhibits::listings`].
#[derive(Clone, Copy)]
pub struct ListingId(usize);

impl fmt::Display for ListingId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Default)]
pub struct Exhibits {
    /// Each distinct solution as HTML.
    pub listings: Vec<String>,
    /// There is one for each problem, or none if solutions are not compared.
    pub similarities: Vec<Similarity>,
    /// Whether some source was left out for lack of room.
    pub is_full: bool,
    /// All the pages of a report that a server has divided.
    pub pages: Vec<ReportPage>,
    size: Bytes,
    by_key: HashMap<Key, ListingId>,
    /// The key is a student's position in the results, and a problem.
    counted: HashMap<(usize, TaskId), ListingId>,
    /// Where a server shows each submission that counted, by the same key.
    links: HashMap<(usize, TaskId), String>,
}

pub struct ReportPage {
    pub title: String,
    pub address: String,
    pub is_current: bool,
}

/// A solution that may be shown. Equal solutions have the same key.
#[derive(Clone)]
pub struct Exhibit {
    pub key: Key,
    pub source: Source,
    pub advice: Vec<Advice>,
}

/// What comparing the solutions to one problem found.
pub struct Similarity {
    /// Who handed in each solution that was compared.
    pub authors: Vec<Vec<String>>,
    pub pairs: Vec<Pair>,
    pub clusters: Vec<Vec<WorkId>>,
    /// The first of the pairs, with what it takes to show them side by side.
    pub shown: Vec<ShownPair>,
}

pub struct ShownPair {
    pub pair: Pair,
    pub listings: Option<[ListingId; 2]>,
    /// The matching lines of each side.
    pub lines: [Vec<Line>; 2],
}

/// A row of `similarity.csv`.
#[derive(Serialize)]
pub struct SimilarPair {
    pub problem: String,
    pub student_a: String,
    pub student_b: String,
    pub score: Score,
}

/// The code that every student of `problem` starts from.
pub fn starter(problem: &Problem) -> Source {
    let starter = kinds::starter(problem, &RustSuite::default(), &[]);
    let mut source = Source::new(&starter.main_file, "");
    for (path, text) in starter.files {
        if path == starter.main_file {
            source.text = text;
        } else if let Some(module) = path.strip_prefix("src/") {
            source.modules.push((module.to_owned(), text));
        }
    }
    source
}

impl Exhibits {
    /// Adds what comparing the solutions to the next problem found. `exhibit` fetches one of them.
    pub fn add_similarity<E>(
        &mut self,
        findings: Findings,
        authors: Vec<Vec<String>>,
        exhibit: impl Fn(WorkId) -> Result<Exhibit, E>,
    ) -> Result<(), E> {
        let mut shown = Vec::new();
        for pair in findings.pairs.iter().take(MAX_SHOWN_PAIRS) {
            let one = exhibit(pair.works[0])?;
            let other = exhibit(pair.works[1])?;
            let listings = self.add_listing(&one).zip(self.add_listing(&other));
            shown.push(ShownPair {
                pair: *pair,
                listings: listings.map(Into::into),
                lines: findings.matching_lines([&one.source, &other.source]),
            });
        }
        self.similarities.push(Similarity {
            authors,
            pairs: findings.pairs,
            clusters: findings.clusters,
            shown,
        });
        Ok(())
    }

    pub fn link(&mut self, student: usize, task: TaskId, address: String) {
        self.links.insert((student, task), address);
    }

    pub fn link_to(&self, student: usize, task: TaskId) -> Option<&str> {
        self.links.get(&(student, task)).map(String::as_str)
    }

    /// Returns `None` if there is no more room.
    fn add_listing(&mut self, exhibit: &Exhibit) -> Option<ListingId> {
        if let Some(known) = self.by_key.get(&exhibit.key) {
            return Some(*known);
        }
        if self.size >= MAX_LISTINGS {
            self.is_full = true;
            return None;
        }
        let mut html = listing::html(&exhibit.source, &exhibit.advice);
        html.shrink_to_fit();
        let id = ListingId(self.listings.len());
        self.size.0 += html.len() as u64;
        self.listings.push(html);
        self.by_key.insert(exhibit.key, id);
        Some(id)
    }

    pub fn add_counted(&mut self, student: usize, task: TaskId, exhibit: &Exhibit) {
        if let Some(id) = self.add_listing(exhibit) {
            self.counted.insert((student, task), id);
        }
    }

    pub fn counted(&self, student: usize, task: TaskId) -> Option<ListingId> {
        self.counted.get(&(student, task)).copied()
    }
}

/// Lists the pairs of students of all problems, the most suspicious first.
///
/// A pair of teams gives a pair for each two of their members.
pub fn ranked_pairs(results: &Results, exhibits: &Exhibits) -> Vec<SimilarPair> {
    let problems = results.problems.iter().zip(&exhibits.similarities);
    let mut pairs: Vec<_> = problems
        .flat_map(|(problem, found)| found.pairs.iter().map(move |pair| (problem, found, pair)))
        .collect();
    pairs.sort_by_key(|(.., pair)| Reverse((pair.score, pair.shared)));
    let mut rows = Vec::new();
    for (problem, found, pair) in pairs {
        let [ours, theirs] = pair.works.map(|work| &found.authors[work.0]);
        for one in ours {
            rows.extend(theirs.iter().map(|other| SimilarPair {
                problem: problem.id.clone(),
                student_a: one.clone(),
                student_b: other.clone(),
                score: pair.score,
            }));
        }
    }
    rows
}
