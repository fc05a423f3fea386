//! Keeps a class's sources on disk, so that memory does not grow with the class.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use rjudge_problem::submission::Source;

pub struct Spool(pub File);

/// Where in the spool a source is.
#[derive(Clone)]
pub struct Spooled(Range<u64>);

impl Spool {
    pub fn add(&mut self, source: &Source) -> io::Result<Spooled> {
        let start = self.0.stream_position()?;
        let fields = (&source.name, &source.text, source.is_lossy, &source.modules);
        self.0
            .write_all(&postcard::to_stdvec(&fields).map_err(io::Error::other)?)?;
        Ok(Spooled(start..self.0.stream_position()?))
    }

    pub fn get(&self, Spooled(range): &Spooled) -> io::Result<Source> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.0.read_exact_at(&mut bytes, range.start)?;
        let (name, text, is_lossy, modules) =
            postcard::from_bytes(&bytes).map_err(io::Error::other)?;
        Ok(Source {
            name,
            text,
            is_lossy,
            modules,
        })
    }
}
