//! A Gradescope autograder: the judge, the assignment with its hidden tests, and the two scripts
//! that Gradescope runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rjudge_engine::judge::Engine;
use rjudge_engine::report::ci::gradescope;
use rjudge_problem::catalogue::PROBLEM_FILE;
use rjudge_problem::submission::Source;
use rjudge_problem::{Fault, Folder, Problem, ProblemError};

use super::bundle::{Bundle, Contents};
use super::tables::{PROBLEMS, assignment_table, table_of};
use crate::LoadedAssignment;
use crate::assignment::ASSIGNMENT_FILE;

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
            full_copy(&task.problem)?,
        );
    }
    Ok(bundle)
}

/// Copies all that judging needs, hidden tests included.
fn full_copy(problem: &Problem) -> Result<Bundle, ProblemError> {
    let owned = &problem.owned_files;
    let text = owned.with_relocated_paths(&problem.file.text);
    let mut table = table_of(&Source::new(&problem.file.name, text))?;
    table.retain(|key, _| !["solutions", "editorial"].contains(&key));
    let relocated = owned.relocated();
    let files: BTreeMap<PathBuf, &Path> = owned
        .for_judging()
        .map(|path| (relocated(path), path))
        .collect();
    let mut bundle = Bundle::default();
    for (place, path) in files {
        bundle.add(&place.to_string_lossy(), Contents::of(problem, path));
    }
    bundle.add(PROBLEM_FILE, table.to_string());
    Ok(bundle)
}
