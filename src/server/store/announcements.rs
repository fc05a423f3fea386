//! What instructors tell the whole course, or everyone on one assignment.

use super::action::Action;
use super::{AnnouncementId, AssignmentId, Store, User, changes};
use crate::common::moment::Moment;
use crate::error::{Error, Result};

const MAX_ANNOUNCEMENTS: u32 = 500;

#[derive(sqlx::FromRow)]
pub struct Announcement {
    pub id: AnnouncementId,
    /// This is `None` for the whole course.
    pub assignment_id: Option<AssignmentId>,
    pub text: String,
    pub created: Moment,
}

impl Store {
    /// Returns all announcements, with the newest first.
    pub async fn announcements(&self) -> Result<Vec<Announcement>> {
        let query = sqlx::query_as("SELECT * FROM announcements ORDER BY id DESC");
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// Adds an announcement, unless the same one is there already.
    pub async fn announce(
        &self,
        author: &User,
        assignment: Option<&AssignmentId>,
        text: &str,
    ) -> Result<()> {
        let mut transaction = self.begin().await?;
        let count = sqlx::query_scalar::<_, u32>("SELECT count(*) FROM announcements");
        if count.fetch_one(&mut *transaction).await? >= MAX_ANNOUNCEMENTS {
            return Err(Error::Invalid(format!(
                "a course may have {MAX_ANNOUNCEMENTS} announcements; remove an old one first"
            )));
        }
        let insert = sqlx::query(
            "INSERT INTO announcements (assignment_id, text, created) SELECT ?1, ?2, ?3
             WHERE NOT EXISTS (SELECT 1 FROM announcements WHERE (assignment_id, text) IS (?1, ?2))",
        );
        let insert = insert.bind(assignment).bind(text).bind(Moment::now());
        if insert.execute(&mut *transaction).await?.rows_affected() > 0 {
            let action = Action::Announced { text: text.into() };
            changes::record(&mut transaction, Some(author), &action).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn remove_announcement(&self, author: &User, id: AnnouncementId) -> Result<()> {
        let mut transaction = self.begin().await?;
        let delete = sqlx::query_scalar("DELETE FROM announcements WHERE id = ? RETURNING text");
        if let Some(text) = delete.bind(id).fetch_optional(&mut *transaction).await? {
            let action = Action::RemovedAnnouncement { text };
            changes::record(&mut transaction, Some(author), &action).await?;
        }
        Ok(transaction.commit().await?)
    }
}
