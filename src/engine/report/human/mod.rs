//! Reports for people.

mod failures;
mod overview;
mod phrases;
mod search;
mod test_detail;
mod warnings;

pub(super) use failures::failure_as_text;
pub use failures::hints;
pub use overview::verdict;
pub use phrases::{
    EXAMPLES_PASS, TESTS_DO_NOT_COMPILE, duration, painted, points, result_words, words,
};
pub use search::{example, findings};
pub use warnings::{advice, advice_after};
