//! How a caller wants a solution judged.

use super::judgement::Judgement;
use crate::build::History;
use crate::exercise::Scope;
use crate::search::SearchOptions;

/// Which tests may be skipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Skipping {
    /// After a test breaks a limit, those that can no longer change the score.
    #[default]
    AfterLimit,
    Never,
    /// All after the first failure.
    AfterFailure,
}

/// It is told how many tests are done, out of how many.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

#[derive(Clone, Copy, Default)]
pub struct JudgeOptions<'a> {
    pub skipping: Skipping,
    pub scope: Scope,
    /// With this, a crate is built from what its earlier versions have left.
    pub history: Option<History>,
    /// Without these, nothing is searched for.
    pub search: Option<SearchOptions>,
    pub progress: Option<Progress<'a>>,
    /// Whether the first public tests that pass keep their details too.
    pub shows_passes: bool,
    /// It is called as soon as the verdict is known, before any search, and without the advice of
    /// Clippy and rustfmt.
    pub on_verdict: Option<&'a (dyn Fn(&Judgement) + Sync)>,
}
