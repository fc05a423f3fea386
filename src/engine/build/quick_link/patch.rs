//! How a linked program differs from the base. The cache keeps this in place of a copy of the base.

use serde::{Deserialize, Serialize};

/// A hash of the base. The base's own file ends with it, so it need not be computed again.
type BaseId = [u8; blake3::OUT_LEN];

/// The changes that turn a copy of the base into one program. Its own segments are kept apart.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Patch {
    pub(super) base: BaseId,
    /// How many bytes at the start of the base are kept.
    pub(super) kept: usize,
    /// The bytes that replace some of those, each with its offset in the file.
    pub(super) edits: Vec<(u64, Vec<u8>)>,
    pub(super) segments_offset: u64,
}

/// Appends its id to a base that was just compiled.
pub fn with_id(mut base: Vec<u8>) -> Vec<u8> {
    base.extend(blake3::hash(&base).as_bytes());
    base
}

pub fn id_of(base: &[u8]) -> Option<BaseId> {
    base.last_chunk().copied()
}

impl Patch {
    /// A base that was built again, such as after an update of the C library, may be another one.
    pub fn fits(&self, base: &[u8]) -> bool {
        id_of(base) == Some(self.base)
    }

    /// Returns the pieces of the executable with their offsets, in the order in which to write them.
    pub fn pieces<'a>(&'a self, base: &'a [u8], segments: &'a [u8]) -> Vec<(u64, &'a [u8])> {
        let edits = self
            .edits
            .iter()
            .map(|(offset, bytes)| (*offset, &bytes[..]));
        [(0, &base[..self.kept]), (self.segments_offset, segments)]
            .into_iter()
            .chain(edits)
            .collect()
    }
}
