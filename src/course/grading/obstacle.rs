//! Why a zero may be the judge's doing, and not the student's.

use rjudge_engine::judge::Judgement;
use rjudge_problem::Verdict;
use rjudge_problem::submission::{Outline, Source};
use serde::{Deserialize, Serialize};

/// The compiler's codes for an import, a crate and a module's file that are not there.
const MISSING_CODE_ERRORS: [&str; 3] = ["E0432", "E0463", "E0583"];
/// These macros read what only Cargo or the student's own disk provides.
const OUTWARD_MACROS: [&str; 4] = ["include!", "include_str!", "include_bytes!", "env!"];

/// A way in which the judge differs from the student's own machine, and that may have failed a
/// solution that works there. The variants are stored by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Obstacle {
    #[error("the judge refused to compile it, as it does past a limit")]
    Refused,
    #[error("it imports a crate or a file that the judge does not have")]
    MissingCode,
    #[error("it includes a file or a variable that the judge may not have")]
    Included,
    #[error("its project has dependencies, features, an old edition or a build script")]
    NeedsCargo,
    #[error("it was taken from text, which may have changed it")]
    Pasted,
    #[error("the sandbox stopped something that it tried")]
    Sandbox,
}

impl Obstacle {
    pub fn of(judgement: &Judgement, source: &Source) -> Option<Self> {
        let Some(error) = &judgement.compile_error else {
            return (judgement.verdict() == Verdict::ForbiddenCall).then_some(Self::Sandbox);
        };
        let outline = Outline::of(source);
        let lacks_import = error
            .complaints
            .iter()
            .filter_map(|complaint| complaint.code.as_deref())
            .any(|code| MISSING_CODE_ERRORS.contains(&code));
        let uncoded = || error.complaints.iter().filter(|it| it.code.is_none());
        let entry = judgement.problem.kind.entry_point();
        // The compiler gives its errors a place. So does the judge, unless the function is missing or
        // the file as a whole is refused.
        let is_refused = uncoded().any(|complaint| complaint.location.is_none())
            && entry.is_defined_in(source, &outline);
        if is_refused || outline.too_deep.is_some() {
            Some(Self::Refused)
        } else if lacks_import {
            Some(Self::MissingCode)
        } else if uncoded().next().is_some() && OUTWARD_MACROS.iter().any(|it| source.mentions(it))
        {
            Some(Self::Included)
        } else {
            None
        }
    }
}
