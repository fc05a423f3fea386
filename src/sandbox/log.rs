//! Collects what a command prints, in a fixed amount of memory.

use std::collections::VecDeque;
use std::os::fd::BorrowedFd;

use rjudge_base::Bytes;

/// This many bytes are kept from the start of a log, and as many from its end.
const KEPT_BYTES: usize = 8 << 10;

/// A log of less than this size is kept whole.
pub const WHOLE_LOG: Bytes = Bytes(2 * KEPT_BYTES as u64);

#[derive(Default)]
pub struct Log {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Log {
    /// Reads from `pipe` once, and returns whether there was anything to read.
    pub fn read_from(&mut self, pipe: BorrowedFd, buffer: &mut [u8]) -> bool {
        let length = rustix::io::read(pipe, &mut *buffer).unwrap_or(0);
        let (head, tail) = buffer[..length].split_at(length.min(KEPT_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(KEPT_BYTES);
        self.tail.drain(..excess);
        self.dropped += excess;
        length > 0
    }

    pub fn finish(mut self) -> Vec<u8> {
        if self.dropped > 0 {
            self.head
                .extend(format!("\n[{} bytes left out]\n", self.dropped).bytes());
        }
        self.head.extend(self.tail);
        self.head
    }
}
