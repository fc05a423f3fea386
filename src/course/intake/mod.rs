//! Works out whose files are whose, in a folder or an LMS's download. No source is read yet.

pub mod files;
pub mod gradescope;
mod lms;
mod tree;
#[cfg(test)]
mod tree_tests;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use jiff::Timestamp;
use jiff::civil::DateTime;

use super::error::InputError;
use super::names::{self, ProblemNames};
use super::roster::MAX_STUDENTS;
use crate::base::{Bytes, text};
use crate::grading::{Assignment, Note, Student, folded};
use crate::problem::{Folder, Reference, catalogue};
use lms::{Lms, Upload};
use tree::{Kind, Node, Owner, Trouble, Unzipping};

/// How many folders and archives may wrap a class.
const MAX_WRAPPERS: usize = 8;
/// How many downloads, such as one for each section, may lie side by side.
const MAX_DOWNLOADS: usize = 50;
const MAX_RECEIPT: Bytes = Bytes::mib(1);
const LITTER: &str = "it is hidden, or was left by a tool";

/// What one student handed in.
#[derive(Clone, Default)]
pub struct Submission {
    pub student: Student,
    parts: Vec<Part>,
    /// When the roster says that it was handed in.
    pub stated_time: Option<Timestamp>,
}

#[derive(Clone)]
struct Part {
    /// Under the student's own name for it, which is empty for the student's whole folder.
    node: Node,
    attempt: Attempt,
    /// Canvas's number for the upload, which rises with time.
    number: u64,
}

/// What the LMS tells of when something was handed in. A later attempt sorts later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Attempt {
    pub time: Option<Timestamp>,
    /// By the LMS's clock, whose zone only the assignment can tell.
    pub local_time: Option<DateTime>,
    /// Canvas tells no time, only whether it was late.
    pub is_flagged_late: Option<bool>,
    /// The number that marks a folder as a resubmission, as in `student (2)`.
    pub repeat: u32,
}

#[derive(Default)]
pub struct Class {
    pub submissions: Vec<Submission>,
    pub notes: Vec<Note>,
}

/// Reads students' files for one assignment.
pub struct Intake<'a> {
    pub assignment: &'a Assignment,
    pub names: ProblemNames,
    encoding: Option<&'static Encoding>,
    /// Files and folders that are the instructor's, should they lie among the students'.
    instructors: HashSet<PathBuf>,
}

impl Submission {
    /// With no files yet.
    pub fn of(student: Student) -> Self {
        Self {
            student,
            ..Self::default()
        }
    }

    /// One student's folder, archive or file.
    pub fn at(path: &Path, student: Student) -> Result<Self, InputError> {
        let node = Node::at(path).map_err(|error| unreadable(path, &error))?;
        Ok(Self {
            student,
            parts: vec![Part::whole(node, Attempt::default())],
            stated_time: None,
        })
    }
}

impl Part {
    fn whole(node: Node, attempt: Attempt) -> Self {
        Self {
            node: if node.is_folder() {
                Node {
                    name: String::new(),
                    ..node
                }
            } else {
                node
            },
            attempt,
            number: 0,
        }
    }
}

fn unreadable(path: &Path, why: &dyn std::fmt::Display) -> InputError {
    let why = why.to_string();
    let cure = if why.contains("; ") {
        ""
    } else {
        "; name a folder or a zip file"
    };
    InputError(format!("cannot read {}: {why}{cure}", path.display()))
}

fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() {
        [folder, name].concat()
    } else {
        format!("{folder}/{name}")
    }
}

fn lms_of(nodes: &[Node]) -> Option<Lms> {
    Lms::of(
        nodes
            .iter()
            .filter(|node| !node.is_litter())
            .map(|node| (node.name.as_str(), node.is_folder())),
    )
}

fn export_metadata(nodes: &[Node]) -> Option<&Node> {
    nodes
        .iter()
        .find(|node| node.name.eq_ignore_ascii_case(gradescope::EXPORT_METADATA))
}

fn is_download(nodes: &[Node]) -> bool {
    lms_of(nodes).is_some() || export_metadata(nodes).is_some()
}

