//! Finds the students of a class, and gives each their files.

use std::collections::HashSet;
use std::path::Path;

use super::collector::Sorting;
use super::context::{INSTRUCTORS, Intake};
use super::downloads::{export_metadata, lms_of};
use super::node::{Kind, LITTER, Node, has_ending, joined};
use super::pasted;
use super::read_error::{ReadError, unreadable};
use super::submission::{Attempt, Class, Part};
use super::wrappers::MAX_CLASS_ARCHIVE;
use crate::error::InputError;
use crate::grading::{Note, Student};
use crate::names;
use crate::roster::MAX_STUDENTS;

/// A folder's name, or an archive's name without its ending.
fn own_name(node: &Node) -> &str {
    if node.is_folder() {
        &node.name
    } else {
        names::stem(&node.name)
    }
}

impl Intake<'_> {
    /// Finds the students in a folder or an archive.
    pub fn class(&self, path: &Path) -> Result<Class, InputError> {
        self.read_class(path).map_err(|why| unreadable(path, why))
    }

    fn read_class(&self, path: &Path) -> Result<Class, ReadError> {
        let root = Node::at(path)?;
        let mut sorting = Sorting::default();
        let nodes = self.open(&root, "", MAX_CLASS_ARCHIVE, &mut sorting.notes)?;
        self.sort(&root.name, nodes, "", &mut sorting)?;
        if sorting.submissions.len() > MAX_STUDENTS {
            return Err(ReadError::Download {
                why: format!("it has more students than the limit of {MAX_STUDENTS}"),
                cure: "split it",
            });
        }
        Ok(Class {
            submissions: sorting.submissions.into_values().collect(),
            notes: sorting.notes,
            moodle: None,
        })
    }

    /// Gives each of `nodes` to its student. They lie in the container `name`, at `path`.
    fn sort(
        &self,
        name: &str,
        mut nodes: Vec<Node>,
        path: &str,
        sorting: &mut Sorting,
    ) -> Result<(), ReadError> {
        for node in nodes.extract_if(.., |node| node.is_litter() || self.is_instructors(node)) {
            let why = if node.is_litter() {
                LITTER
            } else {
                INSTRUCTORS
            };
            sorting
                .notes
                .push(Note::routine(&joined(path, &node.name), why));
        }
        let has = |name: &str| nodes.iter().any(|node| node.name == name);
        if has("Cargo.toml") && has("src") {
            return Err(ReadError::Download {
                why: "it is one Cargo project, not a class".to_owned(),
                cure: "`rjudge check` grades one",
            });
        }
        if let Some(classes) = self.wrapped(name, &nodes, path) {
            nodes.retain(|node| !node.is_container());
            for class in classes {
                let path = joined(path, &class.name);
                let why = "it is read as holding students, not as one student";
                sorting.notes.extend(class.notes);
                sorting.notes.push(Note::routine(&path, why));
                self.sort(&class.name, class.nodes, &path, sorting)?;
            }
        } else if export_metadata(&nodes).is_some() {
            nodes = self.sort_gradescope(nodes, path, sorting)?;
        } else if let Some(lms) = lms_of(&nodes) {
            nodes = self.sort_uploads(lms, nodes, sorting);
        }
        let named = nodes
            .iter()
            .filter(|node| node.is_container())
            .map(|node| own_name(node).to_owned())
            .collect();
        for node in nodes {
            self.sort_by_name(node, path, &named, sorting);
        }
        Ok(())
    }

    /// The student that a folder, an archive or a Rust file is named after, or why there is none.
    fn student_named<'a>(&self, node: &'a Node, path: &str) -> Result<&'a str, Note> {
        let stem = names::stem(&node.name);
        let holds_rust = || pasted::rust_in(node).is_ok_and(|rust| rust.is_some());
        // A README beside the students may hold Rust too, so a text file must name a problem.
        let is_rust_in_text = || {
            has_ending(&node.name, &[".txt"])
                && self.names.problem_within(stem).is_some()
                && holds_rust()
        };
        let why = if let Kind::Link(_) = node.kind {
            "a link is not followed; put the files here"
        } else if let Kind::Refused(why) = node.kind {
            why
        } else if node.is_container() || node.is_unsupported_archive() {
            return Ok(own_name(node));
        } else if node.is_rust() || is_rust_in_text() {
            match self.names.without_problem(stem) {
                Some(student) => return Ok(student),
                None => "its name tells no student; put it in a student's folder",
            }
        } else if holds_rust() {
            "it holds Rust, but is in no student's folder; put it in one"
        } else {
            return Err(Note::routine(path, "it is in no student's folder"));
        };
        Err(Note::review(path, why))
    }

    /// Gives `node` to the student that it is named after. `named` are the containers beside it.
    fn sort_by_name(&self, node: Node, path: &str, named: &HashSet<String>, sorting: &mut Sorting) {
        let path = joined(path, &node.name);
        let mut id = match self.student_named(&node, &path) {
            Ok(id) => id,
            Err(note) => return sorting.notes.push(note),
        };
        let mut attempt = Attempt::default();
        // Two people may have the logins `sam` and `sam-2`, but nobody has `sam (2)`.
        let is_clear_mark = |mark: &str| mark.contains('(') || mark.contains(char::is_alphabetic);
        let doubt = match names::version(id).filter(|(base, _)| named.contains(*base)) {
            Some((base, number)) if is_clear_mark(&id[base.len()..]) => {
                id = base;
                attempt.repeat = number;
                Some(format!("it is taken for a later attempt by {base}"))
            }
            Some((base, _)) => Some(format!(
                "it is graded as a student, though it may be a later attempt by {base}"
            )),
            None => self.names.exactly(id).map(|_| {
                "it is graded as a student, though it is named after a problem; \
                 give each student a folder"
                    .to_owned()
            }),
        };
        sorting
            .notes
            .extend(doubt.map(|doubt| Note::review(&path, doubt)));
        let key = format!("name {id}");
        let student = Student::new(id);
        sorting.add(key, student, Some(Part::whole(node, attempt)));
    }
}
