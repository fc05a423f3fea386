//! What a statement adds about the kind of exercise.

/// What a student is to write, beyond what the author's own text says.
pub enum Task {
    /// Rust that must match this signature.
    Signature(String),
    /// A program whose stdin has this layout.
    Layout(String),
    /// A crate of this name. `tests` are the public files that are short enough to show.
    Crate {
        name: String,
        fixed: Vec<String>,
        tests: Vec<String>,
        has_more_tests: bool,
        driver: Option<String>,
    },
    /// The author's text says it all.
    AsStated,
}