/// Whether `nodes` are a download that holds the work of more than one student.
fn is_whole_class(nodes: &[Node]) -> bool {
    let uploads = lms_of(nodes).into_iter().flat_map(|lms| {
        nodes
            .iter()
            .filter_map(move |it| lms.parse(&it.name, it.is_folder()))
    });
    export_metadata(nodes).is_some()
        || uploads
            .map(|upload| upload.student)
            .collect::<HashSet<_>>()
            .len()
            > 1
}

fn is_container(node: &Node) -> bool {
    (node.is_folder() || node.is_archive()) && !node.is_litter()
}

/// A folder's name, or an archive's without its ending.
fn own_name(node: &Node) -> &str {
    if node.is_folder() {
        &node.name
    } else {
        names::stem(&node.name)
    }
}

/// A folder or an archive that holds students.
struct Opened {
    name: String,
    nodes: Vec<Node>,
    notes: Vec<Note>,
}

/// Submissions by what tells their students apart, while a class is read.
#[derive(Default)]
struct Sorting {
    submissions: BTreeMap<String, Submission>,
    notes: Vec<Note>,
}

impl Sorting {
    fn add(&mut self, key: String, student: Student, part: Option<Part>) {
        self.submissions
            .entry(key)
            .or_insert_with(|| Submission::of(student))
            .parts
            .extend(part);
    }
}

impl<'a> Intake<'a> {
    /// `outputs` is where the results go. `encoding` is for names that are not in UTF-8.
    pub fn new(
        assignment: &'a Assignment,
        outputs: Option<&Path>,
        encoding: Option<&'static Encoding>,
    ) -> Self {
        let mut paths = Vec::from_iter(outputs.map(Path::to_owned));
        for problem in assignment.tasks.iter().map(|task| &task.problem) {
            let Folder::Disk(folder) = &problem.folder else {
                continue;
            };
            let reference = problem
                .reference
                .iter()
                .filter_map(|reference| match reference {
                    Reference::Source(source) => Some(source),
                    Reference::Builtin(_) => None,
                });
            let solutions = reference.chain(problem.solutions.iter().map(|known| &known.source));
            paths.extend(solutions.map(|source| folder.join(source.name.replace('\\', "/"))));
            // A student may well work inside the student's copy of a problem.
            let is_full_copy =
                problem.reference.is_some() || problem.written.iter().any(|test| !test.is_public);
            let has_own_folder = Path::new(&problem.file.name).ends_with(catalogue::PROBLEM_FILE);
            paths.extend((is_full_copy && has_own_folder).then(|| folder.join(".")));
        }
        let instructors = paths
            .iter()
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        Self {
            assignment,
            names: ProblemNames::of(assignment),
            encoding,
            instructors,
        }
    }

    fn is_instructors(&self, node: &Node) -> bool {
        node.path_on_disk()
            .is_some_and(|path| self.instructors.contains(path))
    }

    /// Finds the students in a folder or an archive.
    pub fn class(&self, path: &Path) -> Result<Class, InputError> {
        let root = Node::at(path).map_err(|error| unreadable(path, &error))?;
        let mut sorting = Sorting::default();
        let nodes = self
            .open(&root, "", &mut sorting.notes)
            .map_err(|why| unreadable(path, &why))?;
        self.sort(&root.name, nodes, "", &mut sorting)
            .map_err(|why| unreadable(path, &why))?;
        if sorting.submissions.len() > MAX_STUDENTS {
            return Err(unreadable(
                path,
                &format!("it has more students than the limit of {MAX_STUDENTS}; split it"),
            ));
        }
        Ok(Class {
            submissions: sorting.submissions.into_values().collect(),
            notes: sorting.notes,
        })
    }

    fn open(&self, node: &Node, path: &str, notes: &mut Vec<Note>) -> Result<Vec<Node>, Trouble> {
        if node.is_folder() {
            return node.children(self.encoding);
        }
        if let Kind::Refused(why) = node.kind {
            return Err(Trouble::Refused(why.to_owned()));
        }
        let unzipped = node.unzip(Unzipping {
            owner: Owner::Instructor,
            max_size: if node.path_on_disk().is_some() {
                tree::MAX_CLASS_ARCHIVE
            } else {
                tree::MAX_INNER_ARCHIVE
            },
            max_entries: tree::MAX_CLASS_ENTRIES,
            encoding: self.encoding,
        })?;
        notes.extend(
            unzipped
                .doubts
                .iter()
                .map(|doubt| Note::review(&joined(path, &node.name), *doubt)),
        );
        Ok(unzipped.nodes)
    }

