//! What is published at one moment. [`super::term`] decides who may see it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rjudge_course::LoadedAssignment;
use rjudge_course::grading::{Assignment, Conditions, Extension, Feedback, Schedule, Task, loose};
use rjudge_problem::ProblemError;
use rjudge_problem::catalogue::simplified;
use rjudge_problem::folder::natural_key;
use rjudge_problem::submission::Source;

use super::bundle::Unpacked;
use super::bundle_cache::BundleCache;
use crate::common::moment::Moment;
use crate::error::{Error, Result, blocking};
use crate::store::{AssignmentId, Attempt, Origin, Store, StoredAssignment};

#[derive(Clone)]
pub struct LiveProblem {
    pub origin: Origin,
    pub unpacked: Arc<Unpacked>,
}

pub type Problems = BTreeMap<String, LiveProblem>;

pub struct LiveAssignment {
    pub stored: StoredAssignment,
    /// This is `None` if the assignment no longer loads. Its problems then stay closed.
    pub assignment: Option<Assignment>,
    /// The file's extensions, by the names that [`super::store::User::trusted_names`] gives.
    extensions: HashMap<String, Vec<Extension>>,
}

#[derive(Clone, Default)]
pub struct Catalogue {
    pub problems: Problems,
    /// They are sorted by id.
    pub assignments: Vec<Arc<LiveAssignment>>,
    /// Which problems an instructor has opened or closed, also if they are not published now.
    pub practice_choices: BTreeMap<String, bool>,
    /// From the first assignment on, an instructor's problems are closed by default.
    pub has_had_assignment: bool,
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
    problems: &Problems,
) -> Result<Assignment, ProblemError> {
    let load_problem = |name: &str| {
        let live = stored.problem_ids.get(name).and_then(|id| problems.get(id));
        match live {
            Some(live) => live.unpacked.load_again(),
            None => Err(ProblemError::plain(format!(
                "there is no published problem `{name}`; add it, or correct it"
            ))),
        }
    };
    let source = Source::new(&format!("{}.toml", stored.id), &stored.text);
    Ok(LoadedAssignment::parse(source, load_problem)?.assignment)
}

impl LiveAssignment {
    pub fn new(stored: StoredAssignment, assignment: Option<Assignment>) -> Self {
        let mut extensions = HashMap::<String, Vec<Extension>>::new();
        for extension in assignment.iter().flat_map(|it| &it.schedule.extensions) {
            let name = loose(&extension.student);
            extensions.entry(name).or_default().push(extension.clone());
        }
        Self {
            stored,
            assignment,
            extensions,
        }
    }

