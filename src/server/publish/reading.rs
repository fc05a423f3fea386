//! Decides what to publish from one reading of the folder, or from one upload.
//!
//! No mistake may open an exam. So while anything is wrong, no edit that would show students more
//! is made.

use std::collections::BTreeSet;

use rjudge_problem::catalogue::simplified;

use super::edits::{Edit, belongs_to_folder};
use super::effects::effects;
use super::naming;
use super::scan::{AssignmentFile, FolderScan};
use crate::error::{Error, Result};
use crate::published::bundle::check_id;
use crate::published::catalogue::{
    Catalogue, LiveAssignment, LiveProblem, Problems, id_for, parse_assignment,
};
use crate::store::{Effect, Origin, StoredAssignment};

/// What became of one problem or assignment. It is for instructors, and may quote hidden tests.
#[derive(Clone)]
pub struct Notice {
    pub subject: String,
    pub is_refused: bool,
    pub text: String,
}

impl Notice {
    pub(super) fn refusal(subject: &str, why: impl ToString) -> Self {
        Self {
            subject: subject.to_owned(),
            is_refused: true,
            text: why.to_string(),
        }
    }

    pub(super) fn passed(subject: &str, warnings: String) -> Self {
        Self {
            subject: subject.to_owned(),
            is_refused: false,
            text: warnings,
        }
    }
}

pub struct Reading<'a> {
    origin: Origin,
    before: &'a Catalogue,
    found: &'a FolderScan,
    /// The problems that have passed verification, and are not held back.
    admitted: Problems,
    notices: Vec<Notice>,
    /// The files of these assignments are not published.
    refused: BTreeSet<String>,
    /// Whether some file may have been meant to keep any of the new problems closed.
    is_unclear: bool,
}

impl<'a> Reading<'a> {
    /// `notices` tell what became of each problem.
    pub fn new(
        origin: Origin,
        before: &'a Catalogue,
        found: &'a FolderScan,
        admitted: Problems,
        mut notices: Vec<Notice>,
    ) -> Self {
        let is_refused = |id: &String| !admitted.contains_key(id);
        let owned = before
            .assignments
            .iter()
            .filter(|it| it.stored.origin == Origin::Folder);
        for id in owned
            .map(|it| &it.stored.id)
            .filter(|id| origin == Origin::Folder && !found.has_assignment(id))
        {
            notices.extend(found.misnamed(id).map(|path| {
                let why = format!(
                    "{} does not end in .toml; rename or remove it",
                    path.display()
                );
                Notice::refusal(id, why)
            }));
        }
        Self {
            is_unclear: found.unrecognised.iter().any(is_refused),
            origin,
            before,
            found,
            admitted,
            notices,
            refused: BTreeSet::new(),
        }
    }

    /// Holding one thing back can break or expose another, so this starts again after each.
    pub fn finish(mut self) -> Result<(Vec<Edit>, Vec<Notice>)> {
        loop {
            let Some(assignments) = self.assignments() else {
                continue;
            };
            let edits = self.edits(&assignments);
            if self.is_troubled() && self.hold_back_exposure(&edits, &assignments)? {
                continue;
            }
            let passed = assignments
                .iter()
                .map(|(_, it)| Notice::passed(&it.id, String::new()));
            self.notices.extend(passed);
            self.notices.extend(self.missing_problems(&edits));
            self.notices.extend(self.kept_assignments(&edits));
            return Ok((edits, self.notices));
        }
    }

    fn is_troubled(&self) -> bool {
        self.is_unclear || self.notices.iter().any(|notice| notice.is_refused)
    }

    fn has_left_folder(&self, problem: &LiveProblem) -> bool {
        let is_owned = self.origin == Origin::Folder && problem.origin == Origin::Folder;
        is_owned && !self.found.problems.contains_key(problem.id())
    }

    fn has_lost_its_file(&self, assignment: &StoredAssignment) -> bool {
        let is_owned = self.origin == Origin::Folder && assignment.origin == Origin::Folder;
        is_owned && !self.found.has_assignment(&assignment.id)
    }

    fn problems(&self) -> Problems {
        let mut problems = self.before.problems.clone();
        problems.extend(self.admitted.clone());
        problems
    }

    /// Returns each assignment that passes, with its file's id. It returns `None` after a refusal.
    fn assignments(&mut self) -> Option<Vec<(&'a str, StoredAssignment)>> {
        let problems = self.problems();
        let mut passed: Vec<(&str, StoredAssignment)> = Vec::new();
        for (file_id, files) in &self.found.assignments {
            if self.refused.contains(file_id) {
                continue;
            }
            let checked = self.assignment(file_id, files, &problems).and_then(
                |stored| match passed.iter().find(|(_, other)| other.id == stored.id) {
                    Some((other, _)) => Err(Error::Invalid(format!(
                        "it would replace the same assignment as {other}; upload only one of them"
                    ))),
                    None => Ok(stored),
                },
            );
            match checked {
                Ok(stored) => passed.push((file_id, stored)),
                Err(error) => {
                    self.refuse(file_id, error, &problems);
                    return None;
                }
            }
        }
        // A listed problem whose file is gone may have come back under another name.
        let mut listed = passed.iter().flat_map(|(_, it)| it.problem_ids.values());
        self.is_unclear |= listed.any(|id| self.has_left_folder(&problems[id]));
        Some(passed)
    }

