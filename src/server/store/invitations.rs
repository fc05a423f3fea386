//! Links with which people make their own accounts.

use std::time::Duration;

use super::credentials::spent_link;
use super::{InvitationId, Role, Store, User, UserFilter, UserId, UserName, users};
use crate::common::moment::{DAY, Moment};
use crate::common::secret::{HashedPassword, Secret};
use crate::error::Result;

#[derive(sqlx::FromRow)]
pub struct Invitation {
    pub id: InvitationId,
    pub role: Role,
    pub uses_left: u32,
    pub expires: Moment,
}

impl Store {
    pub async fn invite(
        &self,
        author: Option<UserId>,
        role: Role,
        uses: u32,
        lifetime: Duration,
    ) -> Result<Secret> {
        let secret = Secret::generate()?;
        let insert = sqlx::query(
            "INSERT INTO invitations (hash, role, author_id, uses_left, expires) VALUES (?, ?, ?, ?, ?)",
        );
        let insert = insert
            .bind(secret.hash())
            .bind(role)
            .bind(author)
            .bind(uses)
            .bind(Moment::now() + lifetime);
        insert.execute(&self.writer).await?;
        Ok(secret)
    }

    /// Creates an invitation for the first instructor, unless an instructor exists. It replaces any
    /// earlier invitation of this kind.
    pub async fn invite_first_instructor(&self) -> Result<Option<Secret>> {
        sqlx::query("DELETE FROM invitations WHERE author_id IS NULL")
            .execute(&self.writer)
            .await?;
        let instructors = UserFilter {
            role: Some(Role::Instructor),
            ..UserFilter::default()
        };
        if self.users(&instructors, Some(0..1)).await?.is_empty() {
            self.invite(None, Role::Instructor, 1, 7 * DAY)
                .await
                .map(Some)
        } else {
            Ok(None)
        }
    }

    pub async fn invitation(&self, link: &Secret) -> Result<Invitation> {
        let query = sqlx::query_as(
            "SELECT * FROM invitations WHERE hash = ? AND uses_left > 0 AND expires > ?",
        );
        let invitation: Invitation = query
            .bind(link.hash())
            .bind(Moment::now())
            .fetch_optional(&self.readers)
            .await?
            .ok_or_else(spent_link)?;
        self.check_passwords_allowed(invitation.role).await?;
        Ok(invitation)
    }

    pub async fn invitations(&self) -> Result<Vec<Invitation>> {
        let query = sqlx::query_as(
            "SELECT * FROM invitations WHERE uses_left > 0 AND expires > ? ORDER BY id",
        );
        Ok(query.bind(Moment::now()).fetch_all(&self.readers).await?)
    }

    pub async fn revoke_invitation(&self, id: InvitationId) -> Result<()> {
        sqlx::query("DELETE FROM invitations WHERE id = ?")
            .bind(id)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn accept(
        &self,
        invitation: &Invitation,
        name: &UserName,
        password: &HashedPassword,
    ) -> Result<User> {
        let mut transaction = self.begin().await?;
        let spend = sqlx::query(
            "UPDATE invitations SET uses_left = uses_left - 1 WHERE id = ? AND uses_left > 0",
        );
        let spend = spend.bind(invitation.id);
        if spend.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Err(spent_link());
        }
        let user = users::insert(&mut transaction, name, invitation.role, Some(password)).await?;
        let user = user.ok_or_else(|| users::taken(name))?;
        transaction.commit().await?;
        Ok(user)
    }
}
