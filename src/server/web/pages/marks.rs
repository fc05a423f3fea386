//! A student's marks on one rubric, as they read them.

use askama::Template;
use rjudge_course::grading::{ItemMark, Points, RubricItem};

use crate::grades::{Total, Work};
use crate::language::say;
use crate::store::{Marking, Submission};

#[derive(Template)]
#[template(path = "marks.html")]
pub struct Marks<'a> {
    assignment: &'a str,
    rubric: &'a [RubricItem],
    pub marking: &'a Marking,
    is_late: bool,
    /// The points on the whole problem and its worth, once every item has a mark.
    total: Option<(Points, Points)>,
    /// Whether they were given for another submission than the one on the page.
    is_for_another: bool,
}

impl askama::filters::HtmlSafe for Marks<'_> {}

impl<'a> Marks<'a> {
    /// Lists the published marks that were given for `submission`, or that count with it.
    pub fn on(work: &'a Work, submission: &'a Submission) -> Vec<Self> {
        let problem = &submission.problem_id;
        let marks = work.term.sittings_on(problem).filter_map(|sitting| {
            let task = sitting.task(problem).filter(|it| !it.rubric.is_empty())?;
            let standing = work.shown_standing(&sitting, task)?;
            let marking = standing.marking?;
            let ids = [marking.submission_id, standing.best?.id];
            ids.contains(&submission.id).then_some(Self {
                assignment: &sitting.assignment.title,
                rubric: &task.rubric,
                marking,
                is_late: standing.late.is_some_and(|late| late.penalty.0 > 0.0),
                total: Total::from(&standing).grade().map(|it| (it, task.worth())),
                is_for_another: marking.submission_id != submission.id,
            })
        });
        marks.collect()
    }

    fn items(&self) -> &[ItemMark] {
        &self.marking.items
    }
}
