//! What instructors change about accounts: by a roster, or one at a time.

use std::sync::Arc;

use rjudge_course::grading::Student;

use super::action::{Action, Difference};
use super::changes::{self, Stale};
use super::credentials::{self, CredentialKind};
use super::{
    ChangeId, ClassList, Role, Store, Transaction, User, UserFilter, UserId, UserName, users,
};
use crate::common::secret::Secret;
use crate::error::{Error, Result, blocking};

/// What an instructor may set for one account.
#[derive(Clone, PartialEq)]
pub struct Profile {
    pub full_name: String,
    pub role: Role,
    pub section: String,
    pub assisted_sections: Vec<String>,
    pub is_name_chosen: bool,
    pub has_left: bool,
}

/// One row of a roster, and the account that it describes.
#[derive(Clone)]
pub struct Enrolment {
    /// This is `None` if the account is new.
    pub account: Option<User>,
    /// All that is known of the student once the row is merged in. The id is the account's name.
    pub student: Student,
}

impl Profile {
    pub fn of(user: &User) -> Self {
        Self {
            full_name: user.full_name.clone(),
            role: user.role,
            section: user.section.clone(),
            assisted_sections: user.assisted_sections.0.clone(),
            is_name_chosen: user.is_name_chosen,
            has_left: user.has_left,
        }
    }

    fn settings(&self) -> Vec<(&'static str, String)> {
        let yes_or_no = |holds: bool| if holds { "yes" } else { "no" }.to_owned();
        vec![
            ("full name", self.full_name.clone()),
            ("role", self.role.to_string()),
            ("section", self.section.clone()),
            ("assists", self.assisted_sections.join(", ")),
            ("name confirmed", yes_or_no(!self.is_name_chosen)),
            ("has left", yes_or_no(self.has_left)),
        ]
    }
}

fn roster_settings(student: &Student) -> Vec<(&'static str, String)> {
    let fields = [
        ("full name", &student.name),
        ("login", &student.login),
        ("email", &student.email),
        ("student number", &student.sis_id),
        ("Canvas id", &student.canvas_id),
        ("Moodle number", &student.moodle_id),
        ("section", &student.section),
        ("group", &student.group),
    ];
    let texts = fields.map(|(label, field)| (label, field.clone().unwrap_or_default()));
    texts.into()
}

impl Enrolment {
    /// Lists what the row changes about an account that exists.
    pub fn differences(&self) -> Vec<Difference> {
        self.account.as_ref().map_or(Vec::new(), |account| {
            let mut before = account.student();
            // A name that was corrected here is what a new name in the roster would replace.
            if before.name != self.student.name && !account.full_name.is_empty() {
                before.name = Some(account.full_name.clone());
            }
            Difference::between(roster_settings(&before), roster_settings(&self.student))
        })
    }

    /// Whether the row makes a name that a student picked count as that student's real one.
    pub fn confirms_name(&self) -> bool {
        self.account.as_ref().is_some_and(|it| it.is_name_chosen)
    }

    /// Whether the student had left the course.
    pub fn returns(&self) -> bool {
        self.account.as_ref().is_some_and(|it| it.has_left)
    }

    /// A roster changes nothing about an instructor or an assistant.
    pub fn is_staff(&self) -> bool {
        self.account.as_ref().is_some_and(User::is_staff)
    }

    pub fn is_unchanged(&self) -> bool {
        let is_same = !self.confirms_name() && !self.returns() && self.differences().is_empty();
        self.is_staff() || (self.account.is_some() && is_same)
    }

    pub fn name(&self) -> Result<UserName> {
        let student = &self.student;
        UserName::new(&student.id.0, student.name.as_deref().unwrap_or_default())
            .map_err(|error| Error::Invalid(format!("the student {:?}: {error}", student.id.0)))
    }

    async fn store(&self, transaction: &mut Transaction, change: ChangeId) -> Result<User> {
        let name = self.name()?;
        let account = match &self.account {
            Some(account)
                if self.is_staff() || (self.is_unchanged() && account.is_on_a_roster()) =>
            {
                return Ok(account.clone());
            }
            Some(account) => account.clone(),
            None => users::insert(transaction, &name, Role::Student, None)
                .await?
                .ok_or_else(|| users::taken(&name))?,
        };
        let student = &self.student;
        let earlier = account.roster_row();
        let mut former_names = account.former_names.0.clone();
        let replaced = earlier.iter().flat_map(Student::names);
        former_names.extend(
            replaced
                .filter(|name| !student.answers_to(name))
                .map(str::to_owned),
        );
        former_names.sort();
        former_names.dedup();
        // A name that was corrected here stays for as long as the roster says what it said before.
        let is_renamed = student.name != earlier.and_then(|earlier| earlier.name);
        let full_name = if is_renamed {
            name.full_name()
        } else {
            &account.full_name
        };
        let update = sqlx::query(
            "UPDATE users SET roster_row = ?, full_name = ?, search_key = ?, section = ?, former_names = ?,
                              is_name_chosen = false, has_left = false
             WHERE id = ?",
        );
        update
            .bind(serde_json::to_string(student)?)
            .bind(full_name)
            .bind(users::search_key(student, full_name))
            .bind(student.section.as_deref().unwrap_or_default())
            .bind(serde_json::to_string(&former_names)?)
            .bind(account.id)
            .execute(&mut **transaction)
            .await?;
        changes::mark_stale(transaction, change, Stale::User(account.id)).await?;
        Ok(account)
    }
}

