//! What each user has in the editor, with its earlier versions.
//!
//! A save never destroys what another tab or computer wrote. If it does not start from the current
//! draft, it is kept beside that draft, and the user chooses between them.

use std::time::Duration;

use rjudge_base::Bytes;
use serde::Serialize;

use super::{DraftId, Store, Transaction, UserId};
use crate::common::moment::Moment;
use crate::error::Result;
use crate::jobs::job::Code;

/// One tab's changes within this time make one version.
const VERSION_TIME: Duration = Duration::from_secs(3 * 60);
/// These limits are for one user and one problem. The oldest versions go first.
const MAX_VERSIONS: u32 = 50;
const MAX_KEPT: Bytes = Bytes::mib(8);

/// Whose draft, of which problem.
#[derive(Clone, Copy)]
pub struct Desk<'a> {
    pub user: UserId,
    pub problem: &'a str,
}

pub struct DraftChange<'a> {
    pub code: &'a Code,
    /// The draft that the editor last saw.
    pub base: Option<DraftId>,
    pub writer: &'a str,
    /// This rises with each change by one writer, so that a late copy of a save does no harm.
    pub sequence: u32,
    /// Whether the code replaces the writer's last, which must then stay as a version.
    pub is_replacement: bool,
    /// The times at which the user's time for the problem has ended. Staff may count the last
    /// version from before each of them, so that one is kept.
    pub ends: &'a [Moment],
}

#[derive(Serialize, sqlx::FromRow)]
pub struct DraftVersion {
    pub id: DraftId,
    pub is_aside: bool,
    pub lines: u32,
    #[serde(serialize_with = "as_text")]
    pub saved: Moment,
    #[serde(skip)]
    writer: String,
    #[serde(skip)]
    sequence: u32,
    #[serde(skip)]
    started: Moment,
    #[serde(skip)]
    bytes: u32,
    #[serde(skip)]
    is_kept: bool,
}

fn as_text<S: serde::Serializer>(moment: &Moment, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(moment)
}

#[derive(Serialize)]
pub struct SavedDraft {
    pub id: DraftId,
    pub is_aside: bool,
}

async fn versions(
    database: impl sqlx::SqliteExecutor<'_>,
    desk: Desk<'_>,
) -> Result<Vec<DraftVersion>> {
    let query = sqlx::query_as(
        "SELECT id, is_aside, lines, saved, writer, sequence, started, bytes, is_kept FROM drafts
         WHERE user_id = ? AND problem_id = ? ORDER BY id DESC",
    );
    let query = query.bind(desk.user).bind(desk.problem);
    Ok(query.fetch_all(database).await?)
}

async fn forget_oldest(transaction: &mut Transaction, desk: Desk<'_>) -> Result<()> {
    let delete = sqlx::query(
        "DELETE FROM drafts WHERE id IN (
             SELECT id FROM (
                 SELECT id, count(*) OVER newer AS position, sum(bytes) OVER newer AS total FROM drafts
                 WHERE user_id = ?1 AND problem_id = ?2 WINDOW newer AS (ORDER BY id DESC)
             ) WHERE position > ?3 OR total > ?4
         ) AND NOT is_kept AND id <> (SELECT max(id) FROM drafts WHERE user_id = ?1 AND problem_id = ?2 AND NOT is_aside)",
    );
    let delete = delete.bind(desk.user).bind(desk.problem);
    let delete = delete.bind(MAX_VERSIONS).bind(MAX_KEPT.0 as i64);
    delete.execute(&mut **transaction).await?;
    Ok(())
}

impl Store {
    /// Returns the versions, with the newest first.
    pub async fn draft_versions(&self, desk: Desk<'_>) -> Result<Vec<DraftVersion>> {
        versions(&self.readers, desk).await
    }

    /// Returns the version `id`, or without one the current draft.
    pub async fn draft(
        &self,
        desk: Desk<'_>,
        id: Option<DraftId>,
    ) -> Result<Option<(DraftId, Code)>> {
        let query = sqlx::query_as::<_, (DraftId, String)>(
            "SELECT id, code FROM drafts WHERE user_id = ?1 AND problem_id = ?2
             AND iif(?3 IS NULL, NOT is_aside, id = ?3) ORDER BY id DESC LIMIT 1",
        );
        let query = query.bind(desk.user).bind(desk.problem).bind(id);
        let Some((id, code)) = query.fetch_optional(&self.readers).await? else {
            return Ok(None);
        };
        Ok(Some((id, serde_json::from_str(&code)?)))
    }

    pub async fn save_draft(&self, desk: Desk<'_>, change: DraftChange<'_>) -> Result<SavedDraft> {
        let now = Moment::now();
        let code = serde_json::to_string(change.code)?;
        let texts = || change.code.modules.values().chain([&change.code.text]);
        let bytes = texts().map(String::len).sum::<usize>() as u32;
        let lines = texts().map(|text| text.lines().count()).sum::<usize>() as u32;

        let mut transaction = self.begin().await?;
        for end in change.ends {
            let update = sqlx::query(
                "UPDATE drafts SET is_kept = true WHERE id = (
                    SELECT max(id) FROM drafts WHERE user_id = ? AND problem_id = ? AND saved <= ?
                )",
            );
            update
                .bind(desk.user)
                .bind(desk.problem)
                .bind(end)
                .execute(&mut *transaction)
                .await?;
        }
        let versions = versions(&mut *transaction, desk).await?;
        let current = versions.iter().find(|it| !it.is_aside);
        let own = versions.iter().find(|it| it.writer == change.writer);
        if let Some(own) = own.filter(|it| it.sequence >= change.sequence) {
            return Ok(SavedDraft {
                id: own.id,
                is_aside: own.is_aside,
            });
        }
        let same =
            sqlx::query_scalar::<_, DraftId>("SELECT id FROM drafts WHERE id = ? AND code = ?");
        let same = same.bind(current.map(|it| it.id)).bind(&code);
        if let Some(id) = same.fetch_optional(&mut *transaction).await?
            && !change.is_replacement
        {
            return Ok(SavedDraft {
                id,
                is_aside: false,
            });
        }
        // A writer whose last reply was lost has an old base, but has missed nothing.
        let is_aside =
            current.is_some_and(|it| Some(it.id) != change.base && it.writer != change.writer);
        let continued = own.filter(|own| {
            let is_last = if is_aside {
                own.is_aside
            } else {
                current.is_some_and(|it| it.id == own.id)
            };
            // What a large deletion takes away may be wanted again.
            let has_shrunk = bytes < own.bytes / 4 * 3;
            is_last
                && !own.is_kept
                && !change.is_replacement
                && !has_shrunk
                && now < own.started + VERSION_TIME
        });
        sqlx::query("DELETE FROM drafts WHERE id = ?")
            .bind(continued.map(|it| it.id))
            .execute(&mut *transaction)
            .await?;
        let insert = sqlx::query_scalar(
            "INSERT INTO drafts (user_id, problem_id, writer, sequence, started, saved, is_aside, lines, bytes, code)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        );
        let id = insert
            .bind(desk.user)
            .bind(desk.problem)
            .bind(change.writer)
            .bind(change.sequence)
            .bind(continued.map_or(now, |it| it.started))
            .bind(now)
            .bind(is_aside)
            .bind(lines)
            .bind(bytes)
            .bind(code)
            .fetch_one(&mut *transaction)
            .await?;
        forget_oldest(&mut transaction, desk).await?;
        transaction.commit().await?;
        Ok(SavedDraft { id, is_aside })
    }
}
