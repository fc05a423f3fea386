//! What a change means for single students, as a preview shows it and the log keeps it.
//!
//! These types are stored as JSON, so a variant or a field is never renamed or removed.

use std::fmt;

use rjudge_base::counted;
use rjudge_course::grading::{Points, shown};
use serde::{Deserialize, Serialize};

use crate::common::moment::Moment;

/// One way in which a change affects some students on one assignment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Consequence {
    pub kind: ConsequenceKind,
    /// The assignment's title.
    pub assignment: String,
    /// How many students it affects.
    pub students: usize,
    /// A large class is cut short here.
    pub cases: Vec<Case>,
}

/// The kinds that do harm come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ConsequenceKind {
    LowersGrades,
    CancelsClocks,
    StopsWork,
    EndsSooner,
    TakesAttempts,
    HidesResults,
    HidesMarks,
    /// Their totals are no longer numbers, until someone marks the new items.
    Unmarks,
    ShowsMarks,
    ShowsResults,
    /// The results are released, but these students can still work.
    KeepsResults,
    MayMoveGrades,
    RaisesGrades,
    ResumesWork,
    EndsLater,
    GivesAttempts,
    MovesDueTime,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub student: String,
    /// This is `None` for what holds for the whole assignment.
    pub problem: Option<String>,
    /// The value before and after, for the kinds that have one.
    pub values: Option<[Quantity; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Quantity {
    /// `None` means ungraded.
    Points(Option<Points>),
    /// `None` means that there is no limit.
    AttemptsLeft(Option<u32>),
    Time(Option<Moment>),
}

impl Consequence {
    /// A consequence lists this many cases. Its count covers all of them.
    pub const MAX_CASES: usize = 300;

    pub fn is_cut_short(&self) -> bool {
        self.cases.len() == Self::MAX_CASES
    }
}

impl ConsequenceKind {
    pub fn is_harmful(self) -> bool {
        self <= Self::ShowsResults
    }

    /// The log lists the grades that really moved, so it does not keep these.
    pub fn is_forecast(self) -> bool {
        matches!(
            self,
            Self::LowersGrades | Self::RaisesGrades | Self::MayMoveGrades
        )
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Points(points) => f.write_str(&shown(points)),
            Self::AttemptsLeft(Some(left)) => write!(f, "{left} left"),
            Self::AttemptsLeft(None) => f.write_str("no limit"),
            Self::Time(Some(time)) => f.write_str(&time.in_utc()),
            Self::Time(None) => f.write_str("none"),
        }
    }
}

impl fmt::Display for Consequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use ConsequenceKind::*;
        let who = counted(self.students, "student");
        let what = match self.kind {
            LowersGrades => format!("Lowers the grades of {who}"),
            CancelsClocks => format!("Cancels the clocks of {who}, who must start again"),
            StopsWork => format!("Stops {who} from handing in"),
            EndsSooner => format!("Shortens the time of {who}"),
            TakesAttempts => format!("Leaves {who} fewer attempts"),
            HidesResults => format!("Hides the results of {who} again"),
            HidesMarks => format!("Hides the marks and comments of {who} again"),
            Unmarks => format!("Leaves {who} unmarked"),
            ShowsMarks => format!("Shows {who} their marks and comments"),
            ShowsResults => format!("Shows {who} their withheld results"),
            KeepsResults => format!("Keeps the results from {who} until they can no longer work"),
            MayMoveGrades => format!("May move the grades of {who}"),
            RaisesGrades => format!("Raises the grades of {who}"),
            ResumesWork => format!("Lets {who} hand in again"),
            EndsLater => format!("Gives {who} more time"),
            GivesAttempts => format!("Gives {who} more attempts"),
            MovesDueTime => format!("Moves the due time of {who}"),
        };
        write!(f, "{what}, in “{}”.", self.assignment)
    }
}
