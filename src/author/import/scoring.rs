//! Converts a package's test groups and their scores to a problem's groups.

use rjudge_base::Mistake;
use rjudge_problem::Scoring;

use super::Import;
use super::data::{SAMPLE, SECRET, is_within};
use super::package::split;
use super::settings::Settings;

const DEFAULT_POINTS: f64 = 100.0;
const EXAMPLES: &str = "examples";

pub struct Group {
    /// The group has the cases under this folder, except those that belong to a group in a
    /// subfolder.
    folder: String,
    points: f64,
    scoring: Scoring,
    /// The score of a test with full credit, where only the group's score has an upper end.
    test_points: Option<f64>,
    requires: Vec<String>,
}

impl Group {
    pub fn name(&self) -> &str {
        name_of(&self.folder)
    }

    pub fn entry(&self) -> toml::Table {
        let mut entry = toml::Table::from_iter([
            ("name".into(), self.name().into()),
            ("points".into(), self.points.into()),
        ]);
        entry.extend(
            toml::Value::try_from(self.scoring).map(|scoring| ("scoring".to_owned(), scoring)),
        );
        if let Some(points) = self.test_points {
            entry.insert("test-points".into(), points.into());
        }
        if !self.requires.is_empty() {
            entry.insert("requires".into(), self.requires.clone().into());
        }
        entry
    }
}

/// Returns the group's name. It is never `examples`, because that name is reserved.
fn name_of(folder: &str) -> &str {
    let short = folder
        .strip_prefix("data/secret/")
        .filter(|name| ![EXAMPLES, "sample", "secret"].contains(name));
    short.unwrap_or(folder.trim_start_matches("data/"))
}

pub fn group_of<'a>(groups: &'a [Group], case: &str) -> Option<&'a Group> {
    groups
        .iter()
        .filter(|group| is_within(split(case).0, &group.folder))
        .max_by_key(|group| group.folder.len())
}

/// How a folder of a legacy package combines what is in it.
struct Grading {
    combine: String,
    stops_at_a_failure: bool,
    ignores_sample: bool,
}

impl<'a> Import<'a> {
    /// Returns the groups. A pass-fail problem has none.
    pub(super) fn groups(&mut self) -> Result<Vec<Group>, Mistake> {
        let mut groups = Vec::new();
        if self.is_scored && self.is_legacy {
            self.legacy_groups("data", Vec::new(), &mut groups)?;
        } else if self.is_scored {
            groups = self.current_groups()?;
        }
        let total: f64 = groups.iter().map(|group| group.points).sum();
        if let Some(most) = self
            .highest_score("data")
            .filter(|most| total > *most + 1e-6)
        {
            self.warnings.push(format!(
                "the groups are worth {total} points together, but the package's `range` ends at {most}; \
                 set their `points` by hand"
            ));
        }
        if self
            .settings
            .words("grading.objective")
            .is_some_and(|objective| objective == ["min"])
        {
            self.warnings
                .push("the package wants the lowest score, but here the highest is best".into());
        }
        Ok(groups)
    }

