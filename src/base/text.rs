//! Text files as people save them: with a byte order mark, in UTF-16, with Windows line ends.

use std::fs::File;
use std::io::{self, BufRead, Read, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Bytes;

/// Text that is in neither UTF-8 nor UTF-16.
#[derive(Debug)]
pub struct NotUnicode {
    /// Bytes that could not be read appear here as U+FFFD.
    pub text: String,
}

impl std::fmt::Display for NotUnicode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let line = self
            .text
            .lines()
            .position(|line| line.contains(char::REPLACEMENT_CHARACTER))
            .unwrap_or(0)
            + 1;
        write!(f, "line {line} is not valid UTF-8; save the file as UTF-8")
    }
}

/// Decodes UTF-8, or UTF-16 with a byte order mark, and ends every line in `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, NotUnicode> {
    let (text, _, is_lossy) = encoding_rs::UTF_8.decode(bytes);
    let text = if text.contains('\n') {
        text.replace("\r\n", "\n")
    } else {
        text.replace('\r', "\n")
    };
    if is_lossy {
        Err(NotUnicode { text })
    } else {
        Ok(text)
    }
}

/// Reads all of `reader`, unless it is longer than `limit`.
pub fn read_limited(reader: impl Read, limit: Bytes) -> io::Result<Vec<u8>> {
    // A file of usual size fits this capacity, and so takes one read.
    let mut bytes = Vec::with_capacity(8 << 10);
    reader.take(limit.0 + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit.0 {
        return Err(too_large(limit));
    }
    Ok(bytes)
}

pub fn too_large(limit: Bytes) -> io::Error {
    io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("it is larger than the limit of {limit}"),
    )
}

pub fn read_file(path: &Path, limit: Bytes) -> io::Result<String> {
    decode(&read_limited(File::open(path)?, limit)?)
        .map_err(|error| io::Error::other(error.to_string()))
}

/// Copies test data of any size. It drops a byte order mark and the `\r` of each `\r\n`, and turns
/// UTF-16 into UTF-8. All other bytes pass unchanged.
pub fn copy_normalised(reader: impl Read, writer: &mut impl Write) -> io::Result<()> {
    let decoded = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(reader);
    let mut reader = io::BufReader::with_capacity(256 << 10, decoded);
    let mut held_return = false;
    loop {
        let chunk = reader.fill_buf()?;
        let length = chunk.len();
        if !held_return && !chunk.contains(&b'\r') {
            writer.write_all(chunk)?;
        } else {
            let mut kept = Vec::with_capacity(length + 1);
            for &byte in chunk {
                if held_return && byte != b'\n' {
                    kept.push(b'\r');
                }
                held_return = byte == b'\r';
                if !held_return {
                    kept.push(byte);
                }
            }
            writer.write_all(&kept)?;
        }
        if length == 0 {
            return writer.write_all(if held_return { b"\r" } else { b"" });
        }
        reader.consume(length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_forms_read_alike() {
        let clean = "先手 1\n".repeat(100_000);
        let windows = clean.replace('\n', "\r\n");
        let wide: Vec<u8> = format!("\u{feff}{windows}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for bytes in [
            windows.as_bytes(),
            format!("\u{feff}{clean}").as_bytes(),
            &wide,
        ] {
            let mut copied = Vec::new();
            copy_normalised(bytes, &mut copied).unwrap();
            assert!(copied == clean.as_bytes() && decode(bytes).unwrap() == clean);
        }
        assert!(
            decode(b"a\n\xcf\xc8")
                .unwrap_err()
                .to_string()
                .contains("line 2")
        );
    }
}
