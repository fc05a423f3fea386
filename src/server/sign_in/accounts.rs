//! Decides which account a person from an LMS or a provider gets.
//!
//! An identity joins an existing account in only two ways: an instructor or an issuer has
//! given the account its student id, or the person is logged in to that account and agrees. A name
//! that someone picked, or an unverified email, never joins anything.

use std::collections::{BTreeSet, HashMap};

use rjudge_course::grading::{Student, folded, unpadded};
use tokio::sync::Mutex;

use crate::common::secret::Secret;
use crate::error::{Error, Result};
use crate::jobs::job::is_unprintable;
use crate::language::say;
use crate::store::{Identity, PlatformId, Profile, Role, Store, User, UserId, UserName};

/// This leaves room in a name for the part that makes it unique.
const MAX_NAME_CHARS: usize = 80;

/// What an issuer says about someone.
#[derive(Clone)]
pub struct Person {
    pub identity: Identity,
    pub full_name: String,
    /// The institution's id for the person, which a roster may list.
    pub roster_id: Option<String>,
    pub verified_email: Option<String>,
    pub admission: Admission,
    /// Whether this is an instructor in the LMS's view for students, who is no part of the class.
    pub is_test_student: bool,
}

/// What lets a person in who is not on the roster.
#[derive(Clone, Copy)]
pub enum Admission {
    /// They are in the course of this LMS, which also decides their role.
    Course(PlatformId, Role),
    /// Their email is in an allowed domain.
    Domain,
    /// Nothing does.
    RosterOnly,
}

/// How a person came to their account.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Found {
    Known,
    OnRoster,
    Created,
}

/// Makes `text` one printable line of a length that a name may have.
pub fn one_line(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    let line = words.join(" ").replace(is_unprintable, "");
    line.chars().take(MAX_NAME_CHARS).collect()
}

impl Person {
    fn role(&self) -> Role {
        match self.admission {
            Admission::Course(_, role) => role,
            Admission::Domain | Admission::RosterOnly => Role::Student,
        }
    }

    /// Lists names for a new account, best first. One that comes from the full name always gets a
    /// random ending, because a person may change their full name to that of a classmate.
    fn account_names(&self) -> Result<Vec<UserName>> {
        let vouched = self.verified_email.as_ref().or(self.roster_id.as_ref());
        let vouched = vouched.map(|name| one_line(name));
        let stem = vouched.clone().unwrap_or_else(|| {
            let name = folded(&self.full_name);
            let words = name.split(|letter: char| !letter.is_alphanumeric());
            one_line(&words.collect::<Vec<_>>().join(" ")).replace(' ', "-")
        });
        let stem = if stem.is_empty() { "user" } else { &stem };
        let random = Secret::generate()?;
        let unique = [4, 16].map(|digits| format!("{stem}-{}", &random.expose()[..digits]));
        let full_name = one_line(&self.full_name);
        let names = vouched.into_iter().chain(unique);
        Ok(names
            .flat_map(|name| UserName::new(&name, &full_name))
            .collect())
    }
}

/// The students whose names can be trusted, by each id and email that they have.
#[derive(Default)]
pub struct RosterIndex {
    by_id: HashMap<String, BTreeSet<UserId>>,
    by_email: HashMap<String, BTreeSet<UserId>>,
}

impl RosterIndex {
    pub async fn load(store: &Store) -> Result<Self> {
        let mut index = Self::default();
        for user in store.students_with_trusted_names().await? {
            index.add(&user);
        }
        Ok(index)
    }

    pub fn add(&mut self, user: &User) {
        if user.is_staff() {
            return;
        }
        let student = user.student();
        // An LMS's own numbering can collide with the institution's ids.
        let is_lms_number = student.canvas_id.as_ref() == Some(&student.id.0)
            || student.moodle_id.as_ref() == Some(&student.id.0);
        let own_id = Some(student.id.0).filter(|_| !is_lms_number);
        for id in [own_id, student.sis_id, student.login].iter().flatten() {
            self.by_id.entry(unpadded(id)).or_default().insert(user.id);
        }
        if let Some(email) = student.email {
            self.by_email
                .entry(folded(&email))
                .or_default()
                .insert(user.id);
        }
    }

