//! Rewrites the TOML of problems and assignments, so that it refers to the files of a bundle.

use std::path::Path;

use rjudge_problem::submission::{Source, helper_crates, tidy_path};
use rjudge_problem::{BuildSettings, ProblemError};
use toml::{Table, Value};

use super::bundle::Bundle;
use crate::LoadedAssignment;

/// An assignment's problems go in this folder.
pub const PROBLEMS: &str = "problems";

pub fn table_of(file: &Source) -> Result<Table, ProblemError> {
    // The parser's own message may quote a hidden test.
    file.text.parse().map_err(|_| {
        ProblemError::plain(format!(
            "{} cannot be copied, as it is not plain TOML",
            file.name
        ))
    })
}

/// Returns the assignment file, with each problem in a folder beside it.
pub fn assignment_table(loaded: &LoadedAssignment) -> Result<Table, ProblemError> {
    let mut table = table_of(&loaded.file)?;
    if let Some(Value::Array(listed)) = table.get_mut("problems") {
        for (entry, task) in listed.iter_mut().zip(&loaded.assignment.tasks) {
            entry["problem"] = format!("{PROBLEMS}/{}", task.problem.id()).into();
        }
    }
    Ok(table)
}

/// Puts Rust code into the table that names its file, so that no `.rs` file could pass for a
/// solution. Code of several files goes into the folder `name`.
pub fn add_code(bundle: &mut Bundle, name: &str, code: &mut Value, source: &Source) {
    let Value::Table(code) = code else { return };
    code.remove("file");
    code.remove("source");
    if source.modules.is_empty() {
        code.insert("source".into(), source.text.trim_start_matches('\n').into());
        return;
    }
    if !helper_crates::of(source).is_empty() {
        let layout = BuildSettings::default().laid_out(source, "src/lib.rs");
        for (path, text) in layout.into_problem_files() {
            bundle.add(&format!("{name}/{path}"), text);
        }
        code.insert("file".into(), name.into());
        return;
    }
    // The main file lies deep enough for every path with `..` to stay within the folder.
    let climbs = source
        .modules
        .iter()
        .map(|(path, _)| path.matches("../").count())
        .max()
        .unwrap_or(0);
    let main = Path::new(name).join("_/".repeat(climbs)).join("lib.rs");
    for file in source.files() {
        let path = source
            .path_of(file)
            .map_or(main.clone(), |path| tidy_path(&main.with_file_name(path)));
        bundle.add(&path.to_string_lossy(), source.text_of(file).to_owned());
    }
    code.insert("file".into(), main.to_string_lossy().as_ref().into());
}
