//! Finds the accounts that an instructor means by a name, by the same rule as `rjudge grade`.

use std::sync::Arc;

use rjudge_course::grading::{Directory, Fit};

use super::{Role, Store, UserFilter, UserId};
use crate::error::{Result, blocking};

/// A name that a student picked is left out, because anyone could pick a classmate's.
#[derive(Default)]
pub struct ClassList {
    revision: i64,
    directory: Directory,
    ids: Vec<UserId>,
}

impl ClassList {
    /// Returns the students that `name` fits best, of whom there is at least one.
    pub fn find(&self, name: &str) -> Option<(Fit, Vec<UserId>)> {
        let (fit, positions) = self.directory.find(name)?;
        Some((fit, positions.iter().map(|at| self.ids[*at]).collect()))
    }

    pub fn fits(&self, name: &str, student: UserId) -> bool {
        self.find(name)
            .is_some_and(|(_, ids)| ids.contains(&student))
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
            let mut list = ClassList {
                revision,
                ..ClassList::default()
            };
            for user in students.iter().filter(|user| !user.is_name_chosen) {
                let former_names = user.former_names.0.iter().map(String::as_str);
                list.directory.add(&user.student(), former_names);
                list.ids.push(user.id);
            }
            Ok(Arc::new(list))
        })
        .await?;
        *self.class_list.lock() = Some(list.clone());
        Ok(list)
    }
}