    /// Whether a container called `name`, the only one in `outer`, wraps a class rather than one student's work.
    fn wraps_a_class(&self, outer: &str, name: &str, nodes: &[Node], depth: usize) -> bool {
        let is_students_own = |node: &Node| {
            ["Cargo.toml", "src"].contains(&node.name.as_str())
                || (!self.is_instructors(node) && self.names.problem_named(&node.name).is_some())
        };
        let stem = folded(names::stem(name));
        let sounds_like_it = stem == folded(names::stem(outer))
            || stem.contains("submissions")
            || stem.ends_with("export");
        let containers: Vec<&Node> = nodes.iter().filter(|node| is_container(node)).collect();
        match containers[..] {
            _ if is_download(nodes) => true,
            _ if depth >= MAX_WRAPPERS || nodes.iter().any(is_students_own) => false,
            _ if sounds_like_it => true,
            _ if nodes.iter().any(|node| node.is_rust() && !node.is_litter()) => false,
            [only] => self
                .open(only, "", &mut Vec::new())
                .is_ok_and(|inner| self.wraps_a_class("", &only.name, &inner, depth + 1)),
            _ => {
                containers
                    .iter()
                    .filter(|node| !names::is_part_of_a_solution(&node.name))
                    .count()
                    > 1
            }
        }
    }

    /// The containers among `nodes`, opened, if they hold classes rather than students.
    fn wrapped(&self, outer: &str, nodes: &[Node], path: &str) -> Option<Vec<Opened>> {
        let containers: Vec<&Node> = nodes.iter().filter(|node| is_container(node)).collect();
        if containers.is_empty()
            || is_download(nodes)
            || containers.len() > MAX_DOWNLOADS
            || path.matches('/').count() >= MAX_WRAPPERS
        {
            return None;
        }
        let open = |node: &&Node| {
            let mut notes = Vec::new();
            let inner = self.open(node, path, &mut notes).ok()?;
            let is_class = match containers.len() {
                1 if !nodes.iter().any(Node::is_rust) => {
                    self.wraps_a_class(outer, &node.name, &inner, 0)
                }
                _ => is_download(&inner),
            };
            is_class.then(|| Opened {
                name: node.name.clone(),
                nodes: inner,
                notes,
            })
        };
        let classes: Vec<_> = containers.iter().map(open).collect::<Option<_>>()?;
        // Every student's folder may hold a file such as `hw_1_2_sum.rs`, which does not make each a download.
        let uploads = classes
            .iter()
            .filter(|class| lms_of(&class.nodes) == Some(Lms::Canvas))
            .map(|class| {
                let uploads = class
                    .nodes
                    .iter()
                    .filter_map(|node| Lms::Canvas.parse(&node.name, node.is_folder()));
                uploads
                    .map(|it| {
                        if it.student == "anon" {
                            it.key
                        } else {
                            it.student
                        }
                    })
                    .collect::<Vec<_>>()
            });
        let uploads: Vec<Vec<&str>> = uploads.collect();
        let has_enough_names =
            uploads.iter().flatten().collect::<HashSet<_>>().len() >= uploads.len();
        has_enough_names.then_some(classes)
    }