    fn assignment(
        &self,
        file_id: &str,
        files: &[AssignmentFile],
        problems: &Problems,
    ) -> Result<StoredAssignment> {
        check_id(file_id)?;
        let [file] = files else {
            return Err(Error::Invalid(
                "two assignments share this id; rename one".into(),
            ));
        };
        let id = naming::id_for_file(self.origin, file_id, file.title.as_deref(), self.before);
        let old = self.before.assignment(&id).map(|live| &live.stored);
        if old.is_some_and(|old| old.origin > self.origin) {
            return Err(belongs_to_folder());
        }
        let mut stored = StoredAssignment::new(id, self.origin, file.text.clone());
        stored.retired = old
            .and_then(|old| old.retired)
            .filter(|_| self.origin == Origin::Upload);
        for name in file.names.keys() {
            let resolved = self.resolve(file, name, problems);
            stored
                .problem_ids
                .extend(resolved.map(|id| (name.clone(), id)));
        }
        parse_assignment(&stored, problems)?;
        Ok(stored)
    }

    /// An upload may leave out a problem that it names by a path, if that is published already.
    fn resolve(&self, file: &AssignmentFile, name: &str, problems: &Problems) -> Option<String> {
        let by_name = |name: &str| {
            id_for(name, problems.values().map(|live| &live.unpacked)).map(str::to_owned)
        };
        let by_path =
            || by_name(&naming::problem_at(name)).filter(|_| self.origin == Origin::Upload);
        file.names[name]
            .clone()
            .or_else(|| by_name(name))
            .or_else(by_path)
    }

    /// Refuses an assignment, and keeps back the new problems that it names.
    fn refuse(&mut self, file_id: &str, why: impl ToString, problems: &Problems) {
        self.refused.insert(file_id.to_owned());
        self.notices.push(Notice::refusal(file_id, why));
        let files = &self.found.assignments[file_id];
        let is_resolved = |file: &AssignmentFile| {
            let mut ids = file
                .names
                .keys()
                .map(|name| self.resolve(file, name, problems));
            file.lists_clearly && ids.all(|id| id.is_some())
        };
        self.is_unclear |= !files.iter().all(is_resolved);
        let words = files
            .iter()
            .flat_map(|file| file.text.split(['"', '\'', '/', '\\', '\n', '=']));
        let words: BTreeSet<String> = words
            .map(|word| simplified(word.trim_end_matches(".toml")))
            .collect();
        let is_named = |live: &LiveProblem| {
            let about = &live.unpacked.problem.about;
            let aliases = about.aliases.iter().map(String::as_str);
            aliases
                .chain([live.id()])
                .any(|name| words.contains(&simplified(name)))
        };
        let held = self
            .admitted
            .values()
            .filter(|live| self.is_new(live.id()) && is_named(live));
        let held: Vec<String> = held.map(|live| live.id().to_owned()).collect();
        for id in held {
            self.hold_back(
                &id,
                &format!("it waits until the assignment {file_id} is corrected"),
            );
        }
    }

    fn is_new(&self, problem: &str) -> bool {
        !self.before.is_in_use(problem)
    }

    fn hold_back(&mut self, problem: &str, why: &str) {
        self.admitted.remove(problem);
        self.notices
            .retain(|notice| notice.subject != problem || notice.is_refused);
        self.notices.push(Notice::refusal(problem, why));
    }

