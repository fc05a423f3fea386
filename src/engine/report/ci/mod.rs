//! Reports for CI systems and autograders. Each renderer takes a [`Sheet`], which holds redacted
//! reports only.

pub mod classroom;
pub mod github;
pub mod gradescope;
pub mod junit;
mod sheet;

pub use sheet::{Item, Sheet, account_as_text, share};
