//! Turns the stored submissions into grades, by the rules in [`crate::grading`].

mod credit;
pub mod ledger;
mod released;
mod results;
mod similarity;
mod standing;
mod work;

pub use credit::{Credit, CreditStatus, credits};
pub use released::{ReleasedTotal, released_totals};
pub use results::class_results;
pub use standing::{Standing, Total};
pub use work::Work;
