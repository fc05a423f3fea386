//! Works out what a change to the catalogue means for students, so that it can be shown first.

use jiff::Timestamp;
use rjudge_course::grading::{Assignment, Feedback, RubricItem};

use super::edits::Edit;
use crate::common::moment::Moment;
use crate::published::catalogue::{Catalogue, LiveAssignment, LiveProblem};
use crate::store::{Difference, Effect, Setting};

/// Who can read a problem, from the fewest to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Closed,
    /// Those who have started their clock.
    AfterStarting,
    Open,
}

impl Catalogue {
    pub fn access(&self, problem: &str, now: Moment) -> Access {
        let by = |live: &LiveAssignment| match &live.assignment {
            _ if live.stored.is_retired() || !live.has_opened(now) => Access::Closed,
            Some(it) if it.conditions.duration.is_some() => Access::AfterStarting,
            _ => Access::Open,
        };
        if self.is_for_practice(problem) {
            Access::Open
        } else {
            self.listing(problem)
                .map(by)
                .max()
                .unwrap_or(Access::Closed)
        }
    }

    /// If a new problem is a copy of one that students cannot read, returns the id of that one.
    pub(super) fn closed_original_of(&self, new: &LiveProblem) -> Option<&str> {
        let now = Moment::now();
        let words = |live: &LiveProblem| {
            let about = &live.unpacked.problem.about;
            [&about.title, &about.statement].map(|text| text.in_language("").to_owned())
        };
        if self.problems.contains_key(new.id()) {
            return None;
        }
        let wanted = words(new);
        let alike = self
            .problems
            .values()
            .filter(|old| self.is_in_use(old.id()) && words(old) == wanted);
        let most_open = alike
            .map(|old| (self.access(old.id(), now), old.id()))
            .max()?;
        (most_open.0 != Access::Open).then_some(most_open.1)
    }

    fn withholds(&self, problem: &str, now: Moment) -> bool {
        self.listing(problem)
            .any(|live| live.withholds_from() <= now && live.withholds(now))
    }
}

/// Lists what an assignment sets, with a name and a text for each.
pub fn settings(assignment: &Assignment) -> Vec<Setting> {
    let schedule = &assignment.schedule;
    let conditions = &assignment.conditions;
    let late = &schedule.late;
    let time = |name: &str, time: Option<Timestamp>| {
        time.map(|time| Setting {
            name: name.to_owned(),
            text: schedule.show(time),
            time: Some(time.into()),
        })
    };
    let mut settings = vec![Setting::from(("title", assignment.title.clone()))];
    let times = [
        ("opens", schedule.opens),
        ("due", schedule.due),
        ("closes", schedule.closes),
        ("results released", conditions.release),
    ];
    settings.extend(times.into_iter().filter_map(|(name, at)| time(name, at)));
    let others = [
        (
            "grace period",
            (!late.grace.is_zero()).then(|| format!("{:#}", late.grace)),
        ),
        (
            "penalty for each late day",
            (late.per_day.0 > 0.0).then(|| late.per_day.to_string()),
        ),
        (
            "most late days",
            late.max_days.map(|days| days.0.to_string()),
        ),
        (
            "time for each student",
            conditions.duration.map(|time| format!("{time:#}")),
        ),
        (
            "attempts at each problem",
            conditions.attempts.map(|it| it.to_string()),
        ),
        (
            "feedback",
            (conditions.feedback == Feedback::Examples).then(|| "examples only".into()),
        ),
        (
            "slip days",
            (late.slip_days > 0).then(|| late.slip_days.to_string()),
        ),
        (
            "scoreboard",
            conditions.has_scoreboard.then(|| "shown".into()),
        ),
    ];
    settings.extend(
        others
            .into_iter()
            .filter_map(|(name, text)| Some((name, text?).into())),
    );
    for task in &assignment.tasks {
        let id = task.problem.id();
        settings.push((format!("points for {id}"), task.points.to_string()).into());
        let item =
            |it: &RubricItem| (format!("“{}” in {id}", it.item), it.points.to_string()).into();
        settings.extend(task.rubric.iter().map(item));
    }
    for extension in &schedule.extensions {
        let student = &extension.student;
        settings.extend(if extension.extra_time.is_zero() {
            time(&format!("extension for {student}"), extension.due)
        } else {
            Some(
                (
                    format!("extra time for {student}"),
                    format!("{:#}", extension.extra_time),
                )
                    .into(),
            )
        });
    }
    settings
}

