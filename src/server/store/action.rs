//! What staff can do to a course, as the log keeps it and tells it.
//!
//! These types are stored as JSON, so a variant or a field is never renamed or removed.

use std::fmt;

use jiff::{SignedDuration, Timestamp};
use rjudge_base::counted;
use rjudge_course::grading::{Adjustment, ItemMark};
use serde::{Deserialize, Serialize};

use super::{Outage, SubmissionId};
use crate::common::moment::Moment;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Action {
    /// The database came from a release in which work from before `opens` counted.
    Upgraded,
    /// The database came from a release that matched extensions by a rule of its own.
    Rematched,
    Published {
        effects: Vec<Effect>,
    },
    Rejudged {
        problem: String,
        /// This is `None` if all submissions to the problem were judged again.
        submission: Option<SubmissionId>,
        #[serde(default, flatten)]
        amends: Amends,
    },
    /// The toolchain works again, so the work that it failed on is judged again.
    Retried,
    CountedDraft {
        student: String,
        assignment: String,
        problem: String,
        saved: Moment,
    },
    /// A setting of an LMS or of signing in.
    Configured {
        subject: String,
        differences: Vec<Difference>,
    },
    Adjusted {
        student: String,
        assignment: String,
        problem: String,
        /// This is `None` if the adjustment was removed.
        adjustment: Option<Adjustment>,
    },
    Allowed {
        student: String,
        /// How many students besides `student` were given the same.
        #[serde(default)]
        others: usize,
        assignment: String,
        extension: Option<Timestamp>,
        #[serde(default)]
        extension_length: Option<String>,
        extra_time: SignedDuration,
        #[serde(default)]
        extra_attempts: u32,
        reason: String,
    },
    Marked {
        student: String,
        assignment: String,
        problem: String,
        items: Vec<ItemMark>,
    },
    /// `days` is all that each of the students has now spent on the assignment.
    SetSlipDays {
        students: Vec<String>,
        assignment: String,
        days: u32,
    },
    Commented {
        student: String,
        submission: SubmissionId,
    },
    RemovedComment {
        submission: SubmissionId,
        text: String,
    },
    Announced {
        text: String,
    },
    RemovedAnnouncement {
        text: String,
    },
    Enrolled {
        file: String,
        added: usize,
        changed: usize,
        left: usize,
    },
    EditedAccount {
        account: String,
        differences: Vec<Difference>,
    },
    SetAccess {
        account: String,
        is_disabled: bool,
    },
    MadePasswordLink {
        account: String,
    },
    Invited {
        role: String,
        uses: u32,
    },
    DeletedAccount {
        account: String,
    },
}

/// What a rejudge does to make up for a faulty version of a problem.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Amends {
    /// Whether the attempts that were made on other versions are given back.
    pub returns_attempts: bool,
    /// Whether a submission keeps its result if the new one is worse.
    pub keeps_better: bool,
}

/// One effect of changing what is published.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Effect {
    AddsAssignment {
        id: String,
        title: String,
    },
    ChangesAssignment {
        id: String,
        title: String,
        differences: Vec<Difference>,
    },
    RetiresAssignment {
        id: String,
        title: String,
    },
    RestoresAssignment {
        id: String,
        title: String,
    },
    WithdrawsAssignment {
        id: String,
        title: String,
    },
    AddsProblem {
        id: String,
    },
    ReplacesProblem {
        id: String,
    },
    WithdrawsProblem {
        id: String,
    },
    /// Students can read a problem that they could not read before.
    Opens {
        problem: String,
        is_new: bool,
    },
    Closes {
        problem: String,
    },
    /// Students get results that were withheld.
    Releases {
        problem: String,
    },
    ShowsMarks {
        title: String,
        are_shown: bool,
    },
    MakesUpForOutage {
        title: String,
        outage: Outage,
    },
}

/// One setting that has changed. An empty text means that it is not set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Difference {
    pub setting: String,
    pub before: String,
    pub after: String,
    /// The new value, if it is a time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<Moment>,
}

pub struct Setting {
    pub name: String,
    pub text: String,
    /// The value, if it is a time.
    pub time: Option<Moment>,
}

impl<S: Into<String>> From<(S, String)> for Setting {
    fn from((name, text): (S, String)) -> Self {
        Self {
            name: name.into(),
            text,
            time: None,
        }
    }
}

