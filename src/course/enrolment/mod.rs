//! Joins those who handed in with those on the roster. Nothing here reads a file.

mod extensions;
mod identity;
mod ids;
mod joining;
mod pairing;
mod stated_times;
mod teams;

pub use joining::enrol;
pub use pairing::pair_accounts;
