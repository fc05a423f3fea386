//! What `rjudge start` keeps in a folder whose problems came from a server.

use std::path::{Path, PathBuf};

use rjudge_problem::catalogue::PROBLEM_FILE;

/// Everything in this folder is the judge's own, and `start` may write it again.
pub const FOLDER: &str = ".rjudge";
/// The file in [`FOLDER`] that names the server.
const NOTE_FILE: &str = "server.toml";

pub fn note_file(root: &Path) -> PathBuf {
    root.join(FOLDER).join(NOTE_FILE)
}

pub fn is_at(folder: &Path) -> bool {
    note_file(folder).is_file()
}

/// The folder for the public copy of a problem. A problem that needs secrets has no copy.
pub fn copy_folder(root: &Path, id: &str) -> PathBuf {
    root.join(FOLDER).join("problems").join(id)
}

/// The started folder and the problem's id, if `problem_file` is the place of a public copy.
pub fn of_copy(problem_file: &Path) -> Option<(PathBuf, String)> {
    let id = problem_file.parent()?.file_name()?.to_str()?;
    let root = problem_file.ancestors().nth(4)?;
    let is_copy = copy_folder(root, id).join(PROBLEM_FILE) == problem_file && is_at(root);
    is_copy.then(|| (root.to_owned(), id.to_owned()))
}

/// The folder that has `ID.json` for the statement of each problem.
pub fn statements_folder(root: &Path) -> PathBuf {
    root.join(FOLDER).join("statements")
}

/// The ids of the problems that have no copy, and so can be judged only on the server.
pub fn without_copies(root: &Path) -> Vec<String> {
    let statements = statements_folder(root).read_dir().into_iter().flatten();
    let mut ids: Vec<String> = statements
        .filter_map(|entry| Some(entry.ok()?.path().file_stem()?.to_str()?.to_owned()))
        .filter(|id| !copy_folder(root, id).exists())
        .collect();
    ids.sort();
    ids
}
