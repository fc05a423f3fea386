//! Sees through the folders and archives that wrap a class, such as `Downloads/week 1.zip`.

use std::collections::HashSet;

use rjudge_base::Bytes;

use super::archive;
use super::context::Intake;
use super::downloads::{is_download, lms_of, uploads};
use super::listing::Opening;
use super::lms::{ANONYMOUS, Lms};
use super::node::{Kind, MAX_CLASS_ENTRIES, Node, has_ending, joined};
use super::read_error::{Owner, ReadError};
use crate::grading::{Note, folded};
use crate::names;

/// How many folders and archives may wrap a class.
const MAX_WRAPPERS: usize = 8;
/// How many downloads, such as one for each section, may lie side by side.
const MAX_DOWNLOADS: usize = 50;
pub const MAX_CLASS_ARCHIVE: Bytes = Bytes::mib(16 << 10);
/// An archive among others is unpacked before it is known to be a class's and not a student's.
const MAX_INNER_ARCHIVE: Bytes = Bytes::mib(1024);

/// A folder or an archive that holds students.
pub(super) struct Opened {
    pub name: String,
    pub nodes: Vec<Node>,
    pub notes: Vec<Note>,
}

impl Intake<'_> {
    /// Lists a folder or an archive that lies at `path` and that may hold a class.
    pub(super) fn open(
        &self,
        node: &Node,
        path: &str,
        max_size: Bytes,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<Node>, ReadError> {
        if node.is_folder() {
            return node.children(self.encoding);
        }
        if let Kind::Refused(why) = node.kind {
            return Err(ReadError::Refused(why.to_owned()));
        }
        let how = Opening {
            owner: Owner::Instructor,
            max_size,
            max_entries: MAX_CLASS_ENTRIES,
            encoding: self.encoding,
        };
        let contents = archive::open(node, how)?;
        let path = joined(path, &node.name);
        notes.extend(
            contents
                .doubts
                .iter()
                .map(|doubt| Note::review(&path, doubt)),
        );
        Ok(contents.nodes)
    }

    /// Whether the container `name`, which is the only one in `outer`, wraps a class rather than
    /// one student's work.
    fn wraps_a_class(&self, outer: &str, name: &str, nodes: &[Node], depth: usize) -> bool {
        let is_students_own = |node: &Node| {
            ["Cargo.toml", "src"].contains(&node.name.as_str())
                || (!self.is_instructors(node) && self.names.problem_named(&node.name).is_some())
        };
        let stem = folded(names::stem(name));
        let sounds_like_it = stem == folded(names::stem(outer))
            || stem.contains("submissions")
            || stem.ends_with("export");
        let containers: Vec<&Node> = nodes.iter().filter(|node| node.is_container()).collect();
        if is_download(nodes) {
            true
        } else if depth >= MAX_WRAPPERS || nodes.iter().any(is_students_own) {
            false
        } else if sounds_like_it {
            true
        } else if nodes.iter().any(|node| node.is_rust() && !node.is_litter()) {
            false
        } else if let [only] = containers[..] {
            self.open(only, "", inner_limit(only), &mut Vec::new())
                .is_ok_and(|inner| self.wraps_a_class("", &only.name, &inner, depth + 1))
        } else {
            let students = containers
                .iter()
                .filter(|node| !names::is_part_of_a_solution(&node.name));
            students.count() > 1
        }
    }

    /// Opens the containers among `nodes`, if they hold classes rather than students.
    pub(super) fn wrapped(&self, outer: &str, nodes: &[Node], path: &str) -> Option<Vec<Opened>> {
        let containers: Vec<&Node> = nodes.iter().filter(|node| node.is_container()).collect();
        if containers.is_empty()
            || is_download(nodes)
            || containers.len() > MAX_DOWNLOADS
            || path.matches('/').count() >= MAX_WRAPPERS
        {
            return None;
        }
        let open = |node: &&Node| {
            let mut notes = Vec::new();
            let inner = self.open(node, path, inner_limit(node), &mut notes).ok()?;
            let is_class = if containers.len() == 1 && !nodes.iter().any(Node::is_rust) {
                self.wraps_a_class(outer, &node.name, &inner, 0)
            } else {
                is_download(&inner)
            };
            is_class.then(|| Opened {
                name: node.name.clone(),
                nodes: inner,
                notes,
            })
        };
        let classes: Vec<_> = containers.iter().map(open).collect::<Option<_>>()?;
        has_enough_canvas_names(&classes).then_some(classes)
    }
}

/// Every student's folder may hold a file such as `hw_1_2_sum.rs`. That looks like a name from
/// Canvas, but real downloads have at least as many different names as there are downloads.
fn has_enough_canvas_names(classes: &[Opened]) -> bool {
    let mut downloads = 0;
    let mut students = HashSet::new();
    for class in classes {
        if lms_of(&class.nodes) != Some(Lms::Canvas) {
            continue;
        }
        downloads += 1;
        for upload in uploads(Lms::Canvas, &class.nodes) {
            students.insert(if upload.student == ANONYMOUS {
                upload.key
            } else {
                upload.student
            });
        }
    }
    students.len() >= downloads
}

/// A zip on disk is listed without copying or unpacking it, so its size costs nothing.
fn inner_limit(node: &Node) -> Bytes {
    if node.path_on_disk().is_some() && has_ending(&node.name, &[".zip"]) {
        MAX_CLASS_ARCHIVE
    } else {
        MAX_INNER_ARCHIVE
    }
}
