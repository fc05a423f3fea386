//! What one submission is worth in each assignment that has its problem.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rjudge_course::grading::{Candidate, Lateness, Points};

use super::work::Work;
use crate::error::Result;
use crate::store::{AssignmentId, Role, Store, StoredAdjustment, Submission, SubmissionId, UserId};
use crate::term::{Outside, Term};

#[derive(Clone)]
pub struct Credit {
    pub assignment_id: AssignmentId,
    pub title: String,
    /// What the problem is worth in the assignment.
    pub worth: Points,
    pub late: Option<Lateness>,
    pub status: CreditStatus,
    /// This is `None` if there is no limit.
    pub attempts_left: Option<u32>,
    /// What staff did to the points of the submission that counts, and the points after that.
    pub adjusted: Option<(StoredAdjustment, Points)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CreditStatus {
    /// It decides the grade. The points are those after lateness, and before any adjustment.
    Counts(Points),
    /// Another submission is better, or as good and newer.
    Superseded {
        points: Points,
        by: SubmissionId,
    },
    /// It is not judged yet, or the judge failed on it.
    Unjudged,
    Withheld,
    Outside(Outside),
}

fn credits_for(reader: &Term, work: &Work, submission: &Submission) -> Vec<Credit> {
    let problem = &submission.problem_id;
    let attempts = work.attempts(problem);
    let outcome = attempts
        .iter()
        .find(|it| it.id == submission.id)
        .and_then(|it| it.outcome());
    // A student must not learn that an exam which they have not begun has this problem.
    let known = reader
        .sittings_on(problem)
        .filter(|it| it.has_opened() && reader.may_list(it));
    let credits = known.filter_map(|known| {
        let sitting = work.term.sitting(known.live)?;
        let task = sitting.task(problem)?;
        let place = sitting.window.place(submission.created);
        let late = place.ok().flatten();
        let points = Candidate { outcome, late }.points(task.points);
        let standing = if reader.user.is_staff() {
            Some(work.standing(&sitting, task))
        } else {
            work.shown_standing(&sitting, task)
        };
        let best = standing.and_then(|it| Some(it.best?.id));
        let status = match (place, points.zip(best)) {
            (Err(why), _) => CreditStatus::Outside(why),
            _ if standing.is_none() => CreditStatus::Withheld,
            (_, Some((points, best))) if best == submission.id => CreditStatus::Counts(points),
            (_, Some((points, by))) => CreditStatus::Superseded { points, by },
            (_, None) => CreditStatus::Unjudged,
        };
        let adjusted = standing
            .filter(|_| matches!(status, CreditStatus::Counts(_)))
            .and_then(|it| Some((it.adjustment?.clone(), it.points)));
        Some(Credit {
            assignment_id: sitting.id().clone(),
            title: sitting.assignment.title.clone(),
            worth: task.points,
            late,
            status,
            attempts_left: sitting.usable_attempts(attempts),
            adjusted,
        })
    });
    credits.collect()
}

/// Returns the credits of each submission, as `reader` may see them. The work of staff has none.
pub async fn credits(
    store: &Store,
    reader: &Term,
    submissions: &[Submission],
) -> Result<Vec<Vec<Credit>>> {
    let is_graded = |it: &&Submission| {
        it.user_role == Role::Student && reader.catalogue.is_assigned(&it.problem_id)
    };
    // Loading by problem reads only the pairs of a user and a problem that are needed.
    let mut authors = BTreeMap::<&str, BTreeSet<UserId>>::new();
    for submission in submissions.iter().filter(is_graded) {
        authors
            .entry(&submission.problem_id)
            .or_default()
            .insert(submission.user_id);
    }
    let mut batches = BTreeMap::<BTreeSet<UserId>, Vec<&str>>::new();
    for (problem, users) in authors {
        batches.entry(users).or_default().push(problem);
    }
    let mut found = HashMap::new();
    for (users, problems) in batches {
        let users = store.users_with_ids(&Vec::from_iter(users)).await?;
        for work in Work::of_each(store, &reader.catalogue, &users, &problems).await? {
            let own = submissions.iter().filter(|it| {
                it.user_id == work.term.user.id && problems.contains(&it.problem_id.as_str())
            });
            found.extend(own.map(|it| (it.id, credits_for(reader, &work, it))));
        }
    }
    Ok(submissions
        .iter()
        .map(|it| found.remove(&it.id).unwrap_or_default())
        .collect())
}
