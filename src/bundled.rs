//! The problems and the course that are part of the binary.

use include_dir::include_dir;
use rjudge_problem::catalogue::Bundled;

pub static BUNDLED: Bundled = Bundled {
    problems: &include_dir!("$CARGO_MANIFEST_DIR/problems"),
    course: include_str!("../problems/assignment.toml"),
};
