//! The totals that may be sent to another system, where students can read them.

use std::sync::Arc;

use rjudge_course::grading::Points;

use super::work::Work;
use crate::common::moment::Moment;
use crate::error::Result;
use crate::published::catalogue::{Catalogue, LiveAssignment};
use crate::store::{Store, User};

#[derive(Clone, Copy)]
pub enum Release {
    Total {
        points: Points,
        /// When the newest of the submissions that count was handed in.
        handed_in: Option<Moment>,
    },
    /// The student has neither work that counts nor an adjustment.
    NoWork,
    /// The total is withheld, ungraded or unmarked, or the assignment has not opened.
    Hidden,
    /// The total will be known once the judge has finished.
    Pending,
}

/// Returns one for each of `users`, in their order.
pub async fn released_totals(
    store: &Store,
    catalogue: &Arc<Catalogue>,
    live: &LiveAssignment,
    users: &[User],
) -> Result<Vec<Release>> {
    let release = |work: &Work| {
        let sitting = work.term.sitting(live).filter(|it| it.has_opened())?;
        let total = work.shown_total(&sitting)?;
        let standings = work.standings(&sitting);
        if standings.iter().all(|it| it.is_empty()) {
            return Some(Release::NoWork);
        }
        if total.state.is_pending() {
            return Some(Release::Pending);
        }
        Some(Release::Total {
            points: total.grade()?,
            handed_in: standings
                .iter()
                .filter_map(|it| Some(it.best?.created))
                .max(),
        })
    };
    let works = Work::of_each(store, catalogue, users, &live.problem_ids()).await?;
    Ok(works
        .iter()
        .map(|work| release(work).unwrap_or(Release::Hidden))
        .collect())
}
