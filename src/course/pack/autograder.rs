//! A Gradescope autograder: the judge, the assignment with its hidden tests, and the two scripts
//! that Gradescope runs.

use std::path::Path;

use super::bundle::{Bundle, Contents};
use super::{PROBLEMS, assignment_table, problem};
use crate::course::LoadedAssignment;
use crate::course::assignment::ASSIGNMENT_FILE;
use crate::judge::Engine;
use crate::problem::{Fault, Folder};
use crate::report::ci::gradescope;

/// `binary` is the rjudge that is to run there.
pub async fn autograder(
    engine: &Engine,
    loaded: &LoadedAssignment,
    binary: &Path,
) -> Result<Bundle, Fault> {
    // "rustc 1.95.0 (…)" is installed as 1.95.0, so that students are judged by the compiler that
    // the instructor tried.
    let release = engine.toolchain().version.split(' ').nth(1);
    let release = release
        .filter(|it| it.split('.').all(|part| part.parse::<u32>().is_ok()))
        .unwrap_or("stable");
    let mut bundle = Bundle::default();
    bundle.add_program(
        "setup.sh",
        include_str!("setup.sh").replace("@RELEASE@", release),
    );
    let unfinished =
        gradescope::failure("The judge did not finish; the autograder's output says why.");
    bundle.add_program(
        "run_autograder",
        include_str!("run_autograder").replace("@UNFINISHED@", unfinished.trim_end()),
    );
    bundle.add_program(
        "rjudge",
        Contents::File(Folder::Disk(Default::default()), binary.to_owned()),
    );
    bundle.add(ASSIGNMENT_FILE, assignment_table(loaded)?.to_string());
    for task in &loaded.assignment.tasks {
        // A failing reference should stop the instructor now, not the first student.
        engine.prepare(task.problem.clone()).await?;
        bundle.add_under(
            &format!("{PROBLEMS}/{}", task.problem.id()),
            problem::full_copy(&task.problem)?,
        );
    }
    Ok(bundle)
}
