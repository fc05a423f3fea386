//! Reads one student's Rust files, within limits, and says why each other file is left.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rjudge_base::{Bytes, Mistake};
use rjudge_problem::archive::MAX_FOLDER_DEPTH;
use rjudge_problem::submission::{MAX_SOURCE, Source};

use super::context::{INSTRUCTORS, Intake};
use super::downloads::is_whole_class;
use super::files::{Checkout, File, Files, OtherFile};
use super::listing::Opening;
use super::node::{Kind, LITTER, Node, TOO_DEEP, has_ending, joined};
use super::read_error::{Owner, ReadError};
use super::submission::{Part, Submission};
use super::{archive, pasted};
use crate::grading::Note;
use crate::names;

// Each of these limits is for one student.
const MAX_ENTRIES: usize = 20_000;
const MAX_UNPACKED: Bytes = Bytes::mib(256);
const MAX_ARCHIVE_DEPTH: usize = 4;
/// Each archive holds a file open until it is read.
const MAX_ARCHIVES: usize = 100;
const MAX_RUST_FILES: usize = 1000;
const MAX_RUST_BYTES: Bytes = Bytes::mib(16);
/// How much of a student's other files is searched for pasted Rust.
const MAX_SEARCHED: Bytes = Bytes::mib(64);
/// Students do hand in code as a document, a notebook or a picture.
const MAY_HOLD_A_SOLUTION: [&str; 13] = [
    ".pdf",
    ".doc",
    ".docx",
    ".odt",
    ".rtf",
    ".pages",
    ".ipynb",
    "link.html",
    ".png",
    ".jpg",
    ".jpeg",
    ".heic",
    ".bak",
];

/// A node that is yet to be looked at.
#[derive(Clone)]
struct Pending<'a> {
    node: Node,
    path: String,
    part: &'a Part,
    /// How many archives it lies in.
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
    searched: Bytes,
    files: Files,
}

impl Intake<'_> {
    /// Fails, with the reason, only when the host or the download is at fault.
    pub fn files(&self, submission: &Submission) -> Result<Files, Mistake> {
        let queue = submission.parts.iter().map(Pending::of).collect();
        let mut walk = Walk {
            intake: self,
            queue,
            entries: 0,
            archives: 0,
            unpacked: Bytes(0),
            rust_bytes: Bytes(0),
            searched: Bytes(0),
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
                Err(ReadError::Refused(why)) => walk.files.notes.push(Note::review(shown, why)),
                Err(why @ (ReadError::Host(_) | ReadError::Download { .. })) => {
                    return Err(format!("cannot read {shown}: {why}").into());
                }
            }
        }
        Ok(walk.files)
    }
}

impl<'a> Walk<'a> {
    fn visit(&mut self, at: &Pending<'a>) -> Result<(), ReadError> {
        let node = &at.node;
        let problems = &self.intake.names;
        let is_named = || problems.problem_named(&node.name).is_some();
        let reason = match &node.kind {
            Kind::Refused(why) => return Err(ReadError::Refused((*why).to_owned())),
            _ if node.is_litter() => {
                if node.is_rust() && !node.name.starts_with("._") {
                    self.files.unread.push(at.path.clone());
                }
                LITTER
            }
            _ if !at.path.is_empty() && self.intake.is_instructors(node) => INSTRUCTORS,
            Kind::Link(link) => return self.follow(link, at),
            _ if node.is_folder() && node.name == "target" && !is_named() => {
                "it is Cargo's build folder"
            }
            _ if node.is_folder() => return self.descend(at, node.children(self.intake.encoding)?),
            _ if node.is_archive() => return self.open_archive(at),
            _ if node.name == "build.rs" && !is_named() => {
                self.files.has_build_script = true;
                "a build script is never run"
            }
            _ if node.is_rust() => {
                let file = self.read(at)?;
                self.files.rust.push(file);
                return Ok(());
            }
            _ if names::versions(&node.name).0 == "cargo" && node.name.ends_with(".toml") => {
                let manifest = self.read(at)?;
                self.files.manifests.push(manifest);
                "only the names and places of its own crates are used"
            }
            _ => return self.visit_other(at),
        };
        self.files.notes.push(Note::routine(&at.path, reason));
        Ok(())
    }

    /// Looks at a file that is neither named as Rust nor an archive that can be opened.
    fn visit_other(&mut self, at: &Pending<'a>) -> Result<(), ReadError> {
        let node = &at.node;
        if node.is_unsupported_archive() {
            let why = "only zip, tar and 7z archives are opened; unpack it, or zip its files";
            return Err(ReadError::Refused(why.into()));
        }
        self.files.others.push(OtherFile {
            path: at.path.clone(),
            attempt: at.part.attempt,
            node: node.clone(),
        });
        if self.take_pasted(at)? {
            return Ok(());
        }
        if self.intake.names.problem_named(&node.name).is_some() && !is_document(&node.name) {
            let why = "it is named after a problem, but is not a .rs file";
            return Err(ReadError::Refused(why.into()));
        }
        let is_unsearched = pasted::may_hold_rust(node)
            && (node.size() > MAX_SOURCE || self.searched >= MAX_SEARCHED);
        if is_unsearched || has_ending(&node.name, &MAY_HOLD_A_SOLUTION) {
            self.files.unread.push(at.path.clone());
        }
        self.files
            .notes
            .push(Note::routine(&at.path, "it is not a Rust file"));
        Ok(())
    }

