//! The stored copy of every grade, and the list of those that must be worked out again.

use rjudge_course::grading::Points;

use super::columns::PointsColumn;
use super::ids::StaleMarkId;
use super::{AssignmentId, ChangeId, Store, UserId};
use crate::common::moment::Elapsed;
use crate::error::Result;

/// These complete the moves of one student and problem whose rejudge has ended, and drop those that
/// came to nothing.
const FINISH_MOVES: [&str; 2] = [
    "UPDATE grade_moves AS moves SET (is_pending, after) = (
         SELECT count(*) > 0 AND state = 'rejudging', iif(count(*) = 0, 0, points) FROM grades
         WHERE user_id = ?1 AND problem_id = ?2 AND assignment_id = moves.assignment_id
     ) WHERE user_id = ?1 AND problem_id = ?2 AND is_pending",
    "DELETE FROM grade_moves WHERE user_id = ?1 AND problem_id = ?2 AND NOT is_pending AND before IS after",
];

/// What a grade still waits for. Later states take precedence in a total.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, sqlx::Type)]
#[sqlx(rename_all = "lowercase")]
pub enum GradeState {
    Final,
    /// An item of its rubric has no mark.
    Unmarked,
    /// A submission that could raise it has not been judged yet.
    Awaiting,
    Rejudging,
    /// The judge failed on a submission that could raise it.
    Ungraded,
}

impl GradeState {
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Awaiting | Self::Rejudging)
    }
}

#[derive(Clone, Debug, PartialEq, sqlx::FromRow)]
pub struct LedgerEntry {
    pub user_id: UserId,
    pub assignment_id: AssignmentId,
    /// During a rejudge these are the points from before it. `None` means ungraded.
    #[sqlx(try_from = "PointsColumn")]
    pub points: Option<Points>,
    pub state: GradeState,
    pub elapsed: Option<Elapsed>,
    pub is_late: bool,
}

/// One student's grade on one problem, which must be worked out again.
#[derive(sqlx::FromRow)]
pub struct StaleGrade {
    pub user_id: UserId,
    /// Marks that are made after this one stay when it is settled.
    last_mark: StaleMarkId,
    /// The newest change that asked for it, unless only the student's own work did.
    pub change_id: Option<ChangeId>,
    pub counted_early_work: bool,
}

pub struct NewMove {
    pub change: ChangeId,
    pub assignment: AssignmentId,
    pub before: Option<Points>,
    pub after: Option<Points>,
    /// Whether `after` is to be filled in when a rejudge ends.
    pub is_pending: bool,
    /// Whether the student could not see the grade. They never see such a move, because it may hold
    /// a value that staff corrected before they published it.
    pub is_hidden: bool,
}

/// All that the ledger now holds for one student and one problem.
pub struct Settlement {
    pub stale: StaleGrade,
    pub entries: Vec<LedgerEntry>,
    pub moves: Vec<NewMove>,
}

impl Store {
    pub async fn last_stale_mark(&self) -> Result<Option<StaleMarkId>> {
        let query = sqlx::query_scalar("SELECT max(id) FROM stale_grades");
        Ok(query.fetch_one(&self.readers).await?)
    }

    /// Returns the problem whose grades have been stale for longest, with up to `most` of them. It
    /// returns `None` if no mark up to `last` is left.
    pub async fn stale_grades(
        &self,
        last: StaleMarkId,
        most: u32,
    ) -> Result<Option<(String, Vec<StaleGrade>)>> {
        let oldest = sqlx::query_scalar(
            "SELECT problem_id FROM stale_grades WHERE id <= ? ORDER BY id LIMIT 1",
        );
        let oldest = oldest.bind(last);
        let Some(problem): Option<String> = oldest.fetch_optional(&self.readers).await? else {
            return Ok(None);
        };
        let query = sqlx::query_as(
            "SELECT user_id, max(id) AS last_mark, max(change_id) AS change_id,
                    max(counted_early_work) AS counted_early_work
             FROM stale_grades WHERE problem_id = ? GROUP BY user_id HAVING min(id) <= ? LIMIT ?",
        );
        let grades = query
            .bind(&problem)
            .bind(last)
            .bind(most)
            .fetch_all(&self.readers)
            .await?;
        Ok(Some((problem, grades)))
    }

    /// Returns the entries of `users`, on one problem or on all.
    pub async fn ledger(
        &self,
        users: &[UserId],
        problem: Option<&str>,
    ) -> Result<Vec<LedgerEntry>> {
        let query = sqlx::query_as(
            "SELECT * FROM grades
             WHERE user_id IN (SELECT value FROM json_each(?1)) AND (?2 IS NULL OR problem_id = ?2)",
        );
        let query = query.bind(serde_json::to_string(users)?).bind(problem);
        Ok(query.fetch_all(&self.readers).await?)
    }

    pub async fn ledger_on(&self, assignment: &AssignmentId) -> Result<Vec<LedgerEntry>> {
        let query = sqlx::query_as("SELECT * FROM grades WHERE assignment_id = ?");
        Ok(query.bind(assignment).fetch_all(&self.readers).await?)
    }

    /// A grade stays stale if a change has marked it again since it was read. Its settlement may hold
    /// what that change did, but would not list the move under it.
    pub async fn settle(&self, problem: &str, settlements: &[Settlement]) -> Result<()> {
        let mut transaction = self.begin().await?;
        for settlement in settlements {
            let user = settlement.stale.user_id;
            let overtaken = sqlx::query_scalar(
                "SELECT EXISTS (SELECT 1 FROM stale_grades
                 WHERE user_id = ? AND problem_id = ? AND id > ? AND change_id IS NOT NULL)",
            );
            let overtaken = overtaken
                .bind(user)
                .bind(problem)
                .bind(settlement.stale.last_mark);
            if overtaken.fetch_one(&mut *transaction).await? {
                continue;
            }
            let mut statements = vec![
                sqlx::query("DELETE FROM grades WHERE user_id = ? AND problem_id = ?")
                    .bind(user)
                    .bind(problem),
                sqlx::query(
                    "DELETE FROM stale_grades WHERE user_id = ? AND problem_id = ? AND id <= ?",
                )
                .bind(user)
                .bind(problem)
                .bind(settlement.stale.last_mark),
            ];
            statements.extend(settlement.entries.iter().map(|entry| {
                sqlx::query("INSERT INTO grades VALUES (?, ?, ?, ?, ?, ?, ?)")
                    .bind(user)
                    .bind(&entry.assignment_id)
                    .bind(problem)
                    .bind(PointsColumn::of(entry.points))
                    .bind(entry.state)
                    .bind(entry.elapsed)
                    .bind(entry.is_late)
            }));
            statements.extend(settlement.moves.iter().map(|moved| {
                sqlx::query("INSERT INTO grade_moves VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
                    .bind(moved.change)
                    .bind(user)
                    .bind(&moved.assignment)
                    .bind(problem)
                    .bind(PointsColumn::of(moved.before))
                    .bind(PointsColumn::of(moved.after))
                    .bind(moved.is_pending)
                    .bind(moved.is_hidden)
            }));
            statements.extend(
                FINISH_MOVES.map(|statement| sqlx::query(statement).bind(user).bind(problem)),
            );
            for statement in statements {
                statement.execute(&mut *transaction).await?;
            }
        }
        Ok(transaction.commit().await?)
    }
}
