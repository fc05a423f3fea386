//! Gives each of a student's files the `mod` files that it declares. Pure.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use super::intake::Attempt;
use super::intake::files::File;
use super::names;
use crate::build::project::{self, MAX_SOURCE};
use crate::problem::Source;
use crate::value::Bytes;

/// Many files may declare the same large module, so there is a limit on all of a student's together.
const MAX_MODULE_BYTES: Bytes = Bytes::mib(16);

/// A file as the root of a crate.
pub struct Crate {
    pub source: Source,
    /// The positions of its modules among the student's files.
    pub modules: Vec<usize>,
    /// Its modules passed a limit, and are left out.
    pub is_cut_short: bool,
}

/// Where a `mod` declaration finds a file: its attempt, its folder and its name.
type Place = (Attempt, String, String);

/// A file's place, and its version. An LMS renames a file that is handed in again, so `util-1.rs` is `mod util`.
fn place(attempt: Attempt, path: &str) -> (Place, u32) {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = names::stem(name);
    let (base, number) = names::version(stem).filter(|_| stem.contains(['-', '('])).unwrap_or((stem, 0));
    ((attempt, folder.to_owned(), base.to_lowercase()), number)
}

pub fn of(files: &[File]) -> Vec<Crate> {
    let (mut newest, mut exact) = (BTreeMap::new(), BTreeMap::new());
    for (at, file) in files.iter().enumerate() {
        let (place, number) = place(file.attempt, &file.source.name);
        let known = newest.entry(place).or_insert((file.upload, number, at));
        *known = (file.upload, number, at).max(*known);
        exact.insert((file.attempt, file.source.name.as_str()), at);
    }
    let mut spent = Bytes(0);
    let assemble = |(root, File { source, attempt, .. }): (usize, &File)| {
        let (mut modules, mut size) = (Vec::new(), source.text.len() as u64);
        let read = |relative: &str| {
            let path = Path::new(&source.name).with_file_name(relative).display().to_string();
            let found = match place(*attempt, &path) {
                (place, 0) => newest.get(&place).map(|(.., at)| at),
                // A `#[path]` that names a version means that one.
                _ => exact.get(&(*attempt, path.as_str())),
            };
            let Some(&at) = found.filter(|at| **at != root) else { return Ok(None) };
            let length = files[at].source.text.len() as u64;
            (size, spent.0) = (size + length, spent.0 + length);
            if size > MAX_SOURCE.0 || spent > MAX_MODULE_BYTES {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            modules.push(at);
            Ok(Some(files[at].source.clone()))
        };
        match project::with_modules(source.clone(), read) {
            Ok(source) => Crate { source, modules, is_cut_short: false },
            Err(_) => Crate { source: source.clone(), modules: Vec::new(), is_cut_short: true },
        }
    };
    files.iter().enumerate().map(assemble).collect()
}
