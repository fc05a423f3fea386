//! The stretches that shrinking tries to remove from a sequence.

use std::ops::Range;

use crate::value::Value;

/// Yields ranges to remove from a sequence of `length` items, the longest first.
pub fn removable_ranges(length: usize) -> impl Iterator<Item = Range<usize>> + Send {
    let halving =
        std::iter::successors(Some(length), |size| Some(size / 2)).take_while(|size| *size > 2);
    let coarse = halving.flat_map(move |size| {
        (0..length)
            .step_by(size)
            .map(move |start| start..length.min(start + size))
    });
    coarse.chain(
        [2, 1]
            .into_iter()
            .flat_map(move |size| (size..=length).map(move |end| end - size..end)),
    )
}

pub fn without(value: &Value, stretch: &Range<usize>) -> Value {
    let kept = |at: &usize| !stretch.contains(at);
    match value {
        Value::Str(text) => Value::Str(
            text.chars()
                .enumerate()
                .filter(|(at, _)| kept(at))
                .map(|(_, c)| c)
                .collect(),
        ),
        Value::Seq(items) => Value::Seq(
            items
                .iter()
                .enumerate()
                .filter(|(at, _)| kept(at))
                .map(|(_, v)| v.clone())
                .collect(),
        ),
        Value::Map(entries) => {
            Value::Map([&entries[..stretch.start], &entries[stretch.end..]].concat())
        }
        other => other.clone(),
    }
}
