//! What staff write on a submission.

use super::action::Action;
use super::{CommentId, SavedCommentId, Store, Submission, SubmissionId, User, UserId, changes};
use crate::common::moment::Moment;
use crate::error::{Error, Result};

/// This limit is for each problem.
const MAX_SAVED_COMMENTS: usize = 200;

#[derive(sqlx::FromRow)]
pub struct Comment {
    pub id: CommentId,
    pub author_id: Option<UserId>,
    /// The name by which people know the author.
    pub author: String,
    /// This field and the next are `None` for a comment on the whole submission.
    pub file: Option<String>,
    pub line: Option<u32>,
    /// This is `None` unless the comment is on several lines.
    pub last_line: Option<u32>,
    /// This is Markdown.
    pub text: String,
    pub created: Moment,
    pub is_seen: bool,
}

/// The place of a comment in the code.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    pub file: &'a str,
    pub first: u32,
    pub last: u32,
}

#[derive(sqlx::FromRow)]
pub struct SavedComment {
    pub id: SavedCommentId,
    pub text: String,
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
        place: Option<Lines<'_>>,
        text: &str,
    ) -> Result<()> {
        let (file, line) = place.map(|it| (it.file, it.first)).unzip();
        let last_line = place.filter(|it| it.last > it.first).map(|it| it.last);
        let mut transaction = self.begin().await?;
        let insert = sqlx::query(
            "INSERT INTO comments (submission_id, author_id, file, line, text, author, created, last_line)
             SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8 WHERE NOT EXISTS (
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
            .bind(Moment::now())
            .bind(last_line);
        if insert.execute(&mut *transaction).await?.rows_affected() > 0 {
            let action = Action::Commented {
                student: submission.author(),
                submission: submission.id,
            };
            changes::record(&mut transaction, Some(author), &action).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Lists the submissions of `user` with comments that they have not seen.
    pub async fn with_unseen_comments(&self, user: UserId) -> Result<Vec<SubmissionId>> {
        let query = sqlx::query_scalar(
"SELECT id FROM submissions WHERE user_id = ?
            AND EXISTS (SELECT 1 FROM comments WHERE submission_id = submissions.id AND NOT is_seen)",
);
        Ok(query.bind(user).fetch_all(&self.readers).await?)
    }

    pub async fn note_comments_seen(&self, comments: &[Comment]) -> Result<()> {
        for comment in comments.iter().filter(|it| !it.is_seen) {
            let update = sqlx::query("UPDATE comments SET is_seen = true WHERE id = ?");
            update.bind(comment.id).execute(&self.writer).await?;
        }
        Ok(())
    }

    pub async fn saved_comments(&self, problem: &str) -> Result<Vec<SavedComment>> {
        let query = sqlx::query_as("SELECT * FROM saved_comments WHERE problem_id = ? ORDER BY id");
        Ok(query.bind(problem).fetch_all(&self.readers).await?)
    }

    pub async fn save_comment(&self, problem: &str, text: &str) -> Result<()> {
        if self.saved_comments(problem).await?.len() >= MAX_SAVED_COMMENTS {
            return Err(Error::TooLarge(format!(
                "a problem may have {MAX_SAVED_COMMENTS} saved comments; remove one first"
            )));
        }
        let insert =
            sqlx::query("INSERT OR IGNORE INTO saved_comments (problem_id, text) VALUES (?, ?)");
        insert
            .bind(problem)
            .bind(text)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn forget_saved_comment(&self, problem: &str, id: SavedCommentId) -> Result<()> {
        let delete = sqlx::query("DELETE FROM saved_comments WHERE problem_id = ? AND id = ?");
        delete.bind(problem).bind(id).execute(&self.writer).await?;
        Ok(())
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
