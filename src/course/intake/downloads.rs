//! Gives the files in an LMS's download to their students.

use rjudge_base::{Bytes, text};

use super::collector::Sorting;
use super::context::Intake;
use super::gradescope;
use super::lms::{self, ANONYMOUS, Lms, Upload};
use super::node::{Node, joined};
use super::read_error::ReadError;
use super::submission::{Attempt, Part};
use crate::grading::{Note, Student, folded};
use crate::names;

const MAX_RECEIPT: Bytes = Bytes::mib(1);

pub fn lms_of(nodes: &[Node]) -> Option<Lms> {
    let names: Vec<(&str, bool)> = nodes
        .iter()
        .filter(|node| !node.is_litter())
        .map(|node| (node.name.as_str(), node.is_folder()))
        .collect();
    Lms::of(&names)
}

/// Reads the names of those `nodes` that follow the LMS's pattern.
pub fn uploads(lms: Lms, nodes: &[Node]) -> Vec<Upload<'_>> {
    nodes
        .iter()
        .filter_map(|node| lms.parse(&node.name, node.is_folder()))
        .collect()
}

pub fn export_metadata(nodes: &[Node]) -> Option<&Node> {
    nodes
        .iter()
        .find(|node| node.name.eq_ignore_ascii_case(gradescope::EXPORT_METADATA))
}

pub fn is_download(nodes: &[Node]) -> bool {
    lms_of(nodes).is_some() || export_metadata(nodes).is_some()
}

/// Whether `nodes` are a download that holds the work of more than one student.
pub fn is_whole_class(nodes: &[Node]) -> bool {
    let has_several_students = |lms: Lms| {
        let uploads = uploads(lms, nodes);
        uploads
            .windows(2)
            .any(|two| two[0].student != two[1].student)
    };
    export_metadata(nodes).is_some() || lms_of(nodes).is_some_and(has_several_students)
}

/// `title_length` is how much of a Blackboard key is the assignment's title.
fn uploader(lms: Lms, upload: &Upload, title_length: usize) -> Student {
    let number = Some(upload.key.to_owned()).filter(|key| lms::is_number(key));
    let id = if upload.student.is_empty() {
        upload.key
    } else {
        upload.student
    };
    let name = Some(id.to_owned());
    match lms {
        Lms::Canvas if upload.student == ANONYMOUS => Student::new(&format!("anon_{}", upload.key)),
        Lms::Canvas => Student {
            canvas_id: number,
            ..Student::new(id)
        },
        Lms::Moodle => Student {
            name,
            moodle_id: number,
            ..Student::new(id)
        },
        Lms::Brightspace => Student {
            name,
            ..Student::new(id)
        },
        Lms::Blackboard => with_login(&upload.key[title_length..], None),
    }
}

/// The student that Blackboard's receipt names, which is surer than the file's name.
fn named_in_receipt(receipt: &Node, upload: &Upload) -> Option<Student> {
    let text = text::decode(&receipt.read(MAX_RECEIPT).ok()?).ok()?;
    let (name, login) = lms::receipt(&text)?;
    upload
        .key
        .ends_with(&format!("_{login}"))
        .then(|| with_login(login, Some(name)))
}

impl Intake<'_> {
    fn attempt(&self, lms: Lms, upload: &Upload) -> Attempt {
        let zone = self.assignment.schedule.zone.as_ref();
        Attempt {
            time: zone
                .zip(upload.time)
                .and_then(|(zone, time)| zone.to_timestamp(time).ok()),
            local_time: upload.time,
            is_flagged_late: (lms == Lms::Canvas).then_some(upload.is_late),
            repeat: 0,
        }
    }

    /// Returns the nodes whose names do not follow the LMS's pattern.
    pub(super) fn sort_uploads(
        &self,
        lms: Lms,
        nodes: Vec<Node>,
        sorting: &mut Sorting,
    ) -> Vec<Node> {
        let (named, rest): (Vec<Node>, Vec<Node>) = nodes
            .into_iter()
            .partition(|node| lms.parse(&node.name, node.is_folder()).is_some());
        let uploads = uploads(lms, &named);
        let keys: Vec<&str> = uploads.iter().map(|upload| upload.key).collect();
        let title_length = lms::title_length(&keys);
        for (node, upload) in named.iter().zip(&uploads) {
            // Files such as `ann_2027_01_a.rs` and `bo_2027_01_a.rs` pass for Canvas's, so the name
            // must be part of the key, or they would be merged.
            let name = if lms == Lms::Canvas {
                upload.student
            } else {
                ""
            };
            let key = format!("{lms:?} {} {name}", upload.key);
            let student = uploader(lms, upload, title_length);
            if lms == Lms::Blackboard && upload.file.is_empty() {
                let submission = sorting.add(key, student, None);
                if let Some(student) = named_in_receipt(node, upload) {
                    submission.student = student;
                }
                continue;
            }
            let part = Part {
                node: Node {
                    name: upload.file.to_owned(),
                    kind: node.kind.clone(),
                },
                attempt: self.attempt(lms, upload),
                number: upload.number,
            };
            let submission = sorting.add(key, student, Some(part));
            if lms == Lms::Brightspace && upload.time.is_none() {
                let why = "the time in its name cannot be read, so the order of attempts and \
                           their lateness are unknown; add a `submitted` column to the roster";
                submission.notes.push(Note::review(&node.name, why));
            }
        }
        rest
    }

    /// Returns the nodes that the metadata does not account for.
    pub(super) fn sort_gradescope(
        &self,
        mut nodes: Vec<Node>,
        path: &str,
        sorting: &mut Sorting,
    ) -> Result<Vec<Node>, ReadError> {
        let metadata = export_metadata(&nodes)
            .map(|node| node.read(gradescope::MAX_METADATA))
            .transpose()?;
        let records = gradescope::records(&metadata.unwrap_or_default());
        let mut records = records.map_err(|why| ReadError::Download {
            why: format!("{}: {why}", joined(path, gradescope::EXPORT_METADATA)),
            cure: "export it again",
        })?;
        nodes.retain(|node| {
            let record = records.remove(names::stem(&node.name)).unwrap_or_default();
            let students = record.students();
            let attempt = Attempt {
                time: record.time(),
                ..Attempt::default()
            };
            if students.is_empty() && node.is_container() {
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
                let part = Part::whole(node.clone(), attempt);
                let submission = sorting.add(key, student.clone(), Some(part));
                if students.len() > 1 {
                    submission.is_team_work = true;
                    submission.student.group = Some(node.name.clone());
                }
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