impl Difference {
    /// Compares two lists of named settings. One that is missing from a list is not set there.
    pub fn between<S: Into<Setting>>(before: Vec<S>, after: Vec<S>) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        let mut positions = std::collections::HashMap::new();
        let old = before.into_iter().map(|it| (it.into(), false));
        let new = after.into_iter().map(|it| (it.into(), true));
        for (
            Setting {
                name: setting,
                text: value,
                time,
            },
            is_new,
        ) in old.chain(new)
        {
            let position = *positions.entry(setting.clone()).or_insert(all.len());
            if position == all.len() {
                all.push(Self {
                    setting,
                    before: String::new(),
                    after: String::new(),
                    time: None,
                });
            }
            if is_new {
                all[position].after = value;
                all[position].time = time;
            } else {
                all[position].before = value;
            }
        }
        all.retain(|it| it.before != it.after);
        all
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] =
            [&self.before, &self.after].map(|text| if text.is_empty() { "none" } else { text });
        write!(f, "{}: {before} → {after}", self.setting)
    }
}

impl Effect {
    /// Whether students learn something by it that cannot be taken back.
    pub fn exposes(&self) -> bool {
        matches!(self, Self::Opens { .. } | Self::Releases { .. })
    }

    /// A time that belongs to it, with the words that lead up to that. A page shows it in the
    /// reader's zone.
    pub fn time(&self) -> Option<(&'static str, Moment)> {
        match self {
            Self::MakesUpForOutage { outage, .. } => Some(("It went down at", outage.from)),
            _ => None,
        }
    }

    pub fn differences(&self) -> &[Difference] {
        match self {
            Self::ChangesAssignment { differences, .. } => differences,
            _ => &[],
        }
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AddsAssignment { id, title } => {
                write!(f, "Adds the assignment “{title}” ({id}).")
            }
            Self::ChangesAssignment { id, title, .. } => {
                write!(f, "Replaces the assignment “{title}” ({id}).")
            }
            Self::RetiresAssignment { title, .. } => write!(
                f,
                "Retires “{title}”. It takes no more work. Its grades stay in the gradebook and in each student's total."
            ),
            Self::RestoresAssignment { title, .. } => {
                write!(f, "Brings “{title}” back. Its own dates apply again.")
            }
            Self::WithdrawsAssignment { id, title } => write!(
                f,
                "Withdraws “{title}”. Its grades leave the gradebook and each student's total. \
                 Submissions, adjustments and extensions are kept, and count again if it returns as {id}."
            ),
            Self::AddsProblem { id } => write!(f, "Adds the problem {id}."),
            Self::ReplacesProblem { id } => write!(
                f,
                "Replaces the problem {id}. Results stay as they are until it is rejudged."
            ),
            Self::WithdrawsProblem { id } => {
                write!(f, "Withdraws the problem {id}. Its submissions are kept.")
            }
            Self::Opens { problem, .. } => write!(f, "Opens {problem} to students at once."),
            Self::Closes { problem } => write!(f, "Closes {problem} to students."),
            Self::Releases { problem } => {
                write!(f, "Releases the withheld results on {problem} at once.")
            }
            Self::ShowsMarks {
                title,
                are_shown: true,
            } => write!(
                f,
                "Publishes the marks and comments of “{title}”. Later ones appear at once."
            ),
            Self::ShowsMarks {
                title,
                are_shown: false,
            } => write!(f, "Hides the marks and comments of “{title}”."),
            Self::MakesUpForOutage { title, outage } => write!(
                f,
                "The server was down for {:#}. Running clocks and the closing time of “{title}” get the lost time back.",
                SignedDuration::from_secs(outage.until.since(outage.from).as_secs() as i64)
            ),
        }
    }
}

impl Action {
    /// See [`Effect::time`].
    pub fn time(&self) -> Option<(&'static str, Moment)> {
        match self {
            Self::CountedDraft { saved, .. } => Some(("It was saved at", *saved)),
            Self::Allowed { extension, .. } => Some(("It runs until", (*extension)?.into())),
            _ => None,
        }
    }

    pub fn effects(&self) -> &[Effect] {
        match self {
            Self::Published { effects } => effects,
            _ => &[],
        }
    }
}

