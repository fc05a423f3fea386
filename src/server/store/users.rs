//! The accounts of students and staff.

use std::fmt;

use rjudge_course::grading::{Student, StudentId, loose};
use rjudge_engine::report::Audience;
use serde::{Deserialize, Serialize};
use sqlx::QueryBuilder;
use unicode_normalization::UnicodeNormalization;

use super::{Store, Transaction, UserId};
use crate::common::moment::Moment;
use crate::common::secret::HashedPassword;
use crate::error::{Error, Result};
use crate::jobs::job::is_unprintable;
use crate::language::say;

const MAX_NAME_CHARS: usize = 100;
const MAX_SEARCH_WORDS: usize = 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Names(pub Vec<String>);

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, sqlx::Type,
)]
#[serde(rename_all = "lowercase")]
#[sqlx(rename_all = "lowercase")]
pub enum Role {
    Student,
    /// A teaching assistant, who reads, comments on and adjusts the work of their sections.
    Assistant,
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

    pub fn full_name(&self) -> &str {
        &self.full_name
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
    /// A student's section. It is empty if they are in none.
    pub section: String,
    pub assisted_sections: Names,
    pub(super) former_names: Names,
    /// Whether the user picked the name, and no instructor has confirmed it.
    pub is_name_chosen: bool,
    /// Grades and statistics leave out a student who has left the course.
    pub has_left: bool,
}

/// Which accounts to list. By default it is all of them.
#[derive(Clone, Default)]
pub struct UserFilter<'a> {
    pub role: Option<Role>,
    /// Each word of this must be part of a name or of the email address.
    pub words: &'a str,
    /// An empty name stands for those who are in no section.
    pub sections: Option<Vec<String>>,
    /// A student whose account is disabled counts as having left.
    pub skips_leavers: bool,
}

impl UserFilter<'_> {
    /// Selects the students whose work `reader` may read, without those who have left.
    pub fn class_of(reader: &User) -> Self {
        Self {
            role: Some(Role::Student),
            words: "",
            sections: reader.sections_in_reach(),
            skips_leavers: true,
        }
    }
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

    pub fn is_staff(&self) -> bool {
        self.role != Role::Student
    }

    /// Returns the full name, or else the name of the account.
    pub fn known_as(&self) -> &str {
        if self.full_name.is_empty() {
            &self.name
        } else {
            &self.full_name
        }
    }

    /// How the pages of the staff name the user.
    pub fn label(&self) -> String {
        label(&self.name, &self.full_name)
    }

    pub(super) fn roster_row(&self) -> Option<Student> {
        serde_json::from_str(self.roster_row.as_deref()?).ok()
    }

    pub fn is_on_a_roster(&self) -> bool {
        self.roster_row.is_some()
    }

    /// Returns the user as a student, with what rosters say of them.
    pub fn student(&self) -> Student {
        Student {
            id: StudentId(self.name.clone()),
            section: Some(self.section.clone()).filter(|section| !section.is_empty()),
            ..self.roster_row().unwrap_or_default()
        }
    }

    /// Lists the names by which an assignment file may mean this user, as [`loose`] writes them.
    ///
    /// What the user picked is left out, because anyone could pick a classmate's name.
    pub fn trusted_names(&self) -> Vec<String> {
        if self.is_name_chosen {
            return Vec::new();
        }
        let student = self.student();
        let former = self.former_names.0.iter().map(String::as_str);
        let names = student.names().chain(student.group.as_deref());
        let mut names: Vec<String> = names.chain(former).map(loose).collect();
        names.sort();
        names.dedup();
        names
    }

    /// Returns the sections whose students' work the user may read, or `None` for all of them.
    ///
    /// An assistant who has no sections reads the work of the students who are in none.
    pub fn sections_in_reach(&self) -> Option<Vec<String>> {
        match self.role {
            Role::Instructor => None,
            Role::Assistant if self.assisted_sections.0.is_empty() => Some(vec![String::new()]),
            Role::Assistant => Some(self.assisted_sections.0.clone()),
            Role::Student => Some(Vec::new()),
        }
    }

    /// Whether the user may read, comment on and adjust the work of someone with this role and section.
    pub fn oversees(&self, role: Role, section: &str) -> bool {
        self.sections_in_reach().is_none_or(|sections| {
            role == Role::Student && sections.iter().any(|own| own == section)
        })
    }
}

/// Writes "Full Name (account)", or the account alone if that is all that is known.
pub(super) fn label(name: &str, full_name: &str) -> String {
    if full_name.is_empty() || full_name == name {
        name.to_owned()
    } else {
        format!("{full_name} ({name})")
    }
}

/// Returns the text that a search for people looks through.
pub(super) fn search_key(student: &Student, full_name: &str) -> String {
    let names: Vec<&str> = student.names().chain([full_name]).collect();
    UserName::key(&names.join(" "))
}

/// Returns the new user, or `None` if the name is taken. Whoever comes with a password has also
/// picked the name.
pub(super) async fn insert(
    transaction: &mut Transaction,
    name: &UserName,
    role: Role,
    password: Option<&HashedPassword>,
) -> Result<Option<User>> {
    let insert = sqlx::query_as(
        "INSERT INTO users (name, name_key, full_name, search_key, role, password, created, is_name_chosen)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?6 IS NOT NULL)
         ON CONFLICT DO NOTHING RETURNING *",
    );
    let insert = insert
        .bind(&name.name)
        .bind(UserName::key(&name.name))
        .bind(&name.full_name);
    let insert = insert.bind(search_key(&Student::new(&name.name), &name.full_name));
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

    /// Returns the users that match, sorted by name. Without a `page`, it returns all of them.
    pub async fn users(
        &self,
        filter: &UserFilter<'_>,
        page: Option<std::ops::Range<u32>>,
    ) -> Result<Vec<User>> {
        let page = page.unwrap_or(0..u32::MAX);
        let key = UserName::key(filter.words);
        let words = key.split([' ', ',']).filter(|word| !word.is_empty());
        let mut query = QueryBuilder::new("SELECT * FROM users WHERE true");
        for word in words.take(MAX_SEARCH_WORDS) {
            query
                .push(" AND instr(search_key, ")
                .push_bind(word)
                .push(")");
        }
        if let Some(role) = filter.role {
            query.push(" AND role = ").push_bind(role);
        }
        if let Some(sections) = &filter.sections {
            query.push(" AND section IN (SELECT value FROM json_each(");
            query.push_bind(serde_json::to_string(sections)?).push("))");
        }
        if filter.skips_leavers {
            query.push(" AND NOT has_left AND NOT is_disabled");
        }
        query
            .push(" ORDER BY name_key LIMIT ")
            .push_bind(page.end - page.start);
        query.push(" OFFSET ").push_bind(page.start);
        Ok(query.build_query_as().fetch_all(&self.readers).await?)
    }

    pub async fn users_with_ids(&self, ids: &[UserId]) -> Result<Vec<User>> {
        let query =
            sqlx::query_as("SELECT * FROM users WHERE id IN (SELECT value FROM json_each(?))");
        let query = query.bind(serde_json::to_string(ids)?);
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// Those who are marked as having left are not counted.
    pub async fn count_disabled_students(&self) -> Result<u32> {
        let query = sqlx::query_scalar(
            "SELECT count(*) FROM users WHERE role = 'student' AND is_disabled AND NOT has_left",
        );
        Ok(query.fetch_one(&self.readers).await?)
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
