//! Builds an executable: a solution, a reference or a helper.

pub mod entry_point;
pub mod executable;
pub mod foreign;
pub mod glue;
#[cfg(test)]
#[expect(
    dead_code,
    unsafe_code,
    reason = "it is compiled apart, and is a module only so that lints see it"
)]
mod harness;
pub mod nodes;
pub mod recipe;
pub mod role;
pub mod silent_print;
pub mod transport;