fn describe_adjustment(adjustment: &Adjustment) -> String {
    let set = adjustment.points.map(|points| format!("set to {points}"));
    let changed = adjustment
        .change
        .map(|change| format!("changed by {change}"));
    let parts: Vec<String> = set.into_iter().chain(changed).collect();
    format!("{} ({})", parts.join(" and "), adjustment.comment)
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Upgraded => f.write_str(
                "Upgraded the server. Work from before an assignment opens no longer counts.",
            ),
            Self::Rematched => f.write_str("Upgraded the server. Extensions in files now reach the same students as in `rjudge grade`."),
Self::Published { effects } => match &effects[..] {
                [] => f.write_str("Changed nothing."),
                [only] => only.fmt(f),
                [first, rest @ ..] => {
                    write!(f, "{first} And {}.", counted(rest.len(), "more change"))
                }
            },
            Self::Rejudged {
                problem,
                submission,
                amends,
            } => {
                match submission {
                    None => write!(f, "Rejudged {problem}.")?,
                    Some(id) => write!(f, "Rejudged submission {id}, to {problem}.")?,
                }
                if amends.returns_attempts {
                    f.write_str(" Gave back the attempts on older versions.")?;
                }
                if amends.keeps_better {
                    f.write_str(" Each submission keeps the better of its results.")?;
                }
                Ok(())
            }
            Self::Retried => {
                f.write_str("Judged again what had failed while the toolchain was broken.")
            }
            Self::CountedDraft {
                student,
                assignment,
                problem, .. } => write!(
                f,
                "Counted the draft of {student} for {problem} in {assignment}."
            ),
            Self::Configured {
                subject,
                differences,
            } => {
                let parts: Vec<String> = differences.iter().map(ToString::to_string).collect();
                write!(f, "Changed {subject}: {}.", parts.join("; "))
            }
            Self::Adjusted {
                student,
                assignment,
                problem,
                adjustment,
            } => match adjustment {
                Some(adjustment) => write!(
                    f,
                    "Adjusted the points of {student} for {problem} in {assignment}: {}.",
                    describe_adjustment(adjustment)
                ),
                None => write!(
                    f,
                    "Removed the adjustment of {student} for {problem} in {assignment}."
                ),
            },
            Self::Allowed {
                student,
                others,
                assignment,
                extension,
                extension_length,
                extra_time,
                extra_attempts,
                reason,
            } => {
                let who = match others {
                    0 => student.clone(),
                    _ => counted(others + 1, "student"),
                };
                let parts = [
                    extension.map(|_| "an extension".to_owned()),
                    extension_length
                        .as_ref()
                        .map(|length| format!("an extension of {length}")),
                    (!extra_time.is_zero()).then(|| format!("{extra_time:#} of extra time")),
                    (*extra_attempts > 0)
                        .then(|| counted(*extra_attempts as usize, "more attempt")),
                ];
                let parts: Vec<String> = parts.into_iter().flatten().collect();
                if parts.is_empty() {
                    return write!(f, "Took back the extension of {who} on {assignment}.");
                }
                write!(
                    f,
                    "Gave {who} {} on {assignment}. {reason}",
                    parts.join(" and ")
                )
            }
            Self::Marked { student, assignment, problem, items } => {
write!(f, "Marked the work of {student} on {problem} in {assignment}.")?;
items.iter().try_for_each(|mark| write!(f, " {}: {}.", mark.item, mark.points))
}
Self::SetSlipDays { students, assignment, days } => write!(
f,
"Set the slip days of {} on {assignment} to {days}.",
students.join(", ")
),
Self::Commented { student, submission } => {
                write!(f, "Commented on submission {submission}, by {student}.")
            }
            Self::RemovedComment { submission, text } => {
                write!(f, "Removed a comment on submission {submission}: {text}")
            }
            Self::Announced { text } => write!(f, "Announced: {text}"),
            Self::RemovedAnnouncement { text } => write!(f, "Removed the announcement: {text}"),
            Self::Enrolled {
                file,
                added,
                changed,
                left,
            } => write!(
                f,
                "Uploaded the roster {file}: {added} added, {changed} changed, {left} left."
            ),
            Self::EditedAccount {
                account,
                differences,
            } => {
                let parts: Vec<String> = differences.iter().map(ToString::to_string).collect();
                write!(f, "Changed the account {account}: {}.", parts.join("; "))
            }
            Self::SetAccess {
                account,
                is_disabled: true,
            } => write!(f, "Disabled the account {account}."),
            Self::SetAccess {
                account,
                is_disabled: false,
            } => write!(f, "Enabled the account {account}."),
            Self::MadePasswordLink { account } => write!(f, "Made a password link for {account}."),
            Self::Invited { role, uses } => {
                write!(
                    f,
                    "Made an invitation for {}.",
                    counted(*uses as usize, role)
                )
            }
            Self::DeletedAccount { account } => write!(f, "Deleted the account {account}."),
        }
    }
}