    /// Returns the students that the person may be. Staff are never found by the roster.
    fn find(&self, person: &Person) -> Vec<UserId> {
        let by_id = || self.by_id.get(&unpadded(person.roster_id.as_ref()?));
        let by_email = || {
            let email = folded(person.verified_email.as_ref()?);
            self.by_email.get(&email).or(self.by_id.get(&email))
        };
        let found = by_id()
            .or_else(by_email)
            .filter(|_| person.role() == Role::Student);
        found.into_iter().flatten().copied().collect()
    }
}

/// Finds an account for a person whose identity is new, or creates one. A student id that an
/// account has already never gets a second one, which would split its grades and double its attempts.
pub async fn first_account(
    store: &Store,
    person: &Person,
    roster: &RosterIndex,
) -> Result<(User, Found)> {
    let listed = roster.find(person);
    if let [id] = listed[..]
        && store.connect(&person.identity, id).await?
    {
        return Ok((store.user(id).await?, Found::OnRoster));
    }
    if !listed.is_empty() || matches!(person.admission, Admission::RosterOnly) {
        let why = if listed.is_empty() {
            say("error-not-on-roster")
        } else {
            say("error-id-taken")
        };
        // Another request of the same person may have just connected the account.
        let owner = store.owner_of(&person.identity).await?;
        return Ok((owner.ok_or(Error::Forbidden(why.into()))?, Found::Known));
    }
    // Only what the issuer vouches for is kept as fact, because people can often edit the rest.
    let roster_row = person.roster_id.as_ref().map(|id| Student {
        sis_id: Some(id.clone()),
        email: person.verified_email.clone(),
        ..Student::new(id)
    });
    let roster_row = roster_row.filter(|_| person.role() == Role::Student);
    let user = store
        .create_account_for(
            &person.identity,
            &person.account_names()?,
            person.role(),
            roster_row.as_ref(),
        )
        .await?;
    tracing::info!(user = %user.id, issuer = person.identity.issuer, "created an account");
    Ok((user, Found::Created))
}

pub async fn account_for(store: &Store, person: &Person) -> Result<User> {
    if let Some(user) = store.owner_of(&person.identity).await? {
        return Ok(user);
    }
    // Two logins with one student id must not both find that it has no account.
    static ARRIVING: Mutex<()> = Mutex::const_new(());
    let _turn = ARRIVING.lock().await;
    let roster = RosterIndex::load(store).await?;
    Ok(first_account(store, person, &roster).await?.0)
}

/// Tells whether to offer the person to join `current`, the account that their browser is logged
/// in to. They must be asked, because it may be a classmate's on a shared computer.
pub async fn may_join(store: &Store, person: &Person, current: &User) -> Result<bool> {
    let identity = &person.identity;
    if let Admission::Course(_, role) = person.admission
        && (role != Role::Student) != current.is_staff()
    {
        // An instructor who tries the LMS's view for students must not lose their role.
        return Ok(false);
    }
    if store
        .issuers_of(current.id)
        .await?
        .contains(&identity.issuer)
    {
        return Ok(false);
    }
    if store.owner_of(identity).await?.is_some() {
        return store.has_unused_account(identity).await;
    }
    Ok(RosterIndex::load(store).await?.find(person).len() != 1)
}

/// Applies what the LMS says about the person's place in its course. Returns whether their role
/// has changed.
pub async fn follow_course(store: &Store, person: &Person, user: &User) -> Result<bool> {
    let Admission::Course(platform, role) = person.admission else {
        return Ok(false);
    };
    let is_new = store.add_member(platform, &person.identity).await?;
    let profile = Profile {
        role,
        // An instructor may mark a member as a leaver, to keep an auditor out of the statistics.
        has_left: (user.has_left && !is_new) || person.is_test_student,
        ..Profile::of(user)
    };
    store.set_profile(None, user, &profile).await?;
    Ok(role != user.role)
}
