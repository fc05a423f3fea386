//! Matches the rows of a roster with the accounts that exist, and merges them.

use rjudge_course::enrolment::pair_accounts;

use rjudge_course::gradebook::csv;
use rjudge_course::grading::{Student, StudentId};
use rjudge_course::roster::Roster;

use super::common::secret::Secret;
use super::error::{Error, Result, blocking};
use super::store::{Enrolment, Role, Store, User, UserFilter};

pub struct Merge {
    /// There is one for each row of the roster, in its order.
    pub rows: Vec<Enrolment>,
    /// The students who came from a roster, and are not on this one.
    pub missing: Vec<User>,
}

/// A row adds to what is known of a student, and an empty or missing cell takes nothing away.
fn merge(rows: Vec<Student>, accounts: Vec<User>) -> Merge {
    let known: Vec<Student> = accounts.iter().map(User::student).collect();
    let pairs = pair_accounts(&rows, &known);
    let mut accounts: Vec<Option<User>> = accounts.into_iter().map(Some).collect();
    let enrolment = |(row, position): (Student, Option<usize>)| match position {
        Some(position) => Enrolment {
            account: accounts[position].take(),
            student: Student {
                id: StudentId::clone(&known[position].id),
                ..row.or(known[position].clone())
            },
        },
        None => Enrolment {
            account: None,
            student: row,
        },
    };
    let rows = rows.into_iter().zip(pairs).map(enrolment).collect();
    let is_missing =
        |user: &User| user.role == Role::Student && user.is_on_a_roster() && !user.has_left;
    Merge {
        rows,
        missing: accounts.into_iter().flatten().filter(is_missing).collect(),
    }
}

/// Refuses a roster with a row that no account could be made from.
pub fn check_names(roster: &Roster) -> Result<()> {
    for row in &roster.rows {
        let enrolment = Enrolment {
            account: None,
            student: row.student.clone(),
        };
        let invalid = |error| Error::Invalid(format!("{}:{}: {error}", roster.name, row.line));
        enrolment.name().map_err(invalid)?;
    }
    Ok(())
}

pub async fn merged(store: &Store, roster: &Roster) -> Result<Merge> {
    let rows = roster.rows.iter().map(|row| row.student.clone()).collect();
    let accounts = store.users(&UserFilter::default(), None).await?;
    blocking(move || Ok(merge(rows, accounts))).await
}

/// A roster that has been stored.
pub struct Enrolled {
    merge: Merge,
    /// For each row, the secret with which its student chooses a password, unless they have one.
    links: Vec<Option<Secret>>,
}

/// Stores a roster. With `marks_leavers`, students who are no longer on it are marked as having left.
pub async fn enrol(
    store: &Store,
    author: Option<&User>,
    roster: &Roster,
    marks_leavers: bool,
) -> Result<Enrolled> {
    check_names(roster)?;
    let merge = merged(store, roster).await?;
    let leavers = merge.missing.iter().filter(|_| marks_leavers);
    let leavers: Vec<_> = leavers.map(|user| user.id).collect();
    let links = store
        .enrol(author, &roster.name, &merge.rows, &leavers)
        .await?;
    Ok(Enrolled { merge, links })
}

impl Enrolled {
    /// Each student, with the link at `site` with which they choose a password.
    pub fn students(&self, site: &str) -> impl Iterator<Item = (&Student, Option<String>)> {
        let address = move |link: &Secret| format!("{site}/reset/{}", link.expose());
        let rows = self.merge.rows.iter().zip(&self.links);
        rows.map(move |(row, link)| (&row.student, link.as_ref().map(address)))
    }

    /// A CSV file for a mail merge.
    pub fn links_file(&self, site: &str) -> String {
        let rows = self.students(site).map(|(student, link)| {
            vec![
                student.id.0.clone(),
                student.name.clone().unwrap_or_default(),
                student.email.clone().unwrap_or_default(),
                link.unwrap_or_else(|| "has an account".into()),
            ]
        });
        csv(&["student", "name", "email", "link"], rows)
    }
}
