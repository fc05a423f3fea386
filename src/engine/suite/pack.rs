//! The file that holds a suite. Cases are ranges of it, so a suite may be larger than memory.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::sync::Arc;

use rjudge_base::Bytes;
use rjudge_problem::{Fault, GeneratedBlock, GroupId, Place, Problem};

use super::case::{Case, Origin};
use crate::run::Blob;

const MAX_SUITE: Bytes = Bytes::mib(4096);

type StoredCase = (Origin, bool, Option<GroupId>, Range<u64>, Range<u64>);

/// The file holds the inputs and answers one after another, then an index, then the index's offset.
pub struct Pack(Arc<File>);

impl Pack {
    pub fn new() -> io::Result<Self> {
        Ok(Self(Arc::new(tempfile::tempfile()?)))
    }

    pub fn file(&self) -> &File {
        &self.0
    }

    pub fn append(&self, write: impl FnOnce(&mut &File) -> io::Result<()>) -> io::Result<Blob> {
        let mut file = &*self.0;
        let start = file.stream_position()?;
        write(&mut file)?;
        Ok(Blob::File(self.0.clone(), start..file.stream_position()?))
    }

    pub fn add(&self, mut contents: impl Read) -> io::Result<Blob> {
        self.append(|file| io::copy(&mut contents, file).map(drop))
    }

    pub fn add_generated(
        &self,
        problem: &Problem,
        block: &GeneratedBlock,
        input: &[u8],
    ) -> Result<Blob, Fault> {
        self.check_size(problem, &block.place, "generate fewer or smaller ones")?;
        Ok(self.add(input)?)
    }

    /// Blames the tests at `place` if the suite has grown past its limit.
    pub fn check_size(&self, problem: &Problem, place: &Place, cure: &str) -> Result<(), Fault> {
        if self.file().stream_position()? > MAX_SUITE.0 {
            let message = format!("the tests pass the limit of {MAX_SUITE}; {cure}");
            return Err(problem.error_at(place, &message).into());
        }
        Ok(())
    }

    pub fn finish(&self, cases: &[Case]) -> io::Result<()> {
        let range = |blob: &Blob| match blob {
            Blob::File(file, range) if Arc::ptr_eq(file, &self.0) => Ok(range.clone()),
            _ => Err(io::Error::other("a test's data is outside its suite")),
        };
        let index = cases.iter().map(|case| {
            Ok((
                case.origin,
                case.is_public,
                case.group,
                range(&case.input)?,
                range(&case.expected)?,
            ))
        });
        let index: Vec<StoredCase> = index.collect::<io::Result<_>>()?;
        let start = (&*self.0).stream_position()?;
        self.add(
            postcard::to_stdvec(&index)
                .map_err(io::Error::other)?
                .chain(&start.to_le_bytes()[..]),
        )
        .map(drop)
    }

    pub fn read(file: File, length: u64) -> Option<Vec<Case>> {
        let file = Arc::new(file);
        let blob = |range: Range<u64>| Blob::File(file.clone(), range);
        let end = length.checked_sub(8)?;
        let start = u64::from_le_bytes(blob(end..length).bytes().ok()?.try_into().ok()?);
        let index: Vec<StoredCase> = postcard::from_bytes(&blob(start..end).bytes().ok()?).ok()?;
        let case = |(origin, is_public, group, input, expected)| Case {
            origin,
            is_public,
            group,
            input: blob(input),
            expected: blob(expected),
        };
        Some(index.into_iter().map(case).collect())
    }
}
