//! Redaction, then a renderer for each format. Nothing here calls the judge.
//!
//! A renderer takes only a [`Report`], and a report is made for one [`Audience`], so no format can
//! show more than that audience may see.

pub mod ci;
pub mod human;
pub mod json;
pub mod maths;
mod model;
mod redact;
pub mod slowness;
pub mod statement;
pub mod terminal;
pub mod violations;

pub use crate::build::Advice;
pub use crate::exercise::Detail;
pub use model::{
    Audience, Counterexample, GroupReport, Report, ReportedLimits, Search, TestReport, Timing,
};
