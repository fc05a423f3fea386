//! What reading students' files needs to know about the assignment.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use rjudge_problem::{Folder, catalogue};

use super::node::Node;
use crate::grading::Assignment;
use crate::names::ProblemNames;

pub const INSTRUCTORS: &str = "it is the instructor's, not a student's";

/// Reads students' files for one assignment.
pub struct Intake<'a> {
    pub assignment: &'a Assignment,
    pub names: ProblemNames,
    pub(super) encoding: Option<&'static Encoding>,
    /// The instructor's own files and folders, which may lie among the students'.
    pub(super) instructors: HashSet<PathBuf>,
}

impl<'a> Intake<'a> {
    /// `outputs` is where the results go. `encoding` is for names that are not in UTF-8.
    pub fn new(
        assignment: &'a Assignment,
        outputs: Option<&Path>,
        encoding: Option<&'static Encoding>,
    ) -> Self {
        let mut paths = Vec::from_iter(outputs.map(Path::to_owned));
        for problem in assignment.tasks.iter().map(|task| &task.problem) {
            let Folder::Disk(folder) = &problem.folder else {
                continue;
            };
            // A solution could otherwise be the reference itself, or include a hidden test.
            paths.extend(
                problem
                    .owned_files
                    .all()
                    .filter_map(|path| problem.folder.real_path(path)),
            );
            // A student may well work inside the student's copy of a problem.
            let is_full_copy =
                problem.reference.is_some() || problem.written.iter().any(|test| !test.is_public);
            let has_own_folder = Path::new(&problem.file.name).ends_with(catalogue::PROBLEM_FILE);
            if is_full_copy && has_own_folder {
                paths.push(folder.join("."));
            }
        }
        let instructors = paths
            .iter()
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        Self {
            assignment,
            names: ProblemNames::of(assignment),
            encoding,
            instructors,
        }
    }

    pub(super) fn is_instructors(&self, node: &Node) -> bool {
        node.path_on_disk()
            .is_some_and(|path| self.instructors.contains(path))
    }
}
