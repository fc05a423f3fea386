//! The page on which a problem is solved.

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::{Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;

use super::{encoded, page};
use crate::exercise::kinds;
use crate::problem::{Problem, Text};
use crate::report::statement;
use crate::server::error::{Error, Result, blocking};
use crate::server::job::{Code, MAX_INPUT, Task, normalised};
use crate::server::judging::read_input;
use crate::server::store::{Submission, SubmissionFilter, SubmissionId, User};
use crate::server::web::visitor::{Frame, Visitor};
use crate::server::web::{Shared, markdown};

const RECENT_SUBMISSIONS: u32 = 5;

#[derive(Template)]
#[template(path = "server/templates/problem.html")]
struct ProblemPage<'a> {
    frame: &'a Frame,
    user: &'a User,
    id: &'a str,
    title: &'a str,
    language: &'a str,
    /// The code and the name of each that the statement comes in.
    languages: Vec<(&'a str, &'a str)>,
    statement: String,
    hints: Vec<String>,
    editorial: Option<String>,
    starter: String,
    /// An earlier submission's code, which takes the draft's place.
    reopened: Option<String>,
    has_examples: bool,
    sample_input: String,
    recent: Vec<Submission>,
}

#[derive(Deserialize)]
pub struct Choices {
    from: Option<SubmissionId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Submit,
    Examples,
    Input,
}

#[derive(Deserialize)]
pub struct HandedIn {
    action: Action,
    source: String,
    #[serde(default)]
    input: String,
}

fn languages(problem: &Problem) -> Vec<(&str, &str)> {
    let Text::Translated(translations) = &problem.about.statement else {
        return Vec::new();
    };
    let named = translations.keys().map(|code| match code.as_str() {
        "en" => ("en", "English"),
        "zh" => ("zh", "中文"),
        other => (other, other),
    });
    named.filter(|_| translations.len() > 1).collect()
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(name): Path<String>,
    Query(choices): Query<Choices>,
) -> Result<Response> {
    let term = app.term_for(&user).await?;
    let live = term.find(&name)?;
    let id = live.problem.id();
    let filter = SubmissionFilter {
        users: Some(vec![user.id]),
        problems: Some(vec![id.to_owned()]),
        before: None,
    };
    let recent = app
        .submissions_for(&term, filter, RECENT_SUBMISSIONS)
        .await?;
    let reopened = match choices.from {
        Some(earlier) => Some(
            app.store
                .code(app.submission_for(&user, earlier).await?.id)
                .await?
                .text,
        ),
        None => None,
    };
    // A classmate could pass an editorial on, so one for graded work stays with instructors.
    let is_solved = app
        .store
        .attempts(&[user.id], &[id])
        .await?
        .iter()
        .any(|it| it.credit >= 1.0);
    let shows_editorial = user.is_instructor() || (is_solved && !term.catalogue.is_assigned(id));
    let wanted = visitor.frame.locale.tag.clone();
    blocking(move || {
        let problem = &live.problem;
        let about = &live.problem.about;
        let example = problem.examples().into_iter().next();
        let html = |text: &Text| markdown::to_html(text.in_language(&wanted));
        page(&ProblemPage {
            frame: &visitor.frame,
            user: &user,
            id: problem.id(),
            title: about.title.in_language(&wanted),
            language: about.statement.chosen_language(&wanted),
            languages: languages(problem),
            statement: markdown::to_html(&statement::markdown(problem, &wanted)),
            hints: about.hints.iter().map(html).collect(),
            editorial: about
                .editorial
                .as_ref()
                .filter(|_| shows_editorial)
                .map(html),
            starter: kinds::single_file(problem),
            reopened,
            has_examples: example.is_some(),
            sample_input: example.map(|example| example.input).unwrap_or_default(),
            recent,
        })
    })
    .await
}

pub async fn hand_in(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(name): Path<String>,
    Form(form): Form<HandedIn>,
) -> Result<Redirect> {
    let live = app.term_for(&user).await?.find(&name)?;
    let code = Code::new(None, &form.source, Default::default())?;
    let task = match form.action {
        Action::Submit => {
            return Ok(Redirect::to(&format!(
                "/submissions/{}",
                app.submit(&user, &name, &code).await?
            )));
        }
        Action::Examples => Task::Examples(code),
        Action::Input if form.input.len() as u64 > MAX_INPUT.0 => {
            return Err(Error::TooLarge(format!(
                "the input is larger than the limit of {MAX_INPUT}; shorten it"
            )));
        }
        Action::Input => Task::Input(
            code,
            normalised(&form.input).trim_end_matches('\n').to_owned() + "\n",
        ),
    };
    app.limits.begin_trial(user.id)?;
    if let Task::Input(_, input) = &task {
        let live = live.clone();
        let input = input.clone();
        blocking(move || read_input(&live.problem, &input).map(drop)).await?;
    }
    let id = app
        .store
        .add_trial(user.id, live.problem.id(), &live.version, &task)
        .await?;
    app.queue.wake();
    Ok(Redirect::to(&format!("/trials/{id}")))
}
