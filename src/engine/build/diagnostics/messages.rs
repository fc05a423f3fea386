//! The compiler's diagnostics, placed in the authors' own files and never in the glue.

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use rjudge_base::shorten;
use rjudge_problem::BuildSettings;

use super::compile_error::{Advice, CompileError, Complaint};
use super::snippet::{Sources, Spot};
use crate::build::compiler::unit::Product;

const MAX_COMPLAINTS: usize = 5;
const MAX_ADVICE: usize = 50;
const MAX_SUMMARY_CHARS: usize = 6000;
const MAX_ADVICE_CHARS: usize = 500;
const NO_MAIN: &str = "E0601";

#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
}

pub fn code(diagnostic: &Diagnostic) -> Option<&str> {
    diagnostic.code.as_ref().map(|code| code.code.as_str())
}

impl Diagnostics {
    /// Reads what the compiler wrote with `--error-format=json`.
    pub fn parse(stderr: &str) -> Self {
        let mut found = Self::default();
        for diagnostic in stderr
            .lines()
            .filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok())
        {
            match diagnostic.level {
                DiagnosticLevel::Error if diagnostic.message.starts_with("aborting due to") => {}
                DiagnosticLevel::Error | DiagnosticLevel::Ice => found.errors.push(diagnostic),
                DiagnosticLevel::Warning => found.warnings.push(diagnostic),
                _ => {}
            }
        }
        found
    }

    /// Whether the compiler got as far as blaming some code. If not, the host may be at fault.
    pub fn blame_code(&self) -> bool {
        self.errors
            .iter()
            .any(|error| !error.spans.is_empty() || error.code.is_some())
    }

    pub fn mention(&self, words: &str) -> bool {
        let mut parts = self
            .errors
            .iter()
            .flat_map(|error| error.children.iter().chain([error]));
        parts.any(|part| {
            let labels = part.spans.iter().filter_map(|span| span.label.as_ref());
            labels
                .chain([&part.message])
                .any(|text| text.contains(words))
        })
    }

    pub fn lack_a_crate(&self) -> bool {
        let signs = [
            "unlinked crate",
            "missing crate",
            "missing a crate",
            "can't find crate",
            "cargo add",
        ];
        signs.iter().any(|words| self.mention(words))
    }

    /// The messages alone, without the linker's long command line.
    pub fn summary(&self) -> String {
        let parts = self
            .errors
            .iter()
            .flat_map(|error| std::iter::once(error).chain(&error.children));
        let messages = parts.map(|part| part.message.trim());
        let telling =
            messages.filter(|it| !it.contains("\"-Wl,") && !it.contains("arguments are omitted"));
        shorten(&telling.collect::<Vec<_>>().join("\n"), MAX_SUMMARY_CHARS)
    }

    /// The errors that lie in `sources`, and those that lie elsewhere.
    pub fn split(&self, sources: Sources) -> (Vec<&Diagnostic>, Vec<&Diagnostic>) {
        self.errors
            .iter()
            .partition(|error| code(error) != Some(NO_MAIN) && sources.primary(error).is_some())
    }

    /// The errors in `sources`, for their author. If the compiler blames no code, its messages
    /// stand in for them.
    pub fn compile_error(&self, sources: Sources, settings: &BuildSettings) -> CompileError {
        if !self.blame_code() {
            return CompileError::plain(&sources.names().relabel(&self.summary()));
        }
        let (own, _) = self.split(sources);
        let mut error = complaints(&own, sources);
        if self.lack_a_crate() {
            let allowed = settings.crates.iter().map(|(name, it)| {
                it.version()
                    .map_or(name.clone(), |version| format!("{name} {version}"))
            });
            let allowed: Vec<String> = allowed.collect();
            error.notes.push(if allowed.is_empty() {
                "This problem allows no crates, only the standard library.".to_owned()
            } else {
                format!(
                    "This problem allows the standard library and these crates: {}.",
                    allowed.join(", ")
                )
            });
        }
        if own
            .iter()
            .any(|error| error.message.starts_with("couldn't read"))
        {
            let note = "Only the solution, and the text files in its folder that it names in `mod`, \
                        `include!` or `include_str!`, reach the compiler.";
            error.notes.push(note.to_owned());
        }
        error
    }

    /// The warnings that lie in `sources`, in the order of their lines.
    pub fn advice(&self, sources: Sources, product: Product) -> Vec<Advice> {
        let placed = self
            .warnings
            .iter()
            .filter_map(|warning| Some((sources.primary(warning)?, warning)));
        let mut placed: Vec<(Spot, &Diagnostic)> = placed
            .filter(|(spot, warning)| {
                product == Product::Library || !is_unused_export(spot, warning)
            })
            .collect();
        placed.sort_by_key(|(spot, _)| (spot.file, spot.range.start));
        placed.dedup_by(|a, b| a.0.range == b.0.range && a.1.message == b.1.message);
        let names = sources.names();
        let advice = placed.into_iter().take(MAX_ADVICE).map(|(spot, warning)| {
            let location = spot.location();
            Advice {
                file: location.file,
                line: location.line,
                lint: code(warning).unwrap_or("warning").to_owned(),
                message: shorten(&names.relabel(&warning.message), MAX_ADVICE_CHARS),
            }
        });
        advice.collect()
    }
}

/// The judge builds a library as a program, in which nothing is exported. So an unused `pub` item
/// gets a warning that its author's own build does not give.
fn is_unused_export(spot: &Spot, warning: &Diagnostic) -> bool {
    let before = &spot.source.text_of(spot.file)[..spot.range.start];
    let starts_with_pub = |ends: &[char]| {
        before
            .rsplit(ends)
            .next()
            .is_some_and(|it| it.trim_start().starts_with("pub "))
    };
    match code(warning) {
        Some("dead_code") => starts_with_pub(&['\n', '{', '}', ';', ']']),
        Some("unused_imports") => starts_with_pub(&['\n']),
        _ => false,
    }
}

/// Draws the first few of `errors`.
pub fn complaints(errors: &[&Diagnostic], sources: Sources) -> CompileError {
    let complaint = |error: &&Diagnostic| Complaint {
        location: sources.primary(error).map(|spot| spot.location()),
        code: code(error).map(str::to_owned),
        message: shorten(&sources.names().relabel(&error.message), MAX_ADVICE_CHARS),
        drawing: sources.draw(error),
    };
    let left_out = errors.len().saturating_sub(MAX_COMPLAINTS);
    CompileError {
        complaints: errors.iter().take(MAX_COMPLAINTS).map(complaint).collect(),
        notes: Vec::from_iter((left_out > 0).then(|| format!("… and {left_out} more errors"))),
    }
}
