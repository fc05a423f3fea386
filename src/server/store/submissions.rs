//! Submissions with their results, and trial runs.

use rjudge_engine::report::{Audience, Report};
use rjudge_problem::Verdict;
use sqlx::QueryBuilder;

use super::columns::VerdictColumn;
use super::compressed_report::PackedReport;
use super::{Role, Store, SubmissionId, TrialId, UserId};
use crate::common::moment::{HOUR, Moment};
use crate::error::Result;
use crate::jobs::job::{Code, Outcome};
use crate::published::bundle::Version;

const SELECT_SUBMISSIONS: &str = "\
    SELECT submissions.*, users.name AS user_name, users.full_name AS user_full_name,
        users.role AS user_role, users.section AS user_section,
           (SELECT count(*) FROM comments WHERE submission_id = submissions.id) AS comments,
           false AS is_withheld
    FROM submissions CROSS JOIN users ON users.id = user_id";

#[derive(Clone, sqlx::FromRow)]
pub struct Submission {
    pub id: SubmissionId,
    pub user_id: UserId,
    pub user_name: String,
    user_full_name: String,
    pub user_role: Role,
    pub user_section: String,
    pub problem_id: String,
    pub created: Moment,
    /// This field and the next two come from the result that counts.
    #[sqlx(try_from = "VerdictColumn")]
    pub verdict: Option<Verdict>,
    score: Option<f64>,
    max_score: Option<f64>,
    pub is_untested: bool,
    pub comments: u32,
    /// Whether the reader may learn no more than the results of the examples.
    pub is_withheld: bool,
    /// Whether its comments wait for the marks to be published, or for the results.
    #[sqlx(skip)]
    pub hides_comments: bool,
}

impl Submission {
    pub fn author(&self) -> String {
        super::users::label(&self.user_name, &self.user_full_name)
    }

    /// Forgets all that the reader may not know yet.
    pub fn withhold(&mut self) {
        self.is_withheld = true;
        self.verdict = self.verdict.filter(|_| self.is_untested);
        self.score = None;
        self.max_score = None;
        self.hide_comments();
    }

    pub fn hide_comments(&mut self) {
        self.hides_comments = true;
        self.comments = 0;
    }

    /// Returns the score and the highest possible score, unless the judge failed.
    pub fn marks(&self) -> Option<(f64, f64)> {
        self.score
            .zip(self.max_score)
            .filter(|_| self.verdict != Some(Verdict::JudgeError))
    }
}

/// A list that is `None` lets everything through.
#[derive(Default)]
pub struct SubmissionFilter {
    pub users: Option<Vec<UserId>>,
    pub problems: Option<Vec<String>>,
    pub before: Option<SubmissionId>,
}

/// One result of a submission, as one audience may see it.
pub struct Judged {
    pub version: Version,
    pub created: Moment,
    pub report: Report,
}

pub struct Trial {
    pub user_id: UserId,
    pub problem_id: String,
    pub outcome: Option<Outcome>,
}

impl Store {
    pub async fn submission(&self, id: SubmissionId) -> Result<Option<Submission>> {
        let mut query = QueryBuilder::new(SELECT_SUBMISSIONS);
        query.push(" WHERE submissions.id = ").push_bind(id);
        Ok(query.build_query_as().fetch_optional(&self.readers).await?)
    }

    /// Returns the submissions that match, with the newest first.
    pub async fn submissions(
        &self,
        filter: SubmissionFilter,
        most: u32,
    ) -> Result<Vec<Submission>> {
        let mut query = QueryBuilder::new(SELECT_SUBMISSIONS);
        query.push(" WHERE true");
        // A `+` stops SQLite from using a column's index. For several values it would have to sort
        // all that match, and reading from the newest is quicker.
        match filter.users.as_deref() {
            None => {}
            Some([only]) => _ = query.push(" AND user_id = ").push_bind(*only),
            Some(several) => {
                query.push(" AND +user_id IN (SELECT value FROM json_each(");
                query.push_bind(serde_json::to_string(several)?).push("))");
            }
        }
        match filter.problems.as_deref() {
            None => {}
            Some([only]) => _ = query.push(" AND problem_id = ").push_bind(only),
            Some(several) => {
                query.push(" AND +problem_id IN (SELECT value FROM json_each(");
                query.push_bind(serde_json::to_string(several)?).push("))");
            }
        }
        if let Some(before) = filter.before {
            query.push(" AND submissions.id < ").push_bind(before);
        }
        query
            .push(" ORDER BY submissions.id DESC LIMIT ")
            .push_bind(most);
        Ok(query.build_query_as().fetch_all(&self.readers).await?)
    }

    pub async fn code(&self, id: SubmissionId) -> Result<Code> {
        let query =
            sqlx::query_scalar::<_, String>("SELECT code FROM sources WHERE submission_id = ?");
        let json = query.bind(id).fetch_one(&self.readers).await?;
        Ok(serde_json::from_str(&json)?)
    }

    /// Returns the result that counts, and then the others from the newest on. Only this function
    /// chooses between the redacted report and the full one.
    pub async fn results(
        &self,
        id: SubmissionId,
        audience: Audience,
        most: u32,
    ) -> Result<Vec<Judged>> {
        let query = sqlx::query_as::<_, (Version, Moment, PackedReport)>(
            "SELECT version, created, iif(?1 AND revealed IS NOT NULL, revealed, report) FROM results
             WHERE submission_id = ?2
            ORDER BY id IS (SELECT result_id FROM submissions WHERE id = ?2) DESC, id DESC LIMIT ?3",
        );
        let rows = query
            .bind(audience == Audience::Instructor)
            .bind(id)
            .bind(most)
            .fetch_all(&self.readers)
            .await?;
        let judged = |(version, created, report): (_, _, PackedReport)| {
            Ok(Judged {
                version,
                created,
                report: report.unpack()?,
            })
        };
        rows.into_iter().map(judged).collect()
    }

    pub async fn trial(&self, id: TrialId) -> Result<Option<Trial>> {
        let query =
            sqlx::query_as("SELECT user_id, problem_id, outcome FROM trials WHERE id = ?").bind(id);
        let row: Option<(_, _, Option<String>)> = query.fetch_optional(&self.readers).await?;
        let Some((user_id, problem_id, outcome)) = row else {
            return Ok(None);
        };
        Ok(Some(Trial {
            user_id,
            problem_id,
            outcome: outcome.as_deref().map(serde_json::from_str).transpose()?,
        }))
    }

    pub async fn forget_old_trials(&self) -> Result<()> {
        let delete = sqlx::query("DELETE FROM trials WHERE created < ? AND outcome IS NOT NULL");
        delete
            .bind(Moment::now() - HOUR)
            .execute(&self.writer)
            .await?;
        Ok(())
    }
}
