//! A stretch of a TOML file.

use std::ops::Range;

use crate::submission::Source;

/// A range of bytes in a TOML file.
#[derive(Clone, Debug)]
pub struct Place(pub Range<usize>);

impl Place {
    pub fn line_in(&self, file: &Source) -> usize {
        file.text
            .bytes()
            .take(self.0.start)
            .filter(|byte| *byte == b'\n')
            .count()
            + 1
    }

    /// The whole line on which the place starts, without its line break.
    pub(crate) fn first_line(&self, text: &str) -> Range<usize> {
        let offset = text.floor_char_boundary(self.0.start);
        let start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
        let end = text[offset..]
            .find('\n')
            .map_or(text.len(), |length| offset + length);
        start..end
    }
}
