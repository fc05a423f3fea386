//! Stores a submission's new result, and decides whether it is the one that counts.

use rjudge_engine::report::ci::share;
use rjudge_problem::Verdict;
use sqlx::types::Json;

use super::columns::VerdictColumn;
use super::compressed_report::PackedReport;
use super::{SubmissionId, Transaction, quota};
use crate::common::moment::Moment;
use crate::error::Result;
use crate::jobs::job::Reports;
use crate::published::bundle::Version;

pub struct FinishedJob {
    /// This becomes the result's id.
    pub id: i64,
    pub version: Version,
    pub keeps_better: bool,
    pub submission: SubmissionId,
}

impl FinishedJob {
    pub async fn store(&self, transaction: &mut Transaction, reports: &Reports) -> Result<()> {
        let report = &*reports.redacted;
        let is_failure = report.verdict == Verdict::JudgeError;
        // An older job may finish after a rejudge.
        let query = sqlx::query_as(
            "SELECT coalesce(result_id, 0) > ?1, awaits_repair, iif(verdict <> 'judge-error',
                iif(max_score > 0, score / max_score, iif(verdict = 'accepted', 1.0, 0.0)), NULL)
            FROM submissions WHERE id = ?2",
        );
        let query = query.bind(self.id).bind(self.submission);
        let (is_outdated, awaited_repair, old_share): (bool, bool, Option<f64>) =
            query.fetch_one(&mut **transaction).await?;
        if awaited_repair && reports.awaits_repair {
            return Ok(());
        }
        let revealed = reports.revealed.as_deref().map(PackedReport::of);
        sqlx::query("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?)")
            .bind(self.id)
            .bind(self.submission)
            .bind(&self.version)
            .bind(Moment::now())
            .bind(PackedReport::of(report)?)
            .bind(revealed.transpose()?)
            .execute(&mut **transaction)
            .await?;
        quota::charge_result(transaction, self.submission).await?;

        let is_worse = old_share.is_some_and(|old| is_failure || share(report) < old);
        let update = if is_outdated {
            // The student was promised that a compile error is free, whatever a rejudge found.
            sqlx::query("UPDATE submissions SET spent_on = iif(?, '[]', spent_on) WHERE id = ?")
                .bind(report.is_untested())
        } else if self.keeps_better && is_worse {
            sqlx::query("UPDATE submissions SET version = iif(?, version, ?), awaits_repair = false WHERE id = ?")
                .bind(is_failure)
                .bind(&self.version)
        } else {
            sqlx::query(
                "UPDATE submissions SET result_id = ?1, verdict = ?2, score = ?3, max_score = ?4,
                    version = ?5, is_untested = ?6, spent_on = iif(?6, '[]', spent_on),
                    obstacle = ?7, awaits_repair = ?8
                WHERE id = ?9",
            )
            .bind(self.id)
            .bind(VerdictColumn::of(report.verdict)?)
            .bind(report.score)
            .bind(report.max_score)
            .bind(&self.version)
            .bind(report.is_untested())
            .bind(reports.obstacle.map(Json))
            .bind(reports.awaits_repair)
        };
        update
            .bind(self.submission)
            .execute(&mut **transaction)
            .await?;
        Ok(())
    }
}
