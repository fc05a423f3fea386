//! The totals that may be sent to another system, where students can read them.

use std::sync::Arc;

use rjudge_course::grading::Points;

use super::work::Work;
use crate::common::moment::Moment;
use crate::error::Result;
use crate::published::catalogue::{Catalogue, LiveAssignment};
use crate::store::{Store, User};

pub struct ReleasedTotal {
    pub points: Points,
    pub most: Points,
    /// When the newest of the submissions that count was handed in.
    pub handed_in: Option<Moment>,
}

/// Returns each user's total, or `None` while it is withheld, pending or ungraded, or the user has
/// neither work nor an adjustment.
pub async fn released_totals(
    store: &Store,
    catalogue: &Arc<Catalogue>,
    live: &LiveAssignment,
    users: &[User],
) -> Result<Vec<Option<ReleasedTotal>>> {
    let total = |work: &Work| {
        let sitting = work.term.sitting(live).filter(|it| it.has_opened())?;
        let standings = work.standings(&sitting);
        if standings.iter().all(|it| it.is_empty()) {
            return None;
        }
        Some(ReleasedTotal {
            points: work.shown_total(&sitting)?.grade()?,
            most: sitting.assignment.points(),
            handed_in: standings
                .iter()
                .filter_map(|it| Some(it.best?.created))
                .max(),
        })
    };
    let works = Work::of_each(store, catalogue, users, &live.problem_ids()).await?;
    Ok(works.iter().map(total).collect())
}