    fn folders_with_cases(&self, folder: &str) -> Vec<&'a str> {
        self.package
            .children(folder)
            .into_iter()
            .filter(|it| self.data.cases_in(it).next().is_some())
            .collect()
    }

    fn current_groups(&mut self) -> Result<Vec<Group>, Mistake> {
        let whole = self.current_group(SECRET, DEFAULT_POINTS, Scoring::PerTest)?;
        let mut folders = self.folders_with_cases(SECRET);
        folders.retain(|folder| self.data.settings.contains_key(*folder));
        let mut groups: Vec<Group> = folders
            .iter()
            .map(|it| self.current_group(it, f64::INFINITY, Scoring::AllOrNothing))
            .collect::<Result<_, _>>()?;
        if groups.is_empty() || whole.scoring != Scoring::PerTest {
            if whole.scoring == Scoring::Lowest && !groups.is_empty() {
                self.warnings.push(format!(
                    "{SECRET} scores as its lowest group, but here as its lowest test"
                ));
            }
            groups = vec![Group {
                folder: SECRET.into(),
                requires: Vec::new(),
                ..whole
            }];
        } else if self
            .data
            .cases_in(SECRET)
            .any(|case| group_of(&groups, case).is_none())
        {
            groups.push(Group {
                folder: SECRET.into(),
                points: f64::INFINITY,
                requires: Vec::new(),
                ..whole
            });
        }
        let (stated, unbounded): (Vec<f64>, Vec<f64>) = groups
            .iter()
            .map(|it| it.points)
            .partition(|it| it.is_finite());
        let total = if whole.points.is_finite() {
            whole.points
        } else {
            DEFAULT_POINTS
        };
        let share = (total - stated.iter().sum::<f64>()).max(0.0) / unbounded.len() as f64;
        let names: Vec<String> = groups.iter().map(|group| group.name().to_owned()).collect();
        for (at, group) in groups.iter_mut().enumerate() {
            if !group.points.is_finite() {
                self.warnings.push(format!(
                    "{} has no `max_score`, so it is given {share} points",
                    group.folder
                ));
                group.points = share;
            }
            group.requires.extend(whole.requires.iter().cloned());
            for unknown in group
                .requires
                .extract_if(.., |name| name != EXAMPLES && !names[..at].contains(name))
            {
                self.warnings.push(format!(
                    "{} requires {unknown}, which is not an earlier group",
                    group.folder
                ));
            }
        }
        Ok(groups)
    }

    /// Reads a group in the current format. Drafts of that format had these keys under `scoring`.
    fn current_group(&self, folder: &str, points: f64, scoring: Scoring) -> Result<Group, Mistake> {
        let none = Settings::default();
        let settings = self.data.settings.get(folder).unwrap_or(&none);
        let words = |keys: [&str; 2]| {
            keys.iter()
                .find_map(|key| settings.words(key))
                .unwrap_or_default()
        };
        let scoring = match words(["score_aggregation", "scoring.aggregation"])
            .concat()
            .as_str()
        {
            "" => scoring,
            "pass-fail" => Scoring::AllOrNothing,
            "sum" => Scoring::PerTest,
            "min" => Scoring::Lowest,
            other => {
                return Err(format!(
                    "{}: unknown aggregation `{other}`; use pass-fail, sum or min",
                    settings.file
                )
                .into());
            }
        };
        let required = |name: &String| {
            if name == "sample" {
                EXAMPLES.into()
            } else {
                name_of(&format!("data/{name}")).into()
            }
        };
        Ok(Group {
            folder: folder.to_owned(),
            points: settings
                .number("max_score")?
                .or(settings.number("scoring.score")?)
                .unwrap_or(points),
            scoring,
            test_points: None,
            requires: words(["require_pass", "scoring.require_pass"])
                .iter()
                .map(required)
                .collect(),
        })
    }

    fn grading(&mut self, folder: &str) -> Grading {
        let flags = self.data.words(folder, &["grader_flags"]);
        let combine = flags
            .iter()
            .rfind(|flag| ["sum", "avg", "min", "max"].contains(&flag.as_str()));
        if self.data.words(folder, &["grading"]) == ["custom"] {
            self.warnings
                .push(format!("the custom grader of {folder} is not run"));
        }
        Grading {
            combine: combine.map_or("sum", String::as_str).to_owned(),
            stops_at_a_failure: self.data.words(folder, &["on_reject"]) != ["continue"],
            ignores_sample: folder == "data" && flags.iter().any(|flag| flag == "ignore_sample"),
        }
    }

    /// Adds a group for each folder whose score is a part of the total.
    fn legacy_groups(
        &mut self,
        folder: &str,
        mut requires: Vec<String>,
        groups: &mut Vec<Group>,
    ) -> Result<(), Mistake> {
        let grading = self.grading(folder);
        let inner = self.folders_with_cases(folder);
        let is_split = folder == "data" || (folder != SAMPLE && grading.combine == "sum");
        let count = self
            .data
            .cases_in(folder)
            .filter(|case| !is_split || split(case).0 == folder)
            .count();
        if count > 0 {
            let group = self.legacy_group(folder, count, &grading, requires.clone())?;
            if folder != SAMPLE || group.points > 0.0 {
                groups.push(group);
            }
        }
        if grading.combine != "sum"
            && !inner.is_empty()
            && !(folder == "data" && (grading.ignores_sample || inner.len() == 1))
        {
            self.warnings.push(format!(
                "{folder} takes the {} of its folders, which is not kept",
                grading.combine
            ));
        }
        for inner in inner
            .into_iter()
            .filter(|inner| is_split && !(grading.ignores_sample && *inner == SAMPLE))
        {
            let before = groups.len();
            self.legacy_groups(inner, requires.clone(), groups)?;
            // If a failed folder ends the judging, each later folder requires it.
            if grading.stops_at_a_failure && !self.is_always_accepted(inner) {
                requires.extend(groups[before..].iter().map(|group| group.name().to_owned()));
                if inner == SAMPLE && groups.len() == before {
                    requires.push(EXAMPLES.to_owned());
                }
            }
        }
        Ok(())
    }

    /// The upper end of a legacy folder's `range`, which bounds the score of the folder as a whole.
    fn highest_score(&self, folder: &str) -> Option<f64> {
        let range = self.data.words(folder, &["range"]);
        range.get(1)?.parse().ok().filter(|it: &f64| it.is_finite())
    }

    fn is_always_accepted(&self, folder: &str) -> bool {
        let flags = self.data.words(folder, &["grader_flags"]);
        flags
            .iter()
            .rfind(|flag| flag.ends_with("_error") || *flag == "always_accept")
            .is_some_and(|it| it == "always_accept")
    }

    fn legacy_group(
        &mut self,
        folder: &str,
        count: usize,
        grading: &Grading,
        requires: Vec<String>,
    ) -> Result<Group, Mistake> {
        let number = |key: &str| {
            self.data
                .inherited(folder, key)
                .map_or(Ok(None), |settings| settings.number(key))
        };
        let accepted = number("accept_score")?.unwrap_or(1.0);
        let rejected = number("reject_score")?.unwrap_or(0.0);
        let most = self.highest_score(folder);
        let (points, scoring) = match grading.combine.as_str() {
            "sum" => (accepted * count as f64, Scoring::PerTest),
            "min" if self.validator_scores => (accepted, Scoring::Lowest),
            "min" => (accepted, Scoring::AllOrNothing),
            _ => (accepted, Scoring::PerTest),
        };
        let differences = [
            (
                grading.combine == "max",
                "scores as its best test, but here as their average",
            ),
            (
                rejected != 0.0,
                "has a `reject_score`, but here a failed test earns nothing",
            ),
            (
                self.validator_scores && most.is_none(),
                "has no upper end to its `range`; set its `points` by hand",
            ),
            (
                scoring == Scoring::PerTest
                    && grading.stops_at_a_failure
                    && count > 1
                    && points > 0.0,
                "stops at its first failed test, but here the later ones still earn points",
            ),
        ];
        self.warnings.extend(
            differences
                .iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, how)| format!("{folder} {how}")),
        );
        let points = most.filter(|_| self.validator_scores).unwrap_or(points);
        let shares = if grading.combine == "sum" { count } else { 1 };
        Ok(Group {
            folder: folder.to_owned(),
            points,
            scoring,
            test_points: (self.validator_scores && points > 0.0).then(|| points / shares as f64),
            requires,
        })
    }
}
