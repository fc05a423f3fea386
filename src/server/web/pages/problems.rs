//! The page on which a problem is solved.

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::{Redirect, Response};
use axum::{Extension, Form};
use rjudge_engine::exercise::kinds;
use rjudge_engine::report::statement;
use rjudge_problem::{Problem, Text};
use serde::{Deserialize, Serialize};

use super::drafts::desk;
use super::editor_files::{EditorFile, SolutionFields, editor_files};
use super::standing::StandingBar;
use super::{encoded, page};
use crate::common::secret::Secret;
use crate::error::{Error, Result, blocking};
use crate::jobs::job::{Code, MAX_INPUT, Task, normalised};
use crate::jobs::judging::{is_test, read_input};
use crate::language::{Language, say};
use crate::published::bundle::Version;
use crate::store::{Desk, DraftChange, DraftId, SubmissionId, User, UserId};
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared, markdown};
use rjudge_problem::variation::COUNTEREXAMPLE;

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage<'a> {
    frame: &'a Frame,
    id: &'a str,
    version: &'a Version,
    title: &'a str,
    language: &'a str,
    /// The languages that the statement comes in, if the site itself lacks one of them.
    languages: Vec<(&'a str, &'a str)>,
    statement: String,
    hints: Vec<String>,
    editorial: Option<String>,
    editor: EditorState,
    has_examples: bool,
    sample_input: String,
    standing: StandingBar,
}

/// What the editor starts with. The script gets it as JSON.
#[derive(Serialize)]
struct EditorState {
    user: UserId,
    starter: Vec<EditorFile>,
    draft_id: Option<DraftId>,
    draft: Option<Vec<EditorFile>>,
    /// Whether the newest save was set aside, so that the user may miss it in the draft.
    has_work_aside: bool,
    /// An earlier submission that the user has asked for.
    reopened: Option<Vec<EditorFile>>,
    latest_submission: Option<SubmissionId>,
    /// The code of the latest submission.
    submitted: Option<Vec<EditorFile>>,
    has_rust_tests: bool,
}

impl EditorState {
    /// The files that a browser without scripts shows.
    fn shown(&self) -> &[EditorFile] {
        let own = self.reopened.as_ref().or(self.draft.as_ref());
        own.unwrap_or(&self.starter)
    }

