//! The record of when the server last worked, from which it learns of an outage.

use serde::{Deserialize, Serialize};

use super::Store;
use crate::common::moment::Moment;
use crate::error::Result;

/// A time during which the server could not take work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outage {
    pub from: Moment,
    pub until: Moment,
}

impl Store {
    pub async fn heartbeat(&self) -> Result<Option<Moment>> {
        let query = sqlx::query_scalar("SELECT heartbeat FROM course");
        Ok(query.fetch_one(&self.readers).await?)
    }

    pub async fn set_heartbeat(&self, time: Moment) -> Result<()> {
        let update = sqlx::query("UPDATE course SET heartbeat = ?").bind(time);
        update.execute(&self.writer).await?;
        Ok(())
    }
}
