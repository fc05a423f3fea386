//! Picks a candidate only where there is no doubt, as a wrong guess could move a grade.

/// Returns the candidate, if there is exactly one.
pub fn only<T>(mut candidates: impl Iterator<Item = T>) -> Option<T> {
    let first = candidates.next()?;
    candidates.next().is_none().then_some(first)
}

/// Returns the first candidate, if all others are equal to it.
pub fn agreed<T: PartialEq>(mut candidates: impl Iterator<Item = T>) -> Option<T> {
    let first = candidates.next()?;
    candidates.all(|other| other == first).then_some(first)
}
