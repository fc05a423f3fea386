//! How many slip days each student has for the term, and who spends them together.

use rjudge_course::assignment::MAX_SLIP_DAYS;
use rjudge_course::grading::folded;

use super::{Store, User};
use crate::error::{Error, Result};

impl Store {
    pub async fn slip_days(&self) -> Result<u32> {
        let query = sqlx::query_scalar("SELECT slip_days FROM course");
        Ok(query.fetch_one(&self.readers).await?)
    }

    /// Days that are spent stay spent, even if they are more than `days`.
    pub async fn set_slip_days(&self, author: Option<&User>, days: u32) -> Result<()> {
        if days > MAX_SLIP_DAYS {
            return Err(Error::Invalid(format!(
                "slip days are from 0 to {MAX_SLIP_DAYS}; correct the number"
            )));
        }
        let [before, after] =
            [self.slip_days().await?, days].map(|days| vec![("slip days", days.to_string())]);
        let update = sqlx::query("UPDATE course SET slip_days = ?").bind(days);
        update.execute(&self.writer).await?;
        self.log_settings(author, "the course", before, after).await
    }

    /// Returns `student`, and then the others of their group who are still in the course.
    pub async fn team_of(&self, student: &User) -> Result<Vec<User>> {
        let group_of = |user: &User| user.student().group.as_deref().map(folded);
        let mut team = vec![student.clone()];
        if let Some(group) = group_of(student) {
            let query = sqlx::query_as::<_, User>(
                "SELECT * FROM users WHERE role = 'student' AND NOT has_left AND NOT is_disabled
                AND id <> ? AND roster_row ->> 'group' IS NOT NULL ORDER BY name_key",
            );
            let grouped = query.bind(student.id).fetch_all(&self.readers).await?;
            team.extend(
                grouped
                    .into_iter()
                    .filter(|it| group_of(it).as_ref() == Some(&group)),
            );
        }
        Ok(team)
    }
}
