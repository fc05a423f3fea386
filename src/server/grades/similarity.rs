//! Compares the submissions that count, for the class report.

use std::convert::Infallible;

use rjudge_course::exhibits::{Exhibit, Exhibits, starter};
use rjudge_course::grading::similarity::{Author, Comparison, WorkId};
use rjudge_engine::cache::Key;
use rjudge_engine::report::Advice;
use rjudge_problem::Problem;
use rjudge_problem::submission::Source;

/// The submission that counts for one student.
pub struct Counted {
    author: String,
    /// Whether the report is about this student. Any other is in it only as part of a pair.
    is_selected: bool,
    source: Source,
    /// What the reader is shown.
    exhibit: Exhibit,
}

impl Counted {
    pub fn new(
        author: String,
        is_selected: bool,
        source: Source,
        problem: &Problem,
        advice: Vec<Advice>,
    ) -> Self {
        let key = Key::new(
            "submission",
            &[source.hash().as_bytes(), problem.id().as_bytes()],
        );
        Self {
            author,
            is_selected,
            exhibit: Exhibit {
                key,
                source: source.clone(),
                advice,
            },
            source,
        }
    }

    /// Hides the name and the code from an assistant who does not oversee the student.
    pub fn out_of_reach(self) -> Self {
        let exhibit = Exhibit {
            key: Key::new("out-of-reach", &[]),
            source: Source::new("hidden.rs", "// An instructor can see this code."),
            advice: Vec::new(),
        };
        Self {
            author: "a student of another section".to_owned(),
            exhibit,
            ..self
        }
    }
}

/// Everyone hands in their own work on the server, so members of a group are compared too.
pub fn compare(exhibits: &mut Exhibits, problem: &Problem, counted: &[Counted]) {
    let mut comparison = Comparison::new(&starter(problem));
    for (position, one) in counted.iter().enumerate() {
        comparison.add(&one.source, Author::Team(position));
    }
    let mut findings = comparison.finish();
    let has_selected = |works: &[WorkId]| works.iter().any(|work| counted[work.0].is_selected);
    findings.pairs.retain(|pair| has_selected(&pair.works));
    findings.clusters.retain(|cluster| has_selected(cluster));
    let authors = counted.iter().map(|one| vec![one.author.clone()]).collect();
    let Ok(()) = exhibits.add_similarity(findings, authors, |work| {
        Ok::<_, Infallible>(counted[work.0].exhibit.clone())
    });
}
