//! What a statement adds about the kind of exercise.

/// What a student is to write, beyond what the author's own text says.
pub enum Task {
    /// Rust that must match this signature.
    Signature(String),
    /// A program whose stdin has this layout.
    Layout(String),
    /// The author's text says it all.
    AsStated,
}
