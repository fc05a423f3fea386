//! Which assignment or problem the name of an uploaded file stands for.

use std::path::Path;

use rjudge_course::assignment::ASSIGNMENT_FILE;
use rjudge_course::grading::folded;
use rjudge_problem::catalogue::ProblemFile;

use crate::published::catalogue::Catalogue;
use crate::store::{AssignmentId, Origin};

const MAX_SLUG_CHARS: usize = 60;

pub fn is_same_title(one: &str, other: &str) -> bool {
    folded(one) == folded(other)
}

/// Makes an id from a title, such as `week-1`. No assignment has it yet.
pub fn fresh_id(title: &str, catalogue: &Catalogue) -> AssignmentId {
    let title: String = folded(title).chars().take(MAX_SLUG_CHARS).collect();
    let words = title.split(|letter: char| !letter.is_alphanumeric());
    let mut slug = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    if slug.is_empty() {
        slug = "untitled".to_owned();
    }
    let mut id = slug.clone();
    for number in 2.. {
        if catalogue.assignment(&id).is_none() {
            break;
        }
        id = format!("{slug}-{number}");
    }
    AssignmentId(id)
}

/// In the folder, a file's name is its id. An upload with a new name replaces the uploaded assignment
/// that has its title, and `assignment.toml` replaces none with another title.
pub fn id_for_file(
    origin: Origin,
    file_id: &str,
    title: Option<&str>,
    catalogue: &Catalogue,
) -> AssignmentId {
    let own = AssignmentId(file_id.to_owned());
    let Some(title) = title.filter(|_| origin == Origin::Upload) else {
        return own;
    };
    let says_nothing = Path::new(ASSIGNMENT_FILE)
        .file_stem()
        .is_some_and(|it| it.eq_ignore_ascii_case(file_id));
    let holder = catalogue.assignment(file_id);
    if holder.is_some_and(|it| !says_nothing || is_same_title(it.title(), title)) {
        return own;
    }
    let mut uploaded = catalogue
        .assignments
        .iter()
        .filter(|it| it.stored.origin == Origin::Upload);
    let twin = uploaded.find(|it| is_same_title(it.title(), title));
    match twin {
        Some(twin) => twin.stored.id.clone(),
        None if holder.is_some() => fresh_id(title, catalogue),
        None => own,
    }
}

/// Returns the id that a problem at this path would have.
pub fn problem_at(path: &str) -> String {
    let path = path.replace('\\', "/");
    let path = Path::new(&path);
    if path
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
    {
        ProblemFile::on_disk(path).id
    } else {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }
}

/// Takes off the number that a browser adds to a second download, as in "sum (1)".
pub fn without_copy_number(stem: &str) -> &str {
    let split = stem
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once('('));
    match split {
        Some((name, number)) if number.parse::<u32>().is_ok() => name.trim_end(),
        _ => stem,
    }
}
