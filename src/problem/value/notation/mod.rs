//! Values as people write them: LeetCode's JSON-like notation, and TOML.

mod print;
mod read;
mod untyped;

pub use print::{named, print_input};
pub(super) use read::find_name;
pub use read::{answer_from_toml, from_toml, input_from_toml, parse, parse_input};
