//! Bytes that may be too many to hold in memory.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

const BUFFER_BYTES: u64 = 64 << 10;

#[derive(Clone, Debug)]
pub enum Blob {
    Memory(Arc<[u8]>),
    File(Arc<File>, Range<u64>),
}

impl Default for Blob {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Memory(bytes.into())
    }
}

impl Blob {
    pub fn whole(file: File) -> io::Result<Self> {
        let length = file.metadata()?.len();
        Ok(Self::File(Arc::new(file), 0..length))
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File(_, range) => range.end - range.start,
        }
    }

    pub fn reader(&self) -> BufReader<Reader> {
        BufReader::with_capacity(
            self.len().clamp(1, BUFFER_BYTES) as usize,
            Reader {
                blob: self.clone(),
                offset: 0,
            },
        )
    }

    /// The bytes in `range`, as far as they exist.
    pub fn part(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; range.end.min(self.len()).saturating_sub(range.start) as usize];
        Reader {
            blob: self.clone(),
            offset: range.start,
        }
        .read_exact(&mut bytes)?;
        Ok(bytes)
    }

    pub fn bytes(&self) -> io::Result<Vec<u8>> {
        self.part(0..self.len())
    }

    pub fn hash(&self) -> io::Result<blake3::Hash> {
        Ok(blake3::Hasher::new()
            .update_reader(self.reader())?
            .finalize())
    }
}

pub struct Reader {
    blob: Blob,
    offset: u64,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted =
            (buffer.len() as u64).min(self.blob.len().saturating_sub(self.offset)) as usize;
        let count = match &self.blob {
            _ if wanted == 0 => 0,
            Blob::Memory(bytes) => (&bytes[self.offset as usize..]).read(buffer)?,
            Blob::File(file, range) => {
                file.read_at(&mut buffer[..wanted], range.start + self.offset)?
            }
        };
        self.offset += count as u64;
        Ok(count)
    }
}
