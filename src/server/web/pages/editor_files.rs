//! A solution's files on their way to the editor, and back from it.

use std::collections::BTreeMap;

use rjudge_engine::exercise::kinds;
use rjudge_problem::Problem;
use rjudge_problem::submission::{FileId, Source};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::jobs::job::Code;

const MAIN_FIELD: &str = "source";
/// A form has a field for each module, whose name is this and then the module's path.
const MODULE_FIELD: &str = "module:";

#[derive(PartialEq, Serialize)]
pub struct EditorFile {
    /// The field of a form that carries it.
    pub field: String,
    /// Its name in a tab, and in a report.
    pub name: String,
    pub text: String,
    /// Whether the judge uses the problem's own copy.
    pub is_fixed: bool,
}

/// The main file comes first. It gets the editor's name for it, and fixed files are the problem's.
pub fn editor_files(problem: &Problem, source: &Source) -> Vec<EditorFile> {
    let subject = kinds::subject(problem, source);
    let starter = kinds::starting_source(problem);
    let source = Source {
        name: starter.name.clone(),
        ..subject.source
    };
    let describe = |file: FileId| {
        let is_fixed = subject.fixed.contains(&file);
        let text = match file {
            FileId::Main if is_fixed => &starter.text,
            _ => source.text_of(file),
        };
        EditorFile {
            field: source.path_of(file).map_or(MAIN_FIELD.to_owned(), |path| {
                format!("{MODULE_FIELD}{path}")
            }),
            name: source.name_of(file),
            text: text.to_owned(),
            is_fixed,
        }
    };
    let mut files: Vec<EditorFile> = source.files().map(describe).collect();
    files[1..].sort_by(|a, b| a.name.cmp(&b.name));
    files
}

/// The fields of a form that carry a solution.
#[derive(Deserialize)]
pub struct SolutionFields {
    source: String,
    #[serde(flatten)]
    others: BTreeMap<String, String>,
}

impl SolutionFields {
    pub fn code(&self, problem: &Problem) -> Result<Code> {
        let modules = self.others.iter().filter_map(|(field, text)| {
            Some((field.strip_prefix(MODULE_FIELD)?.to_owned(), text.clone()))
        });
        let name = Some(kinds::starting_source(problem).name).filter(|_| self.is_from_editor());
        Code::new(name, &self.source, modules.collect())
    }

    /// A script may send `source` alone. Then it may be the one module that a student has to write.
    fn is_from_editor(&self) -> bool {
        self.others.contains_key("files")
    }
}