    fn follow(&mut self, link: &Path, at: &Pending<'a>) -> Result<(), ReadError> {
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
            None => Err(ReadError::Refused(
                "it is a link that leaves the student's folder, or leads nowhere".into(),
            )),
        }
    }

    fn descend(&mut self, at: &Pending<'a>, children: Vec<Node>) -> Result<(), ReadError> {
        if at.path.matches('/').count() >= MAX_FOLDER_DEPTH {
            return Err(ReadError::Refused(TOO_DEEP.to_owned()));
        }
        if self.entries + children.len() > MAX_ENTRIES {
            return Err(past_limit(&format!("{MAX_ENTRIES} entries")));
        }
        self.entries += children.len();
        if is_whole_class(&children) {
            let why = "it looks like a download of several students, but counts as one; \
                       unpack it beside the others";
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

    fn open_archive(&mut self, at: &Pending<'a>) -> Result<(), ReadError> {
        if at.archives == MAX_ARCHIVE_DEPTH {
            return Err(ReadError::Refused(format!(
                "it lies deeper than the limit of {MAX_ARCHIVE_DEPTH} archives"
            )));
        }
        if self.archives == MAX_ARCHIVES {
            return Err(past_limit(&format!("{MAX_ARCHIVES} archives")));
        }
        if self.unpacked.0.saturating_add(at.node.size().0) > MAX_UNPACKED.0 {
            return Err(past_limit(&format!("{MAX_UNPACKED} of archives")));
        }
        let left = Bytes(MAX_UNPACKED.0 - self.unpacked.0);
        self.archives += 1;
        self.unpacked.0 += at.node.size().0;
        let how = Opening {
            owner: Owner::Student,
            max_size: left,
            max_entries: MAX_ENTRIES.saturating_sub(self.entries),
            encoding: self.intake.encoding,
        };
        let opened = archive::open(&at.node, how);
        let unpacked = match &opened {
            Ok(contents) => contents.unpacked.0,
            // It is not known how much of a damaged archive was unpacked. Charging a share of the
            // limit bounds the work on many of them, and still leaves room for a sound one.
            Err(_) => left.0 / 8,
        };
        self.unpacked.0 += unpacked.saturating_sub(at.node.size().0);
        let contents = opened?;
        let doubts = contents
            .doubts
            .iter()
            .map(|doubt| Note::review(&at.path, doubt));
        self.files.notes.extend(doubts);
        let inside = Pending {
            archives: at.archives + 1,
            checkout: None,
            ..at.clone()
        };
        self.descend(&inside, contents.nodes)
    }

    /// Takes the Rust in a file that is not named as Rust. Returns whether there was any.
    fn take_pasted(&mut self, at: &Pending<'a>) -> Result<bool, ReadError> {
        if !pasted::may_hold_rust(&at.node) || self.searched >= MAX_SEARCHED {
            return Ok(false);
        }
        self.searched.0 += at.node.size().min(MAX_SOURCE).0;
        let Some(code) = pasted::rust_in(&at.node)? else {
            return Ok(false);
        };
        self.count_source(at)?;
        let file = File {
            is_pasted: true,
            ..at.file(code)
        };
        self.files.rust.push(file);
        Ok(true)
    }

    fn count_source(&mut self, at: &Pending<'a>) -> Result<(), ReadError> {
        if self.files.rust.len() + self.files.manifests.len() == MAX_RUST_FILES
            || self.rust_bytes >= MAX_RUST_BYTES
        {
            let limits = format!("{MAX_RUST_FILES} Rust files or {MAX_RUST_BYTES} of them");
            return Err(past_limit(&limits));
        }
        // A larger file is refused without being read.
        let size = at.node.size();
        if size <= MAX_SOURCE {
            self.rust_bytes.0 += size.0;
        }
        Ok(())
    }

    fn read(&mut self, at: &Pending<'a>) -> Result<File, ReadError> {
        self.count_source(at)?;
        Ok(at.file(at.node.read(MAX_SOURCE)?))
    }
}

impl<'a> Pending<'a> {
    fn of(part: &'a Part) -> Self {
        Self {
            node: part.node.clone(),
            path: part.node.name.clone(),
            part,
            archives: 0,
            checkout: None,
        }
    }

    fn file(&self, contents: impl AsRef<[u8]>) -> File {
        File {
            source: Source::new(&self.path, contents),
            attempt: self.part.attempt,
            upload: self.part.number,
            checkout: self.checkout.clone(),
            is_pasted: false,
        }
    }
}

fn past_limit(limit: &str) -> ReadError {
    ReadError::Refused(format!("it passes the limit of {limit} for one student"))
}

/// Whether this is a statement or a problem file, which a checkout often holds beside the solution.
fn is_document(name: &str) -> bool {
    has_ending(name, &[".toml", ".md", ".pdf", ".in", ".ans", ".out"])
}
