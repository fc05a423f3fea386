//! Turns the stored submissions into grades, by the rules in [`crate::grading`].

mod credit;
pub mod ledger;
#[expect(dead_code, reason = "nothing sends grades to another system yet")]
mod released;
mod results;
mod similarity;
mod standing;
mod work;

pub use credit::{Credit, CreditStatus, credits};
#[expect(unused_imports, reason = "nothing sends grades to another system yet")]
pub use released::{ReleasedTotal, released_totals};
pub use results::{Depth, class_results};
pub use standing::{Standing, Total};
pub use work::Work;
