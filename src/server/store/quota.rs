//! How much of the database each user may fill.

use rjudge_base::Bytes;

use super::{Quota, SubmissionId, Transaction, UserId};
use crate::common::moment::HOUR;
use crate::error::{Error, Result};

impl Quota {
    pub const DEFAULT: Self = Self(Bytes::mib(100));

    /// Counts a new source against `user`, or refuses it.
    pub(super) async fn charge_source(
        self,
        transaction: &mut Transaction,
        user: UserId,
        source: &str,
    ) -> Result<()> {
        let upsert = sqlx::query_scalar(
            "INSERT INTO storage VALUES (?1, ?2)
             ON CONFLICT DO UPDATE SET bytes = bytes + ?2 RETURNING bytes",
        );
        let upsert = upsert.bind(user).bind(source.len() as i64);
        if Bytes(upsert.fetch_one(&mut **transaction).await?) > self.0 {
            return Err(Error::TooLarge(format!(
                "this was not submitted, as your submissions would pass the storage quota of {}; \
                 ask your instructor to raise --storage-per-user",
                self.0
            )));
        }
        Ok(())
    }

    /// Refuses a trial run that has just been added, if those of `user` now take too much.
    pub(super) async fn check_trials(
        self,
        transaction: &mut Transaction,
        user: UserId,
    ) -> Result<()> {
        let query = sqlx::query_scalar(
            "SELECT sum(octet_length(task) + coalesce(octet_length(outcome), 0))
             FROM trials WHERE user_id = ?",
        );
        if Bytes(query.bind(user).fetch_one(&mut **transaction).await?) > self.0 {
            let message = format!(
                "your runs of the last hour would pass the storage quota of {}; \
                 try again later, or submit",
                self.0
            );
            return Err(Error::TooOften(message, HOUR / 6));
        }
        Ok(())
    }
}

/// Counts a result that has just been stored, unless it comes from rejudging, which the user did
/// not ask for. It refuses nothing, as every submission must get its result.
pub(super) async fn charge_result(
    transaction: &mut Transaction,
    submission: SubmissionId,
) -> Result<()> {
    let update = sqlx::query(
        "UPDATE storage SET bytes = bytes + (
             SELECT iif(count(*) = 1, length(report) + coalesce(length(revealed), 0), 0)
             FROM results WHERE submission_id = ?1
         ) WHERE user_id = (SELECT user_id FROM submissions WHERE id = ?1)",
    );
    update.bind(submission).execute(&mut **transaction).await?;
    Ok(())
}
