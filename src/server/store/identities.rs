//! Who each account is to an LMS or a provider, and who is in an LMS's course.

use rjudge_course::grading::Student;

use super::{PlatformId, Role, RosterChanges, Store, User, UserId, UserName, users};
use crate::error::{Error, Result};

/// An issuer never gives one subject to two people, which is not true of names or emails.
#[derive(Clone)]
pub struct Identity {
    pub issuer: String,
    pub subject: String,
}

#[derive(sqlx::FromRow)]
pub struct Member {
    pub subject: String,
    #[sqlx(flatten)]
    pub user: User,
}

const OWNER: &str = "SELECT users.* FROM identities JOIN users ON users.id = user_id
                     WHERE issuer = ? AND subject = ?";

/// Finds the account that was made for an identity, if nothing would be lost by giving it up. One
/// that has started an exam is in use, or its owner could get a second clock.
const UNUSED_ACCOUNT: &str = "
    SELECT users.id FROM identities JOIN users ON users.id = user_id
    WHERE issuer = ? AND subject = ? AND made_account AND password IS NULL AND NOT is_disabled
      AND (SELECT count(*) FROM identities WHERE user_id = users.id) = 1
      AND NOT EXISTS (SELECT 1 FROM submissions WHERE user_id = users.id)
      AND NOT EXISTS (SELECT 1 FROM drafts WHERE user_id = users.id)
      AND NOT EXISTS (SELECT 1 FROM arrangements WHERE user_id = users.id)
      AND NOT EXISTS (SELECT 1 FROM adjustments WHERE user_id = users.id)";

impl Store {
    pub async fn owner_of(&self, identity: &Identity) -> Result<Option<User>> {
        let query = sqlx::query_as(OWNER)
            .bind(&identity.issuer)
            .bind(&identity.subject);
        Ok(query.fetch_optional(&self.readers).await?)
    }

    /// Returns the issuers through which the user can sign in.
    pub async fn issuers_of(&self, user: UserId) -> Result<Vec<String>> {
        let query =
            sqlx::query_scalar("SELECT issuer FROM identities WHERE user_id = ? ORDER BY id");
        Ok(query.bind(user).fetch_all(&self.readers).await?)
    }

    pub async fn has_unused_account(&self, identity: &Identity) -> Result<bool> {
        let query = sqlx::query(UNUSED_ACCOUNT)
            .bind(&identity.issuer)
            .bind(&identity.subject);
        Ok(query.fetch_optional(&self.readers).await?.is_some())
    }

