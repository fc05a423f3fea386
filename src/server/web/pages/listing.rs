//! A submission's code, with advice and comments under the lines that they are about.

use std::collections::{HashMap, HashSet};

use askama::Template;
use rjudge_course::listing::highlighted_lines;
use rjudge_engine::report::Advice;
use rjudge_problem::submission::Source;
use similar::{ChangeTag, TextDiff};

use super::MAX_TEXT_CHARS;
use crate::jobs::job::Code;
use crate::store::{Comment, SavedComment, SubmissionId, User};
use crate::web::markdown::comment_to_html;
use crate::web::visitor::Frame;

/// After this, a comparison with the starter gives a longer difference than the shortest.
const DIFF_TIME: std::time::Duration = std::time::Duration::from_millis(200);

#[derive(Template)]
#[template(path = "listing.html")]
pub struct Listing<'a> {
    pub frame: &'a Frame,
    pub reader: &'a User,
    pub submission: SubmissionId,
    pub files: Vec<ListedFile<'a>>,
    pub comments: &'a [Comment],
    /// This is `None` for a reader who may not comment.
    pub form: Option<CommentForm>,
}

impl askama::filters::HtmlSafe for Listing<'_> {}

impl Listing<'_> {
    fn has_general_comments(&self) -> bool {
        self.comments.iter().any(|it| it.line.is_none())
    }
}

pub struct CommentForm {
    pub saved: Vec<SavedComment>,
    /// How many other students failed in the same way.
    pub alike: usize,
    /// The marking screen to return to, and its assignment. Both are empty on a submission's page.
    pub back: String,
    pub assignment: String,
}

pub struct ListedFile<'a> {
    /// The name by which a comment refers to the file.
    path: &'a str,
    /// The name by which a report refers to it.
    name: String,
    /// The name that the page shows.
    pub title: String,
    text: &'a str,
    lines: Vec<ListedLine<'a>>,
    /// What differs from the starter, as a unified diff.
    difference: Option<String>,
}

struct ListedLine<'a> {
    html: String,
    is_new: bool,
    is_commented: bool,
    advice: Vec<&'a Advice>,
    /// Those that end on this line.
    comments: Vec<&'a Comment>,
}

/// With a `starter`, the lines that differ from it are marked.
pub fn listed_files<'a>(
    code: &'a Code,
    starter: Option<&Source>,
    advice: &'a [Advice],
    comments: &'a [Comment],
) -> Vec<ListedFile<'a>> {
    let given = |path: Option<&str>| {
        let module = |path| {
            starter?
                .modules
                .iter()
                .find(|it| it.0 == path)
                .map(|it| it.1.as_str())
        };
        path.map_or(starter.map(|it| it.text.as_str()), |path| {
            starter.map(|_| module(path).unwrap_or_default())
        })
    };
    let main = (
        code.file_name.as_str(),
        code.file_name.clone(),
        code.text.as_str(),
        given(None),
    );
    let modules = code.modules.iter().map(|(path, text)| {
        (
            path.as_str(),
            code.name_of(path),
            text.as_str(),
            given(Some(path)),
        )
    });
    let file = |(path, name, text, given): (&'a str, String, &'a str, Option<&str>)| {
        let diff = given.map(|given| {
            TextDiff::configure()
                .timeout(DIFF_TIME)
                .diff_lines(given, text)
        });
        let changes = diff.iter().flat_map(|diff| diff.iter_all_changes());
        let new_lines: HashSet<usize> = changes
            .filter(|it| it.tag() == ChangeTag::Insert)
            .filter_map(|it| it.new_index())
            .collect();
        let mut remarks = HashMap::<usize, Vec<&Advice>>::new();
        for advice in advice.iter().filter(|it| it.file == name) {
            remarks.entry(advice.line).or_default().push(advice);
        }
        let own = Vec::from_iter(
            comments
                .iter()
                .filter(|it| it.file.as_deref() == Some(path)),
        );
        let line = |(html, number): (String, u32)| {
            let covers =
                |it: &&Comment| it.line <= Some(number) && Some(number) <= it.last_line.or(it.line);
            ListedLine {
                html,
                is_new: new_lines.contains(&(number as usize - 1)),
                is_commented: own.iter().any(covers),
                advice: remarks.remove(&(number as usize)).unwrap_or_default(),
                comments: own
                    .iter()
                    .copied()
                    .filter(|it| it.last_line.or(it.line) == Some(number))
                    .collect(),
            }
        };
        ListedFile {
            lines: highlighted_lines(text)
                .into_iter()
                .zip(1..)
                .map(line)
                .collect(),
            difference: diff
                .map(|diff| diff.unified_diff().missing_newline_hint(false).to_string()),
            title: path.to_owned(),
            path,
            name,
            text,
        }
    };
    [main].into_iter().chain(modules).map(file).collect()
}