impl Store {
    /// The list is kept in memory until a name changes.
    pub async fn class_list(&self) -> Result<Arc<ClassList>> {
        let query = sqlx::query_scalar("SELECT names_revision FROM course");
        let revision: i64 = query.fetch_one(&self.readers).await?;
        let known = self.class_list.lock().clone();
        if let Some(list) = known.filter(|list| list.revision == revision) {
            return Ok(list);
        }
        let filter = UserFilter {
            role: Some(Role::Student),
            ..UserFilter::default()
        };
        let students = self.users(&filter, None).await?;
        let list = blocking(move || {
            let mut list = ClassList::empty(revision);
            for user in students.iter().filter(|user| !user.is_name_chosen) {
                list.add(user.id, &user.student(), &user.former_names.0);
            }
            Ok(Arc::new(list))
        })
        .await?;
        *self.class_list.lock() = Some(list.clone());
        Ok(list)
    }

    /// Stores a roster, and marks `leavers` as having left.
    ///
    /// Returns a link for each row whose student has no password. Links that were made earlier keep
    /// working.
    pub async fn enrol(
        &self,
        author: Option<&User>,
        file: &str,
        rows: &[Enrolment],
        leavers: &[UserId],
    ) -> Result<Vec<Option<Secret>>> {
        let added = rows.iter().filter(|row| row.account.is_none()).count();
        let action = Action::Enrolled {
            file: file.to_owned(),
            added,
            changed: rows.iter().filter(|row| !row.is_unchanged()).count() - added,
            left: leavers.len(),
        };
        let mut transaction = self.begin().await?;
        let change = changes::record(&mut transaction, author, &action).await?;
        if rows.iter().any(|row| !row.is_unchanged()) {
            changes::mark_stale(&mut transaction, change, Stale::Extended).await?;
        }
        let mut links = Vec::new();
        for row in rows {
            let user = row.store(&mut transaction, change).await?;
            // The file of links goes out by mail, so it must never open an account of the staff.
            if user.password.is_some() || user.is_staff() || user.is_disabled {
                links.push(None);
                continue;
            }
            let kind = CredentialKind::PasswordLink;
            links.push(Some(
                credentials::add(&mut transaction, user.id, kind, "").await?,
            ));
        }
        sqlx::query(
            "UPDATE users SET has_left = true WHERE id IN (SELECT value FROM json_each(?))",
        )
        .bind(serde_json::to_string(leavers)?)
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await?;
        Ok(links)
    }

    pub async fn set_profile(
        &self,
        author: Option<&User>,
        user: &User,
        profile: &Profile,
    ) -> Result<()> {
        let differences = Difference::between(Profile::of(user).settings(), profile.settings());
        if differences.is_empty() {
            return Ok(());
        }
        let mut transaction = self.begin().await?;
        let update = sqlx::query(
            "UPDATE users SET full_name = ?, search_key = ?, role = ?, section = ?, assisted_sections = ?,
                              is_name_chosen = ?, has_left = ?
             WHERE id = ?",
        );
        update
            .bind(&profile.full_name)
            .bind(users::search_key(&user.student(), &profile.full_name))
            .bind(profile.role)
            .bind(&profile.section)
            .bind(serde_json::to_string(&profile.assisted_sections)?)
            .bind(profile.is_name_chosen)
            .bind(profile.has_left)
            .bind(user.id)
            .execute(&mut *transaction)
            .await?;
        if profile.role != user.role {
            // A link that was mailed to a student must not open an account of the staff, and someone
            // who is no longer an instructor must not let others in.
            for delete in [
                "DELETE FROM credentials WHERE user_id = ? AND kind = 'password-link'",
                "DELETE FROM invitations WHERE author_id = ?",
            ] {
                sqlx::query(delete)
                    .bind(user.id)
                    .execute(&mut *transaction)
                    .await?;
            }
        }
        let action = Action::EditedAccount {
            account: user.name.clone(),
            differences,
        };
        let change = changes::record(&mut transaction, author, &action).await?;
        changes::mark_stale(&mut transaction, change, Stale::User(user.id)).await?;
        Ok(transaction.commit().await?)
    }

    /// Refuses an account that has work or points, so that neither is ever lost.
    pub async fn delete_user(&self, author: &User, user: &User) -> Result<()> {
        let mut transaction = self.begin().await?;
        let work = sqlx::query(
            "SELECT 1 FROM submissions WHERE user_id = ?1
             UNION ALL SELECT 1 FROM adjustments WHERE user_id = ?1 LIMIT 1",
        )
        .bind(user.id);
        if work.fetch_optional(&mut *transaction).await?.is_some() {
            return Err(Error::Invalid(format!(
                "{} has handed in work or was given points, and those are never deleted; \
                 mark the account as having left, and disable it",
                user.name
            )));
        }
        for delete in [
            "DELETE FROM jobs WHERE trial_id IN (SELECT id FROM trials WHERE user_id = ?)",
            "DELETE FROM trials WHERE user_id = ?",
            "DELETE FROM credentials WHERE user_id = ?",
            "DELETE FROM invitations WHERE author_id = ?",
            "DELETE FROM users WHERE id = ?",
        ] {
            sqlx::query(delete)
                .bind(user.id)
                .execute(&mut *transaction)
                .await?;
        }
        let action = Action::DeletedAccount {
            account: user.name.clone(),
        };
        changes::record(&mut transaction, Some(author), &action).await?;
        Ok(transaction.commit().await?)
    }

    /// Lists the sections that students are in, or that assistants work for.
    pub async fn sections(&self) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT section FROM users WHERE section <> ''
             UNION SELECT value FROM users, json_each(assisted_sections) WHERE role = 'assistant' ORDER BY 1",
        );
        Ok(query.fetch_all(&self.readers).await?)
    }
}