    fn edits(&self, assignments: &[(&str, StoredAssignment)]) -> Vec<Edit> {
        let mut edits: Vec<Edit> = Vec::new();
        let mut others: Vec<&LiveAssignment> =
            self.before.assignments.iter().map(|it| &**it).collect();
        others.retain(|old| assignments.iter().all(|(_, new)| new.id != old.stored.id));
        for (file_id, new) in assignments {
            // A file that has been renamed is known by its title, or else by its problems.
            let title = self.found.assignments[*file_id][0]
                .title
                .as_deref()
                .unwrap_or_default();
            let problems =
                |it: &StoredAssignment| BTreeSet::from_iter(it.problem_ids.values().cloned());
            let find = |is_alike: &dyn Fn(&LiveAssignment) -> bool| {
                others
                    .iter()
                    .position(|old| self.has_lost_its_file(&old.stored) && is_alike(old))
            };
            let renamed = find(&|old| naming::is_same_title(title, old.title()))
                .or_else(|| find(&|old| problems(&old.stored) == problems(new)))
                .filter(|_| self.before.assignment(&new.id).is_none());
            edits.push(match renamed {
                Some(position) => Edit::RenameAssignment {
                    from: others.remove(position).stored.id.clone(),
                    to: new.clone(),
                },
                None => Edit::PutAssignment(new.clone()),
            });
        }
        let mut kept: Vec<&StoredAssignment> = assignments.iter().map(|(_, it)| it).collect();
        for old in others.into_iter().map(|live| &live.stored) {
            if self.has_lost_its_file(old) && !self.is_troubled() {
                edits.push(Edit::RemoveAssignment(old.id.clone()));
                continue;
            }
            kept.push(old);
            if self.origin == Origin::Folder && old.origin == Origin::Folder {
                let mut held = old.clone();
                held.held_since
                    .get_or_insert(self.found.unchanged_since(&old.id));
                edits.push(Edit::PutAssignment(held));
            }
        }
        for live in self.admitted.values() {
            edits.push(Edit::PutProblem(live.clone()));
            edits.extend(self.practice_edit(live));
        }
        let is_unused = |live: &&LiveProblem| {
            self.has_left_folder(live) && !kept.iter().any(|it| it.lists(live.id()))
        };
        let unused = self.before.problems.values().filter(is_unused);
        edits.extend(unused.map(|live| Edit::RemoveProblem(live.id().to_owned())));
        edits
    }

    /// A copy of a closed problem is closed, and a new value of `practice` overrides an earlier choice.
    fn practice_edit(&self, new: &LiveProblem) -> Option<Edit> {
        let problem = new.id().to_owned();
        let key = |live: &LiveProblem| live.unpacked.problem.is_practice;
        if self.before.closed_original_of(new).is_some() {
            return Some(Edit::SetPractice {
                problem,
                is_open: Some(false),
            });
        }
        let old = self.before.problems.get(&problem)?;
        (key(old) != key(new)).then_some(Edit::SetPractice {
            problem,
            is_open: None,
        })
    }

    /// Holds back one cause of students seeing more, and returns whether there was one.
    fn hold_back_exposure(
        &mut self,
        edits: &[Edit],
        assignments: &[(&str, StoredAssignment)],
    ) -> Result<bool> {
        let after = self.before.after(edits)?;
        for effect in effects(self.before, edits, &after) {
            let problem = match &effect {
                Effect::Opens {
                    problem,
                    is_new: true,
                } => {
                    if self.is_unclear
                        && !after.is_assigned(problem)
                        && self.admitted.contains_key(problem)
                    {
                        let why = "it waits until the other files are corrected, as one may be meant to keep it closed";
                        self.hold_back(problem, why);
                        return Ok(true);
                    }
                    continue;
                }
                Effect::Opens { problem, .. } | Effect::Releases { problem } => problem,
                _ => continue,
            };
            let has_a_part = |new: &StoredAssignment| {
                let edit = edits.iter().find(|edit| edit.assignment() == Some(new));
                let old = edit.and_then(|edit| edit.replaced_in(self.before));
                let is_unchanged = old.is_some_and(|old| {
                    old.stored.says_the_same_as(new) && old.stored.held_since.is_none()
                });
                !is_unchanged && (new.lists(problem) || old.is_some_and(|old| old.lists(problem)))
            };
            if let Some((file_id, _)) = assignments.iter().find(|(_, new)| has_a_part(new)) {
                let why = format!(
                    "it would show students more of {problem}, so it waits until the other files are corrected"
                );
                self.refuse(file_id, why, &self.problems());
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Tells of each problem that stays only because an assignment lists it.
    fn missing_problems(&self, edits: &[Edit]) -> Vec<Notice> {
        let is_removed = |id: &str| {
            edits
                .iter()
                .any(|edit| matches!(edit, Edit::RemoveProblem(it) if it == id))
        };
        let missing = self
            .before
            .problems
            .values()
            .filter(|live| self.has_left_folder(live) && !is_removed(live.id()));
        let why = "its file has left the folder, but an assignment lists it; put the file back, or correct the assignment";
        missing
            .map(|live| Notice::passed(live.id(), why.to_owned()))
            .collect()
    }

    /// Tells of each assignment that stays although its file is gone.
    fn kept_assignments(&self, edits: &[Edit]) -> Vec<Notice> {
        let kept = edits
            .iter()
            .filter_map(Edit::assignment)
            .filter(|it| self.has_lost_its_file(it));
        let why = "its file has left the folder, and it stays as it was until the other files are corrected";
        kept.map(|stored| Notice::passed(&stored.id, why.to_owned()))
            .collect()
    }
}
