//! Turns the stored submissions into grades, by the rules in [`rjudge_course::grading`].

mod consequences;
mod credit;
pub mod ledger;
mod released;
mod results;
mod similarity;
mod slip_days;
mod standing;
mod work;

pub use consequences::{Consequences, Side};
pub use credit::{Credit, CreditStatus, credits};
pub use released::{Release, released_totals};
pub use results::class_results;
pub use slip_days::SlipOffer;
pub use standing::{Standing, Total};
pub use work::Work;
