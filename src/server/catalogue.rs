//! What is published at one moment, and who may see it.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::bundle::Unpacked;
use super::bundle_cache::BundleCache;
use super::error::{Error, Result, blocking};
use super::store::{Origin, Store, StoredAssignment, User};
use crate::base::{nearest, shorten};
use crate::course::LoadedAssignment;
use crate::grading::Assignment;
use crate::problem::ProblemError;
use crate::problem::catalogue::simplified;
use crate::problem::folder::natural_key;
use crate::submission::Source;

#[derive(Clone)]
pub struct LiveProblem {
    pub origin: Origin,
    pub unpacked: Arc<Unpacked>,
}

pub struct LiveAssignment {
    pub stored: StoredAssignment,
    /// This is `None` if the assignment no longer loads. Its problems then stay closed.
    pub assignment: Option<Assignment>,
}

#[derive(Default)]
pub struct Catalogue {
    pub problems: BTreeMap<String, LiveProblem>,
    pub assignments: Vec<LiveAssignment>,
    /// Whether a bundled problem is on offer when no assignment lists it.
    offers_bundled: bool,
}

/// Finds the id among `problems` that `name` means. The name may be an alias, or in any letter
/// case.
pub fn id_for<'a>(
    name: &str,
    problems: impl Iterator<Item = &'a Arc<Unpacked>>,
) -> Option<&'a str> {
    let wanted = simplified(name);
    let ranked = problems.filter_map(|it| {
        let id = it.problem.id();
        let aliases = &it.problem.about.aliases;
        let matches = [
            id == name,
            simplified(id) == wanted,
            aliases.iter().any(|alias| simplified(alias) == wanted),
        ];
        Some((matches.iter().position(|is_match| *is_match)?, id))
    });
    ranked.min().map(|(_, id)| id)
}

pub fn parse_assignment(
    stored: &StoredAssignment,
    problems: &BTreeMap<String, LiveProblem>,
) -> Result<Assignment, ProblemError> {
    LoadedAssignment::parse(
        Source::new(&format!("{}.toml", stored.id), &stored.text),
        |name| {
            let missing = || {
                ProblemError::plain(format!(
                    "there is no published problem `{name}`; add it, or correct it"
                ))
            };
            stored
                .problem_ids
                .get(name)
                .and_then(|id| problems.get(id))
                .ok_or_else(missing)?
                .unpacked
                .load_again()
        },
    )
    .map(|loaded| loaded.assignment)
}

impl LiveAssignment {
    pub fn lists(&self, problem: &str) -> bool {
        self.stored.problem_ids.values().any(|id| id == problem)
    }

    pub fn is_open(&self) -> bool {
        self.assignment.as_ref().is_some_and(|it| {
            it.schedule
                .opens
                .is_none_or(|opens| opens <= Timestamp::now())
        })
    }
}

impl Catalogue {
    pub async fn load(
        store: &Store,
        bundle_cache: &BundleCache,
        offers_bundled: bool,
    ) -> Result<Self> {
        let mut problems = BTreeMap::new();
        for (id, origin, version) in store.problems().await? {
            match bundle_cache.get(&version, store.bundle(&version)).await {
                Ok(unpacked) => drop(problems.insert(id, LiveProblem { origin, unpacked })),
                Err(Error::Invalid(_)) => {
                    tracing::error!(problem = id, "this release cannot read a stored problem")
                }
                Err(error) => return Err(error),
            }
        }
        let mut stored = store.assignments().await?;
        stored.sort_by_cached_key(|it| natural_key(&it.id));
        blocking(move || {
            let live = |stored: StoredAssignment| {
                let assignment = parse_assignment(&stored, &problems);
                let complain = |error: &_| {
                    tracing::error!(assignment = stored.id, %error, "cannot read an assignment");
                };
                LiveAssignment {
                    assignment: assignment.inspect_err(complain).ok(),
                    stored,
                }
            };
            Ok(Self {
                assignments: stored.into_iter().map(live).collect(),
                problems,
                offers_bundled,
            })
        })
        .await
    }

    pub fn is_assigned(&self, problem: &str) -> bool {
        self.assignments.iter().any(|it| it.lists(problem))
    }

    /// A problem that belongs to assignments is closed until one of them opens.
    pub fn is_open(&self, problem: &str) -> bool {
        if self.is_assigned(problem) {
            self.assignments
                .iter()
                .any(|it| it.lists(problem) && it.is_open())
        } else {
            self.problems
                .get(problem)
                .is_some_and(|it| self.offers_bundled || it.origin != Origin::Bundled)
        }
    }

    pub fn problems_for(&self, user: &User) -> impl Iterator<Item = &Arc<Unpacked>> {
        let is_instructor = user.is_instructor();
        let visible = self
            .problems
            .iter()
            .filter(move |(id, _)| self.is_open(id) || is_instructor && self.is_assigned(id));
        visible.map(|(_, live)| &live.unpacked)
    }

    /// A closed problem gives the same error as one that does not exist.
    pub fn find(&self, name: &str, user: &User) -> Result<Arc<Unpacked>> {
        let name = shorten(name, 200);
        let found =
            id_for(&name, self.problems_for(user)).map(|id| self.problems[id].unpacked.clone());
        found.ok_or_else(|| {
            let guess = nearest(&name, self.problems_for(user).map(|it| it.problem.id()));
            let cure = guess.map_or("see the list of problems".to_owned(), |id| {
                format!("did you mean `{id}`?")
            });
            Error::NotFound(format!("there is no open problem `{name}`; {cure}"))
        })
    }
}
