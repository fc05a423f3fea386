//! Spending slip days: whether a student may, and what that would win back.

use rjudge_course::grading::Points;

use super::work::Work;
use crate::common::moment::Moment;
use crate::error::{Error, Result};
use crate::language::{Phrase, say};
use crate::store::Store;
use crate::term::{Grant, Sitting, Term};

/// What spending some days on one assignment would do for one student.
pub struct SlipOffer {
    /// The days that the student has left for the term.
    pub left: u32,
    /// How many others spend them too.
    pub team_mates: usize,
    /// The error says why the days cannot be spent.
    pub outcome: Result<Spending, String>,
}

pub struct Spending {
    pub grant: Grant,
    pub due: Moment,
    /// The points that work already handed in would gain. This is `None` while they are withheld.
    pub wins_back: Option<Points>,
}

impl SlipOffer {
    /// `work` must be loaded for the assignment's problems.
    pub async fn of(store: &Store, work: &Work, sitting: &Sitting<'_>, days: u32) -> Result<Self> {
        let budget = store.slip_days().await?;
        let team = store.team_of(&work.term.user).await?;
        let terms = Term::of_each(store, &work.term.catalogue, &team).await?;
        Ok(Self {
            left: budget.saturating_sub(work.term.slip_days_spent()),
            team_mates: team.len() - 1,
            outcome: spending(work, sitting, &terms, budget, days).map_err(String::from),
        })
    }

    pub fn into_grant(self) -> Result<Grant> {
        self.outcome.map(|it| it.grant).map_err(Error::Forbidden)
    }
}

/// Every member of `team` comes to have spent the same on the assignment.
fn spending(
    work: &Work,
    sitting: &Sitting,
    team: &[Term],
    budget: u32,
    days: u32,
) -> Result<Spending, Phrase> {
    let limit = sitting.assignment.schedule.late.slip_days;
    let total = sitting.window.slip_days.saturating_add(days);
    if limit == 0 || work.term.user.is_staff() || sitting.live.stored.is_retired() {
        return Err(say("slip-not-here"));
    }
    if total > limit {
        return Err(say("slip-over-limit").count(limit as usize));
    }
    let spent_here = |term: &Term| {
        term.sitting(sitting.live)
            .map_or(0, |it| it.window.slip_days)
    };
    let owing = Vec::from_iter(team.iter().filter(|term| spent_here(term) < total));
    let lacks_days = |term: &&&Term| term.slip_days_spent() - spent_here(term) + total > budget;
    match owing.iter().find(lacks_days) {
        Some(short) if short.user.id == work.term.user.id => return Err(say("slip-none-left")),
        Some(short) => return Err(say("slip-team-has-none").with("name", short.user.known_as())),
        None => {}
    }
    let students = owing.iter().map(|term| term.user.clone()).collect();
    let grant = |days: u32| Grant {
        slip_days: Some(days),
        ..Grant::of_nothing(sitting.id(), Vec::new())
    };
    let with = |days: u32| {
        let mut changed = work.clone();
        grant(days).apply_to(&mut changed.term, sitting.live);
        let own = changed.term.sitting(sitting.live)?;
        Some((own.window.due()?, changed.shown_total(&own)))
    };
    let [Some((due_before, _)), Some((due, points))] = [total - 1, total].map(with) else {
        return Err(say("slip-not-here"));
    };
    if due == due_before {
        return Err(say("slip-past-closing"));
    }
    Ok(Spending {
        grant: Grant {
            students,
            ..grant(total)
        },
        due,
        wins_back: points
            .zip(work.shown_total(sitting))
            .map(|(then, now)| then.points - now.points),
    })
}
