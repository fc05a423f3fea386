//! Reads one student's Rust files, within limits, and says why each other file is left.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::tree::{self, Kind, Node, Owner, Trouble, Unzipping};
use super::{Attempt, Intake, LITTER, Part, Submission, is_whole_class, joined};
use crate::base::Bytes;
use crate::course::names;
use crate::grading::Note;
use crate::submission::MAX_SOURCE;
use crate::submission::Source;

/// All these are for one student.
const MAX_ENTRIES: usize = 20_000;
const MAX_UNPACKED: Bytes = Bytes::mib(256);
const MAX_ARCHIVE_DEPTH: usize = 4;
/// Each holds a file open until it is read.
const MAX_ARCHIVES: usize = 100;
const MAX_RUST_FILES: usize = 1000;
const MAX_RUST_BYTES: Bytes = Bytes::mib(16);

pub const INSTRUCTORS: &str = "it is the instructor's, not a student's";

pub struct File {
    /// Named by its path in the student's folder, and without its modules.
    pub source: Source,
    pub attempt: Attempt,
    /// Canvas's number for the upload, which rises with time.
    pub upload: u64,
    pub checkout: Option<Rc<Checkout>>,
}

/// A git checkout on disk.
pub struct Checkout {
    pub git_folder: PathBuf,
    /// Its root's path in the student's folder.
    pub root: String,
}

#[derive(Default)]
pub struct Files {
    pub rust: Vec<File>,
    /// Each `Cargo.toml`, which gives only the name of its library.
    pub manifests: Vec<File>,
    pub notes: Vec<Note>,
}

pub fn is_other_archive(name: &str) -> bool {
    [".7z", ".rar", ".tar", ".gz", ".tgz", ".xz", ".bz2", ".zst"]
        .iter()
        .any(|ending| name.to_lowercase().ends_with(ending))
}

/// A node that is yet to be looked at.
#[derive(Clone)]
struct Pending<'a> {
    node: Node,
    path: String,
    part: &'a Part,
    archives: usize,
    checkout: Option<Rc<Checkout>>,
}

struct Walk<'a> {
    intake: &'a Intake<'a>,
    /// Shallow files come first, so that a limit cuts off the deep ones.
    queue: VecDeque<Pending<'a>>,
    entries: usize,
    archives: usize,
    unpacked: Bytes,
    rust_bytes: Bytes,
    files: Files,
}

impl Intake<'_> {
    /// Fails, with the reason, only when the host or the download is at fault.
    pub fn files(&self, submission: &Submission) -> Result<Files, String> {
        let pending = |part| Pending {
            node: Part::clone(part).node,
            path: part.node.name.clone(),
            part,
            archives: 0,
            checkout: None,
        };
        let queue = submission.parts.iter().map(pending).collect();
        let (unpacked, rust_bytes) = Default::default();
        let mut walk = Walk {
            intake: self,
            queue,
            entries: 0,
            archives: 0,
            unpacked,
            rust_bytes,
            files: Files::default(),
        };
        while let Some(next) = walk.queue.pop_front() {
            let shown = if next.path.is_empty() {
                "."
            } else {
                &next.path
            };
            match walk.visit(&next) {
                Ok(()) => {}
                Err(Trouble::Refused(why)) => walk.files.notes.push(Note::review(shown, why)),
                Err(Trouble::Host(why)) => return Err(format!("cannot read {shown}: {why}")),
            }
        }
        Ok(walk.files)
    }
}

impl<'a> Walk<'a> {
    fn visit(&mut self, at: &Pending<'a>) -> Result<(), Trouble> {
        let node = &at.node;
        let problems = &self.intake.names;
        let is_named = || problems.problem_named(&node.name).is_some();
        let reason = match &node.kind {
            Kind::Refused(why) => return Err(Trouble::Refused((*why).to_owned())),
            _ if node.is_litter() => LITTER,
            _ if !at.path.is_empty() && self.intake.is_instructors(node) => INSTRUCTORS,
            Kind::Link(link) => return self.follow(link, at),
            _ if node.is_folder() && node.name == "target" && !is_named() => {
                "it is Cargo's build folder"
            }
            _ if node.is_folder() => return self.descend(at, node.children(self.intake.encoding)?),
            _ if node.is_archive() => return self.unzip(at),
            _ if node.name == "build.rs" && !is_named() => "a build script is never run",
            _ if node.is_rust() => return self.read(at).map(|file| self.files.rust.push(file)),
            _ if names::versions(&node.name).0 == "cargo" && node.name.ends_with(".toml") => {
                let manifest = self.read(at)?;
                self.files.manifests.push(manifest);
                "only the name of its library is used"
            }
            _ if is_other_archive(&node.name) => {
                return Err(Trouble::Refused(
                    "only zip archives are opened; unpack it, or zip its files".into(),
                ));
            }
            _ if is_named() && !is_document(&node.name) => {
                return Err(Trouble::Refused(
                    "it is named after a problem, but is not a .rs file".into(),
                ));
            }
            _ => "it is not a Rust file",
        };
        self.files.notes.push(Note::routine(&at.path, reason));
        Ok(())
    }