    /// Treats problems as an assignment with no id and no dates, each worth its own points.
    pub fn unscheduled<'a>(title: &str, problems: impl Iterator<Item = &'a Arc<Unpacked>>) -> Self {
        let task = |it: &Arc<Unpacked>| Task {
            problem: it.problem.clone(),
            points: it.problem.max_score().into(),
            rubric: Vec::new(),
        };
        let assignment = Assignment {
            title: title.to_owned(),
            tasks: problems.map(task).collect(),
            schedule: Schedule::default(),
            conditions: Conditions::default(),
        };
        let stored = StoredAssignment::new(AssignmentId::default(), Origin::Bundled, String::new());
        Self::new(stored, Some(assignment))
    }

    pub fn title(&self) -> &str {
        self.assignment
            .as_ref()
            .map_or(&self.stored.id, |it| &it.title)
    }

    pub fn lists(&self, problem: &str) -> bool {
        self.stored.lists(problem)
    }

    pub fn problem_ids(&self) -> Vec<&str> {
        let tasks = self.assignment.iter().flat_map(|it| &it.tasks);
        tasks.map(|task| task.problem.id()).collect()
    }

    pub fn has_extensions(&self) -> bool {
        !self.extensions.is_empty()
    }

    /// Returns the file's extensions that may be for someone with these trusted names. Another
    /// student may fit one of them better.
    pub fn extensions_for<'a>(
        &'a self,
        names: &'a [String],
    ) -> impl Iterator<Item = &'a Extension> {
        names
            .iter()
            .filter_map(|name| self.extensions.get(name))
            .flatten()
    }

    /// Time stands still for an assignment whose file is broken, as the edit may have been meant to
    /// put off its opening or its release.
    fn has_reached(&self, time: jiff::Timestamp, now: Moment) -> bool {
        Moment::from(time) <= self.stored.held_since.map_or(now, |since| since.min(now))
    }

    pub fn has_opened(&self, now: Moment) -> bool {
        self.assignment.as_ref().is_some_and(|it| {
            it.schedule
                .opens
                .is_none_or(|opens| self.has_reached(opens, now))
        })
    }

    pub fn has_closed(&self, now: Moment) -> bool {
        let closes = self.assignment.as_ref().and_then(|it| it.schedule.closes);
        closes.is_some_and(|closes| Moment::from(closes) < now)
    }

    pub fn is_unscheduled(&self) -> bool {
        self.stored.id.is_empty()
    }

    /// The results of work from this time on are withheld, for as long as any are.
    pub fn withholds_from(&self) -> Moment {
        let opens = self.assignment.as_ref().and_then(|it| it.schedule.opens);
        let opens = opens.unwrap_or(jiff::Timestamp::UNIX_EPOCH).into();
        self.stored
            .withheld_since
            .map_or(opens, |since| since.min(opens))
    }

    /// Whether it withholds results at any time.
    pub fn may_withhold(&self) -> bool {
        self.assignment
            .as_ref()
            .is_none_or(|it| it.conditions.feedback == Feedback::Examples)
    }

    /// Whether results are kept from the class. One that cannot be read may be an exam, so it
    /// withholds them too.
    pub fn withholds(&self, now: Moment) -> bool {
        self.assignment.as_ref().is_none_or(|it| {
            let is_released = it
                .conditions
                .release
                .is_some_and(|at| self.has_reached(at, now));
            it.conditions.feedback == Feedback::Examples && !is_released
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
        for stored in store.problems().await? {
            let version = &stored.version;
            match bundle_cache.get(version, store.bundle(version)).await {
                Ok(unpacked) => {
                    let live = LiveProblem {
                        origin: stored.origin,
                        unpacked,
                    };
                    problems.insert(stored.id, live);
                }
                Err(Error::Invalid(_)) => {
                    tracing::error!(
                        problem = stored.id,
                        "this release cannot read a stored problem"
                    )
                }
                Err(error) => return Err(error),
            }
        }
        let practice_choices = store.practice_choices().await?;
        let has_had_assignment = store.has_had_assignment().await?;
        let stored = store.assignments().await?;
        blocking(move || {
            let mut catalogue = Self {
                problems,
                assignments: Vec::new(),
                practice_choices,
                has_had_assignment,
                offers_bundled,
            };
            for stored in stored {
                let assignment = parse_assignment(&stored, &catalogue.problems);
                let complain = |error: &_| {
                    tracing::error!(assignment = %stored.id, %error, "cannot read an assignment");
                };
                let assignment = assignment.inspect_err(complain).ok();
                catalogue.put(LiveAssignment::new(stored, assignment));
            }
            Ok(catalogue)
        })
        .await
    }

    /// Adds an assignment, or replaces the one with its id.
    pub fn put(&mut self, live: LiveAssignment) {
        self.assignments.retain(|it| it.stored.id != live.stored.id);
        self.assignments.push(Arc::new(live));
        self.assignments
            .sort_by_cached_key(|it| natural_key(&it.stored.id));
    }

    pub fn assignment(&self, id: &str) -> Option<&Arc<LiveAssignment>> {
        self.assignments.iter().find(|it| *it.stored.id == *id)
    }

    /// Finds an assignment that an instructor names.
    pub fn find(&self, id: &str) -> Result<&LiveAssignment> {
        let found = self.assignment(id).map(|live| &**live);
        found.ok_or(Error::NotFound(
            "there is no such assignment; see the list under Manage".into(),
        ))
    }

    /// Finds a problem that an instructor names.
    pub fn published(&self, problem: &str) -> Result<&LiveProblem> {
        let found = self.problems.get(problem);
        found.ok_or(Error::NotFound(
            "this problem is not published; add it again first".into(),
        ))
    }

    /// A problem that is no longer published is known by its id.
    pub fn title_of<'a>(&'a self, problem: &'a str, language: &str) -> &'a str {
        let live = self.problems.get(problem);
        live.map_or(problem, |live| {
            live.unpacked.problem.about.title.in_language(language)
        })
    }

    pub fn listing<'a>(&'a self, problem: &'a str) -> impl Iterator<Item = &'a LiveAssignment> {
        let all = self.assignments.iter().map(|it| &**it);
        all.filter(move |it| it.lists(problem))
    }

    pub fn is_assigned(&self, problem: &str) -> bool {
        self.listing(problem).next().is_some()
    }

    /// Whether a submission's result comes from another version of its problem than the published one.
    pub fn has_outdated(&self, attempt: &Attempt) -> bool {
        let current = self.problems.get(&attempt.problem_id);
        let both = current.zip(attempt.version.as_ref());
        both.is_some_and(|(current, used)| current.unpacked.version != *used)
    }

    /// Whether a problem is in no assignment, and open to everyone.
    pub fn is_for_practice(&self, problem: &str) -> bool {
        let is_open = |it: &LiveProblem| {
            let by_default = it.origin == Origin::Bundled || !self.has_had_assignment;
            let chosen = self.practice_choices.get(problem).copied();
            chosen
                .or(it.unpacked.problem.is_practice)
                .unwrap_or(by_default)
        };
        !self.is_assigned(problem)
            && self.is_in_use(problem)
            && self.problems.get(problem).is_some_and(is_open)
    }

    /// Whether instructors see a problem. That leaves out only the bundled ones that are not in use.
    pub fn is_in_use(&self, problem: &str) -> bool {
        let is_offered = |it: &LiveProblem| self.offers_bundled || it.origin != Origin::Bundled;
        self.is_assigned(problem) || self.problems.get(problem).is_some_and(is_offered)
    }
}