    fn json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

#[derive(Deserialize)]
pub struct PageQuery {
    from: Option<SubmissionId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Submit,
    Examples,
    Input,
    Format,
}

#[derive(Deserialize)]
pub struct HandedIn {
    action: Action,
    #[serde(default)]
    input: String,
    /// The draft that the page was made with. Only a browser without scripts sends it.
    base: Option<String>,
    #[serde(flatten)]
    solution: SolutionFields,
}

fn languages(problem: &Problem) -> Vec<(&str, &str)> {
    let Text::Translated(translations) = &problem.about.statement else {
        return Vec::new();
    };
    if translations.len() == 1 || translations.keys().all(|it| Language::of_tag(it).is_some()) {
        return Vec::new();
    }
    let name_of = |code| Language::of_tag(code).map_or(code, |it| it.name());
    translations
        .keys()
        .map(|code| (code.as_str(), name_of(code)))
        .collect()
}

pub(super) async fn shows_editorial(app: &App, user: &User, id: &str) -> Result<bool> {
    // A classmate could pass an editorial on, so one for graded work stays with instructors.
    let is_solved = app
        .store
        .attempts(&[user.id], &[id])
        .await?
        .iter()
        .any(|it| it.credit >= 1.0);
    Ok(user.is_instructor() || (is_solved && !app.publisher.catalogue().is_assigned(id)))
}

async fn editor_state(
    app: &App,
    user: &User,
    problem: &Problem,
    reopened: Option<SubmissionId>,
    latest_submission: Option<SubmissionId>,
) -> Result<EditorState> {
    if let Some(id) = reopened
        && app.submission_for(user, id).await?.problem_id != problem.id()
    {
        return Err(Error::NotFound(
            say("error-other-problem").with("id", id).into(),
        ));
    }
    let files_of = async |submission: Option<SubmissionId>| match submission {
        Some(id) => Ok(Some(editor_files(
            problem,
            &app.store.code(id).await?.source(),
        ))),
        None => Result::<_>::Ok(None),
    };
    let desk = desk(user, problem);
    let (draft_id, draft) = app.store.draft(desk, None).await?.unzip();
    let draft = draft.map(|code| editor_files(problem, &code.source()));
    let versions = app.store.draft_versions(desk).await?;
    Ok(EditorState {
        user: user.id,
        starter: editor_files(problem, &kinds::starting_source(problem)),
        draft_id,
        submitted: files_of(latest_submission).await?,
        draft,
        has_work_aside: versions.first().is_some_and(|it| it.is_aside),
        reopened: files_of(reopened).await?,
        latest_submission,
        has_rust_tests: problem.kind.as_crate().is_some(),
    })
}

fn to_html(problem: &Problem, text: &str) -> String {
    let pictures = problem.about.pictures.iter().enumerate();
    let addresses = pictures.map(|(position, picture)| {
        let address = format!("/problems/{}/pictures/{position}", encoded(problem.id()));
        (picture.path.clone(), address)
    });
    markdown::to_html_with(text, addresses.collect())
}

/// Returns `None` for a crate that only Rust tests call.
/// A crate that takes no input is tried with a test.
fn sample_input(problem: &Problem) -> String {
    let has_inputs = !problem.written.is_empty() || !problem.generated.is_empty();
    let takes_input = has_inputs || problem.kind.as_crate().is_none_or(|it| it.driver.is_some());
    let example = problem.examples().into_iter().next();
    match takes_input {
        true => example.map(|it| it.input).unwrap_or_default(),
        false => format!("#[test]\nfn {COUNTEREXAMPLE}() {{\n}}"),
    }
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(name): Path<String>,
    Query(choices): Query<PageQuery>,
) -> Result<Response> {
    let live = app.open_problem(&user, &name).await?;
    let standing = StandingBar::of(&app, &user, &live.problem).await?;
    let editor = editor_state(&app, &user, &live.problem, choices.from, standing.latest()).await?;
    let shows_editorial = shows_editorial(&app, &user, live.problem.id()).await?;
    blocking(move || {
        let problem = &live.problem;
        let about = &live.problem.about;
        let wanted = &visitor.frame.locale.tag;
        let headings = visitor.frame.locale.language.code();
        let text = statement::markdown_with_headings(problem, wanted, headings);
        let html = |text: &Text| to_html(problem, text.in_language(wanted));
        page(&ProblemPage {
            frame: &visitor.frame,
            id: problem.id(),
            title: about.title.in_language(wanted),
            language: about.statement.chosen_language(wanted),
            languages: languages(problem),
            version: &live.version,
            statement: to_html(problem, &text),
            hints: about.hints.iter().map(html).collect(),
            editorial: about
                .editorial
                .as_ref()
                .filter(|_| shows_editorial)
                .map(html),
            editor,
            has_examples: problem.has_examples(),
            sample_input: sample_input(problem),
            standing,
        })
    })
    .await
}

/// Without scripts nothing else saves the code, and the next page would not have it.
async fn keep_as_draft(app: &App, desk: Desk<'_>, code: &Code, base: &str) -> Result<()> {
    let term = app.term_for(&app.store.user(desk.user).await?).await?;
    app.limits.begin_draft(desk.user)?;
    let change = DraftChange {
        code,
        base: serde_json::from_str(base).ok(),
        writer: &Secret::generate()?.hash(),
        sequence: 0,
        is_replacement: false,
        ends: &term.ends_of(desk.problem),
    };
    app.store.save_draft(desk, change).await.map(drop)
}

pub async fn hand_in(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(name): Path<String>,
    Form(form): Form<HandedIn>,
) -> Result<Redirect> {
    let live = app.open_problem(&user, &name).await?;
    let code = form.solution.code(&live.problem)?;
    if let Some(base) = &form.base {
        keep_as_draft(&app, desk(&user, &live.problem), &code, base).await?;
    }
    let task = match form.action {
        Action::Submit => {
            let id = app.submit(&user, &name, &code).await?;
            return Ok(Redirect::to(&format!("/submissions/{id}")));
        }
        Action::Examples => Task::Examples(code),
        Action::Format => Task::Format(code),
        Action::Input if form.input.len() as u64 > MAX_INPUT.0 => {
            return Err(Error::TooLarge(
                say("error-large-input").with("limit", MAX_INPUT).into(),
            ));
        }
        Action::Input => Task::Input(
            code,
            normalised(&form.input).trim_end_matches('\n').to_owned() + "\n",
        ),
    };
    app.limits.begin_trial(user.id)?;
    if let Task::Input(_, input) = &task
        && !is_test(&live.problem, input)
    {
        let live = live.clone();
        let input = input.clone();
        blocking(move || read_input(&live.problem, &input).map(drop)).await?;
    }
    let id = app
        .store
        .add_trial(user.id, live.problem.id(), &live.version, &task)
        .await?;
    app.queue.wake();
    Ok(Redirect::to(&match task {
        Task::Format(_) => format!("/formats/{id}"),
        _ => format!("/trials/{id}"),
    }))
}