    fn follow(&mut self, link: &Path, at: &Pending<'a>) -> Result<(), Trouble> {
        let is_students = |target: &PathBuf| {
            let Kind::Folder(root) = &at.part.node.kind else {
                return false;
            };
            let mut below_root = target.ancestors().take_while(|path| path != root);
            target.starts_with(root)
                && !below_root.any(|path| self.intake.instructors.contains(path))
        };
        match link.canonicalize().ok().filter(is_students) {
            Some(target) if target.is_file() => {
                let node = Node {
                    name: at.node.name.clone(),
                    kind: Kind::File(target),
                };
                self.visit(&Pending { node, ..at.clone() })
            }
            Some(_) => {
                self.files.notes.push(Note::routine(
                    &at.path,
                    "it is a link to something that is looked at anyway",
                ));
                Ok(())
            }
            None => Err(Trouble::Refused(
                "it is a link that leaves the student's folder, or leads nowhere".into(),
            )),
        }
    }

    fn descend(&mut self, at: &Pending<'a>, children: Vec<Node>) -> Result<(), Trouble> {
        if at.path.matches('/').count() >= tree::MAX_FOLDER_DEPTH {
            return Err(Trouble::Refused(tree::TOO_DEEP.to_owned()));
        }
        if self.entries + children.len() > MAX_ENTRIES {
            return Err(Trouble::Refused(format!(
                "it passes the limit of {MAX_ENTRIES} entries for one student"
            )));
        }
        self.entries += children.len();
        if is_whole_class(&children) {
            let why = "it looks like a download of several students, but counts as one; unpack it beside the others";
            self.files.notes.push(Note::review(&at.path, why));
        }
        let git_folder = children
            .iter()
            .find(|node| node.name == ".git" && node.is_folder())
            .and_then(Node::path_on_disk);
        let checkout = git_folder.map(|path| {
            Rc::new(Checkout {
                git_folder: path.to_owned(),
                root: at.path.clone(),
            })
        });
        let checkout = checkout.or(at.checkout.clone());
        self.queue.extend(children.into_iter().map(|node| Pending {
            path: joined(&at.path, &node.name),
            node,
            checkout: checkout.clone(),
            ..*at
        }));
        Ok(())
    }

    fn unzip(&mut self, at: &Pending<'a>) -> Result<(), Trouble> {
        if at.archives == MAX_ARCHIVE_DEPTH {
            return Err(Trouble::Refused(format!(
                "it lies deeper than the limit of {MAX_ARCHIVE_DEPTH} archives"
            )));
        }
        if self.archives == MAX_ARCHIVES {
            return Err(Trouble::Refused(format!(
                "it passes the limit of {MAX_ARCHIVES} archives for one student"
            )));
        }
        if self.unpacked.0.saturating_add(at.node.size().0) > MAX_UNPACKED.0 {
            return Err(Trouble::Refused(format!(
                "it passes the limit of {MAX_UNPACKED} of archives for one student"
            )));
        }
        (self.archives, self.unpacked.0) = (self.archives + 1, self.unpacked.0 + at.node.size().0);
        let max_entries = MAX_ENTRIES.saturating_sub(self.entries);
        let encoding = self.intake.encoding;
        let unzipped = at.node.unzip(Unzipping {
            owner: Owner::Student,
            max_size: MAX_UNPACKED,
            max_entries,
            encoding,
        })?;
        self.files.notes.extend(
            unzipped
                .doubts
                .iter()
                .map(|doubt| Note::review(&at.path, *doubt)),
        );
        self.descend(
            &Pending {
                archives: at.archives + 1,
                checkout: None,
                ..at.clone()
            },
            unzipped.nodes,
        )
    }

    fn read(&mut self, at: &Pending<'a>) -> Result<File, Trouble> {
        if self.files.rust.len() + self.files.manifests.len() == MAX_RUST_FILES
            || self.rust_bytes >= MAX_RUST_BYTES
        {
            let limits = format!("{MAX_RUST_FILES} Rust files or {MAX_RUST_BYTES} of them");
            return Err(Trouble::Refused(format!(
                "it passes the limit of {limits} for one student"
            )));
        }
        self.rust_bytes.0 += Some(at.node.size())
            .filter(|size| *size <= MAX_SOURCE)
            .unwrap_or_default()
            .0;
        let source = Source::new(&at.path, at.node.read(MAX_SOURCE)?);
        let attempt = at.part.attempt;
        let upload = at.part.number;
        Ok(File {
            source,
            attempt,
            upload,
            checkout: at.checkout.clone(),
        })
    }
}

/// A statement or a problem file, which a checkout often holds beside the solution.
fn is_document(name: &str) -> bool {
    [".toml", ".md", ".pdf", ".in", ".ans", ".out"]
        .iter()
        .any(|ending| name.to_lowercase().ends_with(ending))
}
