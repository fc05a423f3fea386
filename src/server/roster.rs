//! Matches the rows of a roster with the accounts that exist, and merges them.

use std::collections::HashMap;

use rjudge_course::gradebook::csv;
use rjudge_course::grading::{Student, StudentId, folded, sorted_words, unpadded};
use rjudge_course::roster::Roster;

use super::common::secret::Secret;
use super::error::{Error, Result, blocking};
use super::store::{Enrolment, Role, Store, User, UserFilter};

/// Something that a row and an account may have in common.
type Way = fn(&Student) -> Vec<String>;

/// The surest way comes first. Moodle's number is not among them, as it holds for one assignment only.
const WAYS: [Way; 4] = [
    |student| vec![folded(&student.id.0)],
    |student| Vec::from_iter(student.canvas_id.clone()),
    handles,
    |student| Vec::from_iter(student.name.as_deref().map(name_in_any_order)),
];
const BY_NAME: usize = WAYS.len() - 1;

pub struct Merge {
    /// There is one for each row of the roster, in its order.
    pub rows: Vec<Enrolment>,
    /// The students who came from a roster, and are not on this one.
    pub missing: Vec<User>,
}

fn handles(student: &Student) -> Vec<String> {
    let own_id = Some(&student.id.0).filter(|id| Some(*id) != student.name.as_ref());
    let others = [&student.login, &student.email, &student.sis_id]
        .into_iter()
        .flatten();
    others
        .chain(own_id)
        .map(|handle| unpadded(handle))
        .collect()
}

fn name_in_any_order(name: &str) -> String {
    sorted_words(&folded(name))
}

fn are_strangers(row: &Student, known: &Student) -> bool {
    let differ = |one: &Option<String>, other: &Option<String>| {
        let both = one.as_ref().zip(other.as_ref());
        both.is_some_and(|(one, other)| unpadded(one) != unpadded(other))
    };
    differ(&row.sis_id, &known.sis_id) || differ(&row.canvas_id, &known.canvas_id)
}

/// Returns the position of each row's account. A pair is made only where neither side has another
/// match of the same kind.
fn pair(rows: &[Student], known: &[Student]) -> Vec<Option<usize>> {
    let mut pairs = vec![None; rows.len()];
    let mut is_taken = vec![false; known.len()];
    for (rank, way) in WAYS.into_iter().enumerate() {
        let mut by_key = HashMap::<String, Vec<usize>>::new();
        for (position, student) in known.iter().enumerate().filter(|(at, _)| !is_taken[*at]) {
            for key in way(student) {
                by_key.entry(key).or_default().push(position);
            }
        }
        let mut claims = HashMap::<usize, Vec<usize>>::new();
        for (position, row) in rows
            .iter()
            .enumerate()
            .filter(|(at, _)| pairs[*at].is_none())
        {
            // Two students who both have an id or an address are not one for having the same name.
            let fits = |account: &&usize| match rank {
                0 => true,
                BY_NAME => handles(row).is_empty() || handles(&known[**account]).is_empty(),
                _ => !are_strangers(row, &known[**account]),
            };
            let keys = way(row);
            let mut found = keys
                .iter()
                .filter_map(|key| by_key.get(key))
                .flatten()
                .filter(fits);
            if let Some(account) = found
                .next()
                .filter(|first| found.all(|other| other == *first))
            {
                claims.entry(*account).or_default().push(position);
            }
        }
        for (account, claimants) in claims {
            if let [row] = claimants[..] {
                pairs[row] = Some(account);
                is_taken[account] = true;
            }
        }
    }
    pairs
}

/// A row adds to what is known of a student, and an empty or missing cell takes nothing away.
fn merge(rows: Vec<Student>, accounts: Vec<User>) -> Merge {
    let known: Vec<Student> = accounts.iter().map(User::student).collect();
    let pairs = pair(&rows, &known);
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

#[cfg(test)]
mod tests {
    use super::*;

    fn student(id: &str, name: &str, email: &str) -> Student {
        let cell = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
        Student {
            name: cell(name),
            email: cell(email),
            ..Student::new(id)
        }
    }

    #[test]
    fn a_row_finds_its_account_by_id_or_email_and_by_name_only_without_either() {
        let known = [
            student("007", "Student One", "one@example.edu"),
            student("s2", "Student Two", "two@example.edu"),
            student("s3", "Student Three", ""),
            student("s4", "Student Four", ""),
        ];
        let rows = [
            student("7", "", ""),
            student("Two@example.edu", "Another Name", "Two@example.edu"),
            student("Three, Student", "Three, Student", ""),
            student("s5", "Student Four", ""),
        ];
        assert_eq!(pair(&rows, &known), [Some(0), Some(1), Some(2), None]);
    }

    #[test]
    fn an_address_that_two_students_share_matches_neither() {
        let known = [
            student("s1", "", "none@example.edu"),
            student("s2", "", "none@example.edu"),
        ];
        assert_eq!(
            pair(&[student("s3", "", "none@example.edu")], &known),
            [None]
        );
    }
}