fn effects_on_assignment(
    old: Option<&LiveAssignment>,
    new: Option<&LiveAssignment>,
) -> Vec<Effect> {
    let Some(named) = new.or(old) else {
        return Vec::new();
    };
    let id = named.stored.id.to_string();
    let title = old.unwrap_or(named).title().to_owned();
    let (old, new) = match (old, new) {
        (Some(old), Some(new)) => (old, new),
        (None, _) => return vec![Effect::AddsAssignment { id, title }],
        (_, None) => return vec![Effect::WithdrawsAssignment { id, title }],
    };
    let [before, after] = [old, new].map(|live| {
        let mut all = live.assignment.as_ref().map(settings).unwrap_or_default();
        all.push(("id", live.stored.id.to_string()).into());
        all
    });
    let differences = Difference::between(before, after);
    let mut effects = Vec::new();
    if !differences.is_empty() || old.stored.text != new.stored.text {
        effects.push(Effect::ChangesAssignment {
            id: id.clone(),
            title: title.clone(),
            differences,
        });
    }
    let outages = new.stored.outages.iter().skip(old.stored.outages.len());
    effects.extend(outages.map(|outage| Effect::MakesUpForOutage {
        title: title.clone(),
        outage: *outage,
    }));
    match (old.stored.is_retired(), new.stored.is_retired()) {
        (false, true) => effects.push(Effect::RetiresAssignment { id, title }),
        (true, false) => effects.push(Effect::RestoresAssignment { id, title }),
        _ => {}
    }
    effects
}

/// Lists what `edits`, which lead from `before` to `after`, change.
pub fn effects(before: &Catalogue, edits: &[Edit], after: &Catalogue) -> Vec<Effect> {
    let mut effects = Vec::new();
    for edit in edits {
        let old = edit.replaced_in(before);
        let new = edit
            .assignment()
            .and_then(|stored| after.assignment(&stored.id));
        effects.extend(effects_on_assignment(old, new.map(|it| &**it)));
    }
    for edit in edits {
        effects.extend(match edit {
            Edit::ShowMarks { id, are_shown } => {
                let live = before
                    .assignment(id)
                    .filter(|it| it.stored.shows_marks != *are_shown);
                live.map(|live| Effect::ShowsMarks {
                    title: live.title().to_owned(),
                    are_shown: *are_shown,
                })
            }
            Edit::RemoveProblem(id) => Some(Effect::WithdrawsProblem { id: id.clone() }),
            Edit::PutProblem(live) => {
                let id = live.id().to_owned();
                match before.problems.get(&id) {
                    None => Some(Effect::AddsProblem { id }),
                    Some(old) if old.unpacked.version == live.unpacked.version => None,
                    Some(_) => Some(Effect::ReplacesProblem { id }),
                }
            }
            _ => None,
        });
    }
    let now = Moment::now();
    for problem in after.problems.keys() {
        let [was, is] = [before, after].map(|catalogue| catalogue.access(problem, now));
        if is > was {
            effects.push(Effect::Opens {
                problem: problem.clone(),
                is_new: !before.is_in_use(problem),
            });
        } else if is == Access::Closed && was != is {
            effects.push(Effect::Closes {
                problem: problem.clone(),
            });
        }
        if before.withholds(problem, now) && !after.withholds(problem, now) {
            effects.push(Effect::Releases {
                problem: problem.clone(),
            });
        }
    }
    effects
}
