//! What staff write on a submission.

use super::action::Action;
use super::{CommentId, Store, Submission, SubmissionId, User, UserId, changes};
use crate::common::moment::Moment;
use crate::error::Result;

#[derive(sqlx::FromRow)]
pub struct Comment {
    pub id: CommentId,
    pub author_id: Option<UserId>,
    /// The name by which people know the author.
    pub author: String,
    /// This field and the next are `None` for a comment on the whole submission.
    pub file: Option<String>,
    pub line: Option<u32>,
    pub text: String,
    pub created: Moment,
}

impl Store {
    /// Returns the comments on the whole submission, and then the others by their place.
    pub async fn comments(&self, submission: SubmissionId) -> Result<Vec<Comment>> {
        let query = sqlx::query_as(
            "SELECT * FROM comments WHERE submission_id = ? ORDER BY file, line, id",
        );
        Ok(query.bind(submission).fetch_all(&self.readers).await?)
    }

    /// Adds a comment, unless the author has made the same one already.
    pub async fn add_comment(
        &self,
        author: &User,
        submission: &Submission,
        place: Option<(&str, u32)>,
        text: &str,
    ) -> Result<()> {
        let (file, line) = place.unzip();
        let mut transaction = self.begin().await?;
        let insert = sqlx::query(
            "INSERT INTO comments (submission_id, author_id, file, line, text, author, created)
             SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 WHERE NOT EXISTS (
                 SELECT 1 FROM comments WHERE submission_id = ?1 AND (author_id, file, line, text) IS (?2, ?3, ?4, ?5)
             )",
        );
        let insert = insert
            .bind(submission.id)
            .bind(author.id)
            .bind(file)
            .bind(line)
            .bind(text)
            .bind(author.known_as())
            .bind(Moment::now());
        if insert.execute(&mut *transaction).await?.rows_affected() > 0 {
            let action = Action::Commented {
                student: submission.user_name.clone(),
                submission: submission.id,
            };
            changes::record(&mut transaction, Some(author), &action).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// The log keeps the comment's text.
    pub async fn remove_comment(
        &self,
        author: &User,
        submission: SubmissionId,
        id: CommentId,
    ) -> Result<()> {
        let mut transaction = self.begin().await?;
        let delete = sqlx::query_scalar(
            "DELETE FROM comments WHERE id = ? AND submission_id = ? RETURNING text",
        );
        let delete = delete.bind(id).bind(submission);
        if let Some(text) = delete.fetch_optional(&mut *transaction).await? {
            let action = Action::RemovedComment { submission, text };
            changes::record(&mut transaction, Some(author), &action).await?;
        }
        Ok(transaction.commit().await?)
    }
}
