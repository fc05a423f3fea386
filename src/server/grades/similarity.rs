//! Compares the submissions that count, for the class report.

use std::convert::Infallible;

use rjudge_course::exhibits::{Exhibit, Exhibits, starter};
use rjudge_course::grading::results::Results;
use rjudge_course::grading::similarity::{Author, Comparison};
use rjudge_problem::Problem;

/// The submission that counts for one student.
pub struct Counted {
    /// A position in [`Results::students`].
    pub student: usize,
    pub exhibit: Exhibit,
}

/// Everyone hands in their own work on the server, so members of a group are compared too.
pub fn compare(exhibits: &mut Exhibits, results: &Results, problem: &Problem, counted: &[Counted]) {
    let mut comparison = Comparison::new(&starter(problem));
    let mut authors = Vec::new();
    for one in counted {
        comparison.add(&one.exhibit.source, Author::Team(one.student));
        authors.push(vec![results.students[one.student].student.id.0.clone()]);
    }
    let Ok(()) = exhibits.add_similarity(comparison.finish(), authors, |work| {
        Ok::<_, Infallible>(counted[work.0].exhibit.clone())
    });
}
