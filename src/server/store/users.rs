//! The accounts of students and instructors.

use std::fmt;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::{Store, Transaction, UserId};
use crate::grading::{Student, StudentId};
use crate::report::Audience;
use crate::server::error::{Error, Result};
use crate::server::job::is_unprintable;
use crate::server::language::say;
use crate::server::moment::Moment;
use crate::server::secret::HashedPassword;

const MAX_NAME_CHARS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Student,
    Instructor,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The name to log in with, and the name that people know, which may be empty.
#[derive(Clone, Debug)]
pub struct UserName {
    name: String,
    full_name: String,
}

impl UserName {
    pub fn new(name: &str, full_name: &str) -> Result<Self> {
        // A spreadsheet's cell may hold a tab or a no-break space.
        let name = name.trim();
        let full_name = &full_name.split_whitespace().collect::<Vec<_>>().join(" ");
        let is_bad =
            |text: &str| text.chars().count() > MAX_NAME_CHARS || text.contains(is_unprintable);
        if name.is_empty() || is_bad(name) || is_bad(full_name) {
            return Err(Error::Invalid(
                say("error-name").with("most", MAX_NAME_CHARS).into(),
            ));
        }
        Ok(Self {
            name: name.to_owned(),
            full_name: full_name.to_owned(),
        })
    }

    /// Returns a form that is equal for names that differ only in letter case or Unicode form.
    pub fn key(name: &str) -> String {
        name.trim().nfkc().flat_map(char::to_lowercase).collect()
    }
}

#[derive(Clone, sqlx::FromRow)]
pub struct User {
    pub id: UserId,
    pub name: String,
    pub full_name: String,
    roster_row: Option<String>,
    pub role: Role,
    pub password: Option<HashedPassword>,
    pub is_disabled: bool,
}

impl User {
    pub fn is_instructor(&self) -> bool {
        self.role == Role::Instructor
    }

    pub fn audience(&self) -> Audience {
        if self.is_instructor() {
            Audience::Instructor
        } else {
            Audience::Student
        }
    }

    /// Returns the user as a student. A full name that the user chose is left out, because anyone
    /// could use it to claim a classmate's extension.
    pub fn student(&self) -> Student {
        let listed = self
            .roster_row
            .as_deref()
            .and_then(|row| serde_json::from_str(row).ok());
        Student {
            id: StudentId(self.name.clone()),
            ..listed.unwrap_or_default()
        }
    }

    pub fn may_see_work_of(&self, owner: UserId) -> bool {
        self.is_instructor() || self.id == owner
    }
}

/// Returns the new user, or `None` if the name is taken.
pub(super) async fn insert(
    transaction: &mut Transaction,
    name: &UserName,
    role: Role,
    password: Option<&HashedPassword>,
) -> Result<Option<User>> {
    let insert = sqlx::query_as(
        "INSERT INTO users (name, name_key, full_name, search_key, role, password, created)
         VALUES (?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT DO NOTHING RETURNING *",
    );
    let insert = insert
        .bind(&name.name)
        .bind(UserName::key(&name.name))
        .bind(&name.full_name);
    let insert = insert.bind(UserName::key(&format!("{} {}", name.name, name.full_name)));
    let user = insert
        .bind(role)
        .bind(password)
        .bind(Moment::now())
        .fetch_optional(&mut **transaction)
        .await?;
    if user.is_some() && role == Role::Instructor {
        sqlx::query("DELETE FROM invitations WHERE author_id IS NULL")
            .execute(&mut **transaction)
            .await?;
    }
    Ok(user)
}

pub(super) fn taken(name: &UserName) -> Error {
    Error::Invalid(say("error-name-taken").with("name", &name.name).into())
}

impl Store {
    pub async fn add_user(&self, name: &UserName, role: Role) -> Result<User> {
        let mut transaction = self.begin().await?;
        let user = insert(&mut transaction, name, role, None)
            .await?
            .ok_or_else(|| taken(name))?;
        transaction.commit().await?;
        Ok(user)
    }

    pub async fn user(&self, id: UserId) -> Result<User> {
        let user = sqlx::query_as("SELECT * FROM users WHERE id = ?")
            .bind(id)
            .fetch_optional(&self.readers)
            .await?;
        user.ok_or_else(|| Error::NotFound(format!("there is no account {id}")))
    }

    pub async fn user_named(&self, name: &str) -> Result<Option<User>> {
        let query =
            sqlx::query_as("SELECT * FROM users WHERE name_key = ?").bind(UserName::key(name));
        Ok(query.fetch_optional(&self.readers).await?)
    }

    /// Returns the users whose name or full name contains `part`, sorted by name. Without a `page`,
    /// it returns all of them.
    pub async fn users(
        &self,
        role: Option<Role>,
        part: &str,
        page: Option<std::ops::Range<u32>>,
    ) -> Result<Vec<User>> {
        let page = page.unwrap_or(0..u32::MAX);
        let query = sqlx::query_as(
            "SELECT * FROM users WHERE (?1 IS NULL OR role = ?1) AND instr(search_key, ?2)
             ORDER BY name_key LIMIT ?3 OFFSET ?4",
        );
        let query = query
            .bind(role)
            .bind(UserName::key(part))
            .bind(page.end - page.start)
            .bind(page.start);
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// Disabling an account also ends its sessions, tokens and invitations.
    pub async fn set_disabled(&self, user: UserId, is_disabled: bool) -> Result<()> {
        let mut transaction = self.begin().await?;
        let update = sqlx::query("UPDATE users SET is_disabled = ? WHERE id = ?");
        update
            .bind(is_disabled)
            .bind(user)
            .execute(&mut *transaction)
            .await?;
        if is_disabled {
            for delete in [
                "DELETE FROM credentials WHERE user_id = ?",
                "DELETE FROM invitations WHERE author_id = ?",
            ] {
                sqlx::query(delete)
                    .bind(user)
                    .execute(&mut *transaction)
                    .await?;
            }
        }
        Ok(transaction.commit().await?)
    }
}