    /// Lists the students whom a roster, an instructor or an issuer has named.
    pub async fn students_with_trusted_names(&self) -> Result<Vec<User>> {
        let query = sqlx::query_as(
            "SELECT * FROM users WHERE role = 'student'
            AND (roster_row IS NOT NULL OR NOT (is_name_chosen OR is_disabled))",
        );
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// Joins `identity` to `user`, and retires an unused account that was made for it. Returns
    /// false if the identity has an account in use, or the user has another from this issuer.
    pub async fn connect(&self, identity: &Identity, user: UserId) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let unused: Option<UserId> = sqlx::query_scalar(UNUSED_ACCOUNT)
            .bind(&identity.issuer)
            .bind(&identity.subject)
            .fetch_optional(&mut *transaction)
            .await?;
        if let Some(unused) = unused.filter(|unused| *unused != user) {
            for statement in [
                "DELETE FROM identities WHERE user_id = ?",
                "DELETE FROM credentials WHERE user_id = ?",
                "UPDATE users SET is_disabled = 1, has_left = 1, roster_row = NULL WHERE id = ?",
            ] {
                sqlx::query(statement)
                    .bind(unused)
                    .execute(&mut *transaction)
                    .await?;
            }
        }
        let insert = sqlx::query(
            "INSERT INTO identities (issuer, subject, user_id, made_account) VALUES (?, ?, ?, 0)
             ON CONFLICT DO NOTHING",
        );
        let insert = insert
            .bind(&identity.issuer)
            .bind(&identity.subject)
            .bind(user);
        if insert.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(false);
        }
        transaction.commit().await?;
        Ok(true)
    }

    /// Removes the user's identities and ends their sessions and tokens, which a wrong person may
    /// hold. Returns how many identities there were.
    pub async fn disconnect(&self, user: UserId) -> Result<u64> {
        let mut transaction = self.begin().await?;
        let delete = sqlx::query("DELETE FROM identities WHERE user_id = ?").bind(user);
        let count = delete.execute(&mut *transaction).await?.rows_affected();
        if count > 0 {
            sqlx::query("DELETE FROM credentials WHERE user_id = ?")
                .bind(user)
                .execute(&mut *transaction)
                .await?;
        }
        transaction.commit().await?;
        Ok(count)
    }

    /// Creates an account for `identity` with the first of `names` that is free. If another request
    /// has just given the identity an account, that one is returned.
    pub async fn create_account_for(
        &self,
        identity: &Identity,
        names: &[UserName],
        role: Role,
        roster_row: Option<&Student>,
    ) -> Result<User> {
        let mut transaction = self.begin().await?;
        let owner = sqlx::query_as(OWNER)
            .bind(&identity.issuer)
            .bind(&identity.subject);
        if let Some(user) = owner.fetch_optional(&mut *transaction).await? {
            return Ok(user);
        }
        for name in names {
            let Some(user) = users::insert(&mut transaction, name, role, None).await? else {
                continue;
            };
            sqlx::query(
                "INSERT INTO identities (issuer, subject, user_id, made_account) VALUES (?, ?, ?, 1)",
            )
            .bind(&identity.issuer)
            .bind(&identity.subject)
            .bind(user.id)
            .execute(&mut *transaction)
            .await?;
            let user = sqlx::query_as("UPDATE users SET roster_row = ? WHERE id = ? RETURNING *")
                .bind(roster_row.map(serde_json::to_string).transpose()?)
                .bind(user.id)
                .fetch_one(&mut *transaction)
                .await?;
            transaction.commit().await?;
            return Ok(user);
        }
        Err(Error::Host("cannot find a free name for an account".into()))
    }

    /// Returns whether the identity is new to the course.
    pub async fn add_member(&self, platform: PlatformId, identity: &Identity) -> Result<bool> {
        let insert = sqlx::query(
            "INSERT INTO course_members SELECT ?, id FROM identities WHERE issuer = ? AND subject = ?
             ON CONFLICT DO NOTHING",
        );
        let insert = insert
            .bind(platform)
            .bind(&identity.issuer)
            .bind(&identity.subject);
        Ok(insert.execute(&self.writer).await?.rows_affected() > 0)
    }

    pub async fn remove_member(&self, platform: PlatformId, user: UserId) -> Result<()> {
        sqlx::query(
            "DELETE FROM course_members
             WHERE platform_id = ? AND identity_id IN (SELECT id FROM identities WHERE user_id = ?)",
        )
        .bind(platform)
        .bind(user)
        .execute(&self.writer)
        .await?;
        Ok(())
    }

    pub async fn members(&self, platform: PlatformId) -> Result<Vec<Member>> {
        let query = sqlx::query_as(
            "SELECT subject, users.* FROM course_members
             JOIN identities ON identities.id = identity_id JOIN users ON users.id = user_id
             WHERE platform_id = ?",
        );
        Ok(query.bind(platform).fetch_all(&self.readers).await?)
    }

    pub async fn member(&self, platform: PlatformId, user: UserId) -> Result<Option<Member>> {
        let query = sqlx::query_as(
            "SELECT subject, users.* FROM course_members
             JOIN identities ON identities.id = identity_id JOIN users ON users.id = user_id
             WHERE platform_id = ? AND user_id = ?",
        );
        let query = query.bind(platform).bind(user);
        Ok(query.fetch_optional(&self.readers).await?)
    }

    /// Names the students whose grades cannot go to this LMS, because it has not named them.
    pub async fn students_outside(&self, platform: PlatformId) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT name FROM users WHERE role = 'student' AND NOT has_left AND NOT is_disabled
             AND id NOT IN (SELECT user_id FROM course_members JOIN identities ON id = identity_id
                            WHERE platform_id = ?)
             ORDER BY name_key",
        );
        Ok(query.bind(platform).fetch_all(&self.readers).await?)
    }

    pub async fn record_sync(&self, platform: PlatformId, changes: &RosterChanges) -> Result<()> {
        sqlx::query("UPDATE platforms SET last_sync = ? WHERE id = ?")
            .bind(serde_json::to_string(changes)?)
            .bind(platform)
            .execute(&self.writer)
            .await?;
        Ok(())
    }
}
