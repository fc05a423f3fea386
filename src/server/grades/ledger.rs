//! Keeps the stored grades in step with the submissions, and notes each one that a change moves.
//!
//! Whatever may move a grade marks it as stale in its own transaction, so a crash loses no move.

use std::collections::HashMap;
use std::sync::Arc;

use rjudge_course::grading::Points;

use super::standing::Total;
use super::work::Work;
use crate::error::Result;
use crate::published::catalogue::{Catalogue, LiveAssignment};
use crate::store::{
    GradeState, LedgerEntry, NewMove, Role, Settlement, StaleGrade, Store, User, UserId,
};
use crate::term::Sitting;

/// This many grades are written in one transaction, so that a submission never waits long behind it.
const BATCH: u32 = 200;

/// Returns the grade as it stands, or `None` if there is nothing to record.
fn entry(work: &Work, live: &LiveAssignment, problem: &str) -> Option<LedgerEntry> {
    let sitting = work.term.sitting(live)?;
    let standing = work.standing(&sitting, sitting.task(problem)?);
    (!standing.is_empty()).then(|| LedgerEntry {
        user_id: work.term.user.id,
        assignment_id: live.stored.id.clone(),
        points: (standing.state != GradeState::Ungraded).then_some(standing.points),
        state: standing.state,
        elapsed: standing.elapsed,
        is_late: standing.late.is_some(),
    })
}

/// Returns the grade as it was when work from before the opening time counted.
fn entry_with_early_work(work: &Work, live: &LiveAssignment, problem: &str) -> Option<LedgerEntry> {
    let mut assignment = live.assignment.clone()?;
    assignment.schedule.opens = None;
    entry(
        work,
        &LiveAssignment::new(live.stored.clone(), Some(assignment)),
        problem,
    )
}

fn settlement(
    work: &Work,
    problem: &str,
    stale: StaleGrade,
    mut old: Vec<LedgerEntry>,
) -> Settlement {
    let catalogue = &work.term.catalogue;
    if stale.counted_early_work {
        let all = catalogue.listing(problem);
        old = all
            .filter_map(|live| entry_with_early_work(work, live, problem))
            .collect();
    }
    let mut entries = Vec::new();
    let mut pairs: Vec<(Option<LedgerEntry>, Option<LedgerEntry>)> = Vec::new();
    for live in catalogue.listing(problem) {
        let was = old
            .extract_if(.., |it| it.assignment_id == live.stored.id)
            .next();
        if live.assignment.is_some() {
            pairs.push((was, entry(work, live, problem)));
        } else {
            entries.extend(was);
        }
    }
    pairs.extend(old.into_iter().map(|gone| (Some(gone), None)));

    let mut moves = Vec::new();
    for (was, mut now) in pairs {
        let points =
            |it: &Option<LedgerEntry>| it.as_ref().map_or(Some(Points::ZERO), |it| it.points);
        // During a rejudge a grade moves once, when the last result is in. That move is listed under
        // each change that was made meanwhile.
        let rejudged = now.as_mut().filter(|it| it.state == GradeState::Rejudging);
        let is_pending = rejudged.is_some();
        if let Some(now) = rejudged {
            now.points = points(&was);
        }
        let is_listed =
            work.term.user.role == Role::Student && (is_pending || points(&was) != points(&now));
        let either = now.as_ref().or(was.as_ref()).filter(|_| is_listed);
        let is_hidden = |entry: &LedgerEntry| {
            let live = catalogue.assignment(&entry.assignment_id);
            let sitting = live.and_then(|live| work.term.sitting(live));
            sitting.is_none_or(|sitting| work.hides_grade(&sitting, problem))
        };
        moves.extend(stale.change_id.zip(either).map(|(change, either)| NewMove {
            change,
            assignment: either.assignment_id.clone(),
            before: points(&was),
            after: points(&now),
            is_pending,
            is_hidden: is_hidden(either),
        }));
        entries.extend(now);
    }
    Settlement {
        stale,
        entries,
        moves,
    }
}

/// Works out every stale grade. The catalogue must stay as it is meanwhile.
pub async fn settle(store: &Store, catalogue: &Arc<Catalogue>) -> Result<()> {
    // Grades that go stale from here on are left for the next call, so that this one ends.
    let Some(last) = store.last_stale_mark().await? else {
        return Ok(());
    };
    while let Some((problem, stale)) = store.stale_grades(last, BATCH).await? {
        let ids: Vec<UserId> = stale.iter().map(|it| it.user_id).collect();
        let mut stale: HashMap<UserId, StaleGrade> = ids.iter().copied().zip(stale).collect();
        let mut old = HashMap::<UserId, Vec<LedgerEntry>>::new();
        for entry in store.ledger(&ids, Some(&problem)).await? {
            old.entry(entry.user_id).or_default().push(entry);
        }
        let users = store.users_with_ids(&ids).await?;
        let mut settlements = Vec::new();
        for work in Work::of_each(store, catalogue, &users, &[&problem]).await? {
            let id = work.term.user.id;
            let old = old.remove(&id).unwrap_or_default();
            settlements.extend(
                stale
                    .remove(&id)
                    .map(|stale| settlement(&work, &problem, stale, old)),
            );
        }
        store.settle(&problem, &settlements).await?;
    }
    Ok(())
}

/// Returns a row for each student, with the total on each of `sittings`, or `None` where the student
/// has no work. It reads the ledger, so it costs the same however many submissions there are.
pub async fn totals(
    store: &Store,
    students: &[User],
    sittings: &[Sitting<'_>],
) -> Result<Vec<Vec<Option<Total>>>> {
    let ids: Vec<UserId> = students.iter().map(|student| student.id).collect();
    let rows: HashMap<UserId, usize> = ids.iter().copied().zip(0..).collect();
    let columns: HashMap<_, usize> = sittings.iter().map(Sitting::id).zip(0..).collect();
    let mut totals = vec![vec![None; sittings.len()]; students.len()];
    for entry in store.ledger(&ids, None).await? {
        let Some(&column) = columns.get(&entry.assignment_id) else {
            continue;
        };
        let part = Total {
            points: entry.points.unwrap_or_default(),
            state: entry.state,
            is_late: entry.is_late,
        };
        let total: &mut Option<Total> = &mut totals[rows[&entry.user_id]][column];
        *total = Some(total.iter().copied().chain([part]).sum());
    }
    Ok(totals)
}
