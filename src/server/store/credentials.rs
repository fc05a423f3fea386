//! Sessions, API tokens and links for setting a password.

use std::time::Duration;

use super::{CredentialId, Store, Transaction, User, UserId};
use crate::common::moment::{DAY, Moment};
use crate::common::secret::{HashedPassword, Secret};
use crate::error::{Error, Result};
use crate::jobs::job::is_unprintable;
use crate::language::say;

/// One user may have this many credentials of each kind.
const MAX_CREDENTIALS: u32 = 100;
const MAX_LABEL_CHARS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(rename_all = "kebab-case")]
pub enum CredentialKind {
    Session,
    Token,
    PasswordLink,
}

impl CredentialKind {
    pub fn lifetime(self) -> Option<Duration> {
        match self {
            Self::Session | Self::PasswordLink => Some(14 * DAY),
            Self::Token => None,
        }
    }
}

#[derive(sqlx::FromRow)]
pub struct Credential {
    pub id: CredentialId,
    pub label: String,
    pub created: Moment,
}

pub(super) fn spent_link() -> Error {
    Error::NotFound(say("error-spent-link").into())
}

async fn issue(
    transaction: &mut Transaction,
    user: UserId,
    kind: CredentialKind,
    label: &str,
) -> Result<Secret> {
    // A new link replaces the old one, and a new session may push out the oldest. A token may be in
    // use, so only its owner removes it.
    let kept = match kind {
        CredentialKind::PasswordLink => 0,
        CredentialKind::Session => MAX_CREDENTIALS - 1,
        CredentialKind::Token => MAX_CREDENTIALS,
    };
    let trim = sqlx::query(
        "DELETE FROM credentials WHERE id IN
         (SELECT id FROM credentials WHERE user_id = ? AND kind = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
    );
    trim.bind(user)
        .bind(kind)
        .bind(kept)
        .execute(&mut **transaction)
        .await?;
    let count = sqlx::query_scalar::<_, u32>(
        "SELECT count(*) FROM credentials WHERE user_id = ? AND kind = ?",
    );
    let count = count.bind(user).bind(kind);
    if count.fetch_one(&mut **transaction).await? >= MAX_CREDENTIALS {
        return Err(Error::Invalid(
            say("error-many-tokens")
                .with("most", MAX_CREDENTIALS)
                .into(),
        ));
    }
    add(transaction, user, kind, label).await
}

/// Adds a credential, and leaves the user's others as they are.
pub(super) async fn add(
    transaction: &mut Transaction,
    user: UserId,
    kind: CredentialKind,
    label: &str,
) -> Result<Secret> {
    let secret = Secret::generate()?;
    let now = Moment::now();
    let insert = sqlx::query(
        "INSERT INTO credentials (user_id, kind, hash, label, created, expires) VALUES (?, ?, ?, ?, ?, ?)",
    );
    let insert = insert
        .bind(user)
        .bind(kind)
        .bind(secret.hash())
        .bind(label)
        .bind(now);
    insert
        .bind(kind.lifetime().map(|lifetime| now + lifetime))
        .execute(&mut **transaction)
        .await?;
    Ok(secret)
}

/// Also ends the user's sessions and links. If there was an old password it ends their tokens too,
/// because anyone who knew it may have made them.
async fn replace_password(
    transaction: &mut Transaction,
    user: &User,
    password: &HashedPassword,
) -> Result<()> {
    let delete =
        sqlx::query("DELETE FROM credentials WHERE user_id = ? AND (kind <> 'token' OR ?)");
    delete
        .bind(user.id)
        .bind(user.password.is_some())
        .execute(&mut **transaction)
        .await?;
    let update = sqlx::query("UPDATE users SET password = ? WHERE id = ?");
    update
        .bind(password)
        .bind(user.id)
        .execute(&mut **transaction)
        .await?;
    Ok(())
}

impl Store {
    pub async fn issue(&self, user: UserId, kind: CredentialKind, label: &str) -> Result<Secret> {
        if label.chars().count() > MAX_LABEL_CHARS || label.contains(is_unprintable) {
            return Err(Error::Invalid(
                say("error-label").with("most", MAX_LABEL_CHARS).into(),
            ));
        }
        let mut transaction = self.begin().await?;
        let secret = issue(&mut transaction, user, kind, label.trim()).await?;
        transaction.commit().await?;
        Ok(secret)
    }

    /// Returns the user that this secret belongs to, if it is still valid.
    pub async fn bearer(&self, secret: &Secret, kind: CredentialKind) -> Result<Option<User>> {
        let query = sqlx::query_as(
            "SELECT users.* FROM credentials JOIN users ON users.id = user_id
             WHERE hash = ? AND kind = ? AND (expires IS NULL OR expires > ?) AND NOT is_disabled",
        );
        Ok(query
            .bind(secret.hash())
            .bind(kind)
            .bind(Moment::now())
            .fetch_optional(&self.readers)
            .await?)
    }

    pub async fn tokens(&self, user: UserId) -> Result<Vec<Credential>> {
        let query = sqlx::query_as(
            "SELECT * FROM credentials WHERE user_id = ? AND kind = 'token' ORDER BY id",
        );
        Ok(query.bind(user).fetch_all(&self.readers).await?)
    }

    pub async fn revoke(&self, secret: &Secret) -> Result<()> {
        sqlx::query("DELETE FROM credentials WHERE hash = ?")
            .bind(secret.hash())
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// Revokes the token `only`, or all of the user's tokens if it is `None`. Returns how many were
    /// revoked.
    pub async fn revoke_tokens(&self, user: UserId, only: Option<CredentialId>) -> Result<u64> {
        let delete = sqlx::query(
            "DELETE FROM credentials WHERE user_id = ?1 AND kind = 'token' AND (?2 IS NULL OR id = ?2)",
        );
        Ok(delete
            .bind(user)
            .bind(only)
            .execute(&self.writer)
            .await?
            .rows_affected())
    }

    pub async fn change_password(&self, user: &User, password: &HashedPassword) -> Result<()> {
        let mut transaction = self.begin().await?;
        replace_password(&mut transaction, user, password).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn owner_of_password_link(&self, link: &Secret) -> Result<User> {
        let user = self.bearer(link, CredentialKind::PasswordLink).await?;
        let user = user.ok_or_else(spent_link)?;
        self.check_passwords_allowed(user.role).await?;
        Ok(user)
    }

    pub async fn use_password_link(
        &self,
        link: &Secret,
        password: &HashedPassword,
    ) -> Result<User> {
        let user = self.owner_of_password_link(link).await?;
        let mut transaction = self.begin().await?;
        let delete = sqlx::query("DELETE FROM credentials WHERE hash = ?").bind(link.hash());
        if delete.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Err(spent_link());
        }
        replace_password(&mut transaction, &user, password).await?;
        transaction.commit().await?;
        Ok(user)
    }

    pub async fn forget_expired_credentials(&self) -> Result<()> {
        for delete in [
            "DELETE FROM credentials WHERE expires < ?",
            "DELETE FROM invitations WHERE expires < ?",
        ] {
            sqlx::query(delete)
                .bind(Moment::now())
                .execute(&self.writer)
                .await?;
        }
        Ok(())
    }
}