    /// Deals out what lies in the container `name`, at `path`.
    fn sort(
        &self,
        name: &str,
        nodes: Vec<Node>,
        path: &str,
        sorting: &mut Sorting,
    ) -> Result<(), Trouble> {
        let (skipped, mut nodes): (Vec<Node>, Vec<Node>) = nodes
            .into_iter()
            .partition(|node| node.is_litter() || self.is_instructors(node));
        sorting.notes.extend(skipped.iter().map(|node| {
            Note::routine(
                &joined(path, &node.name),
                if node.is_litter() {
                    LITTER
                } else {
                    files::INSTRUCTORS
                },
            )
        }));
        if nodes.iter().any(|node| node.name == "Cargo.toml")
            && nodes.iter().any(|node| node.name == "src")
        {
            return Err(Trouble::Refused(
                "it is one Cargo project, not a class; `rjudge check` grades one".into(),
            ));
        }
        if let Some(classes) = self.wrapped(name, &nodes, path) {
            nodes.retain(|node| !is_container(node));
            for Opened {
                name: inner_name,
                nodes: inner,
                notes,
            } in classes
            {
                let inner_path = joined(path, &inner_name);
                sorting.notes.extend(notes);
                sorting.notes.push(Note::routine(
                    &inner_path,
                    "it is read as holding students, not as one student",
                ));
                self.sort(&inner_name, inner, &inner_path, sorting)?;
            }
        } else if export_metadata(&nodes).is_some() {
            nodes = self.sort_gradescope(nodes, path, sorting)?;
        } else if let Some(lms) = lms_of(&nodes) {
            nodes = self.sort_uploads(lms, nodes, sorting);
        }
        let named = nodes
            .iter()
            .filter(|node| is_container(node))
            .map(|node| own_name(node).to_owned())
            .collect();
        nodes
            .into_iter()
            .for_each(|node| self.sort_by_name(node, path, &named, sorting));
        Ok(())
    }

    /// A folder, an archive or a Rust file that is named after its student. `named` are the containers beside it.
    fn sort_by_name(&self, node: Node, path: &str, named: &HashSet<String>, sorting: &mut Sorting) {
        let at = joined(path, &node.name);
        let id = match &node.kind {
            Kind::Link(_) => {
                return sorting.notes.push(Note::review(
                    &at,
                    "a link is not followed; put the files here",
                ));
            }
            Kind::Refused(why) => return sorting.notes.push(Note::review(&at, *why)),
            _ if is_container(&node) || files::is_other_archive(&node.name) => {
                Some(own_name(&node))
            }
            _ if node.is_rust() => self.names.without_problem(names::stem(&node.name)),
            _ => {
                return sorting
                    .notes
                    .push(Note::routine(&at, "it is in no student's folder"));
            }
        };
        let Some(id) = id else {
            return sorting.notes.push(Note::review(
                &at,
                "its name tells no student; put it in a student's folder",
            ));
        };
        let (id, repeat, doubt) = match names::version(id).filter(|(base, _)| named.contains(*base))
        {
            // Two people may well have the logins `sam` and `sam-2`, but none has `sam (2)` or `sam_v2`.
            Some((base, number))
                if id[base.len()..]
                    .contains(|letter: char| letter == '(' || letter.is_alphabetic()) =>
            {
                (
                    base,
                    number,
                    Some(format!("it is taken for a later attempt by {base}")),
                )
            }
            Some((base, _)) => (
                id,
                0,
                Some(format!(
                    "it is graded as a student, though it may be a later attempt by {base}"
                )),
            ),
            None => {
                let why = "it is graded as a student, though it is named after a problem; give each student a folder";
                (id, 0, self.names.exactly(id).map(|_| why.to_owned()))
            }
        };
        sorting
            .notes
            .extend(doubt.map(|doubt| Note::review(&at, doubt)));
        let key = format!("name {id}");
        let student = Student::new(id);
        sorting.add(
            key,
            student,
            Some(Part::whole(
                node,
                Attempt {
                    repeat,
                    ..Attempt::default()
                },
            )),
        );
    }

