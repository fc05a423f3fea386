//! Says why source does not compile, or is not even shown to the compiler.

use rjudge_base::{Location, text};
use rjudge_problem::BuildSettings;
use rjudge_problem::submission::scan::MAX_MODULE_DEPTH;
use rjudge_problem::submission::{MAX_SOURCE, Outline, Source, tokens};

use super::compile_error::{CompileError, Complaint};
use super::snippet::Sources;
use crate::build::compiler::rustc::Refusal;

/// The compiler's refusal, for the author of the first of `sources`.
pub fn explain(refusal: &Refusal, sources: Sources, settings: &BuildSettings) -> CompileError {
    match refusal {
        Refusal::Errors(found) => found.compile_error(sources, settings),
        Refusal::TooCostly(cost) => {
            let name = sources.0.first().map_or("it", |(_, source)| &source.name);
            CompileError::plain(&format!("compiling {name} passed the limit of {cost}"))
        }
    }
}

pub fn refuse_unreadable(source: &Source, outline: &Outline) -> Option<Complaint> {
    // The library takes any source, and a problem's own code may be larger than a student's.
    if source.text.len() as u64 > 4 * MAX_SOURCE.0 {
        return Some(Complaint::new(
            None,
            &format!("{}: {}", source.name, text::too_large(MAX_SOURCE)),
        ));
    }
    if let Some((file, offset)) = outline.too_deep {
        let location = Location::at(&source.name_of(file), source.text_of(file), offset);
        let message = format!(
            "modules nest deeper than the limit of {MAX_MODULE_DEPTH} here; move this one up"
        );
        return Some(Complaint::new(Some(location), &message));
    }
    let garbled = source.files().filter(|_| source.is_lossy).find(|file| {
        let text = source.text_of(*file);
        text.contains(char::REPLACEMENT_CHARACTER) && tokens::has_garbled_code(text)
    })?;
    let why = text::NotUnicode {
        text: source.text_of(garbled).to_owned(),
    };
    Some(Complaint::new(
        None,
        &format!("{}: {why}", source.name_of(garbled)),
    ))
}