    /// Returns the nodes that do not follow the pattern.
    fn sort_uploads(&self, lms: Lms, nodes: Vec<Node>, sorting: &mut Sorting) -> Vec<Node> {
        let (named, rest): (Vec<Node>, Vec<Node>) = nodes
            .into_iter()
            .partition(|node| lms.parse(&node.name, node.is_folder()).is_some());
        let uploads: Vec<Upload> = named
            .iter()
            .filter_map(|node| lms.parse(&node.name, node.is_folder()))
            .collect();
        let title_length =
            lms::title_length(&uploads.iter().map(|upload| upload.key).collect::<Vec<_>>());
        for (node, upload) in named.iter().zip(uploads) {
            // Files such as `ann_2027_01_a.rs` and `bo_2027_01_a.rs` pass for Canvas's, and must not be merged.
            let name = if lms == Lms::Canvas {
                upload.student
            } else {
                ""
            };
            let key = format!("{lms:?} {} {name}", upload.key);
            let number = Some(upload.key.to_owned());
            let plain = Student::new(if upload.student.is_empty() {
                upload.key
            } else {
                upload.student
            });
            let student = match lms {
                Lms::Canvas if upload.student == "anon" => {
                    Student::new(&format!("anon_{}", upload.key))
                }
                Lms::Canvas => Student {
                    canvas_id: number,
                    ..plain
                },
                Lms::Moodle => Student {
                    name: Some(plain.id.0.clone()),
                    moodle_id: number,
                    ..plain
                },
                Lms::Blackboard => with_login(&upload.key[title_length..], None),
            };
            let is_receipt = lms == Lms::Blackboard && upload.file.is_empty();
            let attempt = Attempt {
                time: upload.time.and_then(|time| {
                    self.assignment
                        .schedule
                        .zone
                        .as_ref()?
                        .to_timestamp(time)
                        .ok()
                }),
                local_time: upload.time,
                is_flagged_late: (lms == Lms::Canvas).then_some(upload.is_late),
                repeat: 0,
            };
            let own = Node {
                name: upload.file.to_owned(),
                kind: node.kind.clone(),
            };
            sorting.add(
                key.clone(),
                student,
                Some(Part {
                    node: own,
                    attempt,
                    number: upload.number,
                })
                .filter(|_| !is_receipt),
            );
            let receipt = is_receipt
                .then(|| text::decode(&node.read(MAX_RECEIPT).ok()?).ok())
                .flatten();
            let named = receipt.as_deref().and_then(lms::receipt);
            if let Some((name, login)) =
                named.filter(|(_, login)| upload.key.ends_with(&format!("_{login}")))
            {
                sorting.submissions.entry(key).or_default().student = with_login(login, Some(name));
            }
        }
        rest
    }

    /// Returns the nodes that the metadata does not account for.
    fn sort_gradescope(
        &self,
        mut nodes: Vec<Node>,
        path: &str,
        sorting: &mut Sorting,
    ) -> Result<Vec<Node>, Trouble> {
        let metadata = export_metadata(&nodes)
            .map(|node| node.read(gradescope::MAX_METADATA))
            .transpose()?;
        let mut records = gradescope::records(&metadata.unwrap_or_default()).map_err(|why| {
            Trouble::Refused(format!(
                "{}: {why}; export it again",
                joined(path, gradescope::EXPORT_METADATA)
            ))
        })?;
        nodes.retain(|node| {
            let record = records.remove(names::stem(&node.name)).unwrap_or_default();
            let students = record.students();
            let attempt = Attempt {
                time: record.time(),
                ..Attempt::default()
            };
            if students.is_empty() && is_container(node) {
                let why =
                    "the metadata names no student for it, so it is graded under its own name";
                sorting
                    .notes
                    .push(Note::review(&joined(path, &node.name), why));
            }
            for student in &students {
                let key = student
                    .email
                    .as_ref()
                    .or(student.sis_id.as_ref())
                    .unwrap_or(&node.name);
                let key = format!("Gradescope {} {}", folded(key), student.id);
                sorting.add(
                    key,
                    student.clone(),
                    Some(Part::whole(node.clone(), attempt)),
                );
            }
            students.is_empty() && !node.name.eq_ignore_ascii_case(gradescope::EXPORT_METADATA)
        });
        for (folder, record) in records {
            let who: Vec<String> = record
                .students()
                .into_iter()
                .map(|student| student.id.0)
                .collect();
            let why = format!(
                "the metadata lists it for {}, but it is not there; export again",
                who.join(", ")
            );
            sorting
                .notes
                .push(Note::review(&joined(path, &folder), why));
        }
        Ok(nodes)
    }
}

fn with_login(login: &str, name: Option<&str>) -> Student {
    Student {
        login: Some(login.to_owned()),
        name: name.map(str::to_owned),
        ..Student::new(login)
    }
}
