//! The list of problems, and the page on which one is solved.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::http::HeaderMap;
use axum::http::header::ACCEPT_LANGUAGE;
use axum::response::{Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;

use super::{encoded, page};
use crate::exercise::kinds;
use crate::grading::{Assignment, Points, Schedule, Task as AssignedProblem};
use crate::problem::{Problem, Text};
use crate::report::statement;
use crate::server::bundle::Unpacked;
use crate::server::error::{Error, Result, blocking};
use crate::server::grades::{self, Standing};
use crate::server::job::{Code, MAX_INPUT, Task, normalised};
use crate::server::judging::read_input;
use crate::server::moment::Moment;
use crate::server::store::{Submission, SubmissionFilter, SubmissionId, User};
use crate::server::web::visitor::{Frame, Visitor, header};
use crate::server::web::{App, Shared, markdown};

const RECENT_SUBMISSIONS: u32 = 5;

#[derive(Template)]
#[template(path = "server/templates/problems.html")]
struct ListPage {
    frame: Frame,
    language: String,
    sections: Vec<Section>,
}

struct Section {
    title: String,
    /// If that is still to come.
    opens: Option<Moment>,
    due: Option<Moment>,
    rows: Vec<(AssignedProblem, Option<Standing>)>,
    earned: Points,
    points: Points,
}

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

fn preferred_language(headers: &HeaderMap) -> String {
    header(headers, ACCEPT_LANGUAGE)
        .and_then(|list| list.split([',', ';']).next())
        .unwrap_or("")
        .trim()
        .to_owned()
}

/// Problems as an assignment with no due time, each worth its own points.
pub(super) fn unscheduled<'a>(
    title: &str,
    problems: impl Iterator<Item = &'a Arc<Unpacked>>,
) -> Assignment {
    let task = |it: &Arc<Unpacked>| AssignedProblem {
        problem: it.problem.clone(),
        points: it.problem.max_score().into(),
    };
    let tasks = problems.map(task).collect();
    Assignment {
        title: title.to_owned(),
        tasks,
        schedule: Schedule::default(),
    }
}

async fn section(app: &App, assignment: &Assignment, user: &User) -> Result<Section> {
    let opens = assignment
        .schedule
        .opens
        .map(Moment::from)
        .filter(|opens| *opens > Moment::now());
    let standings = grades::standings(&app.store, assignment, std::slice::from_ref(user))
        .await?
        .concat();
    let is_shown = opens.is_none() || user.is_instructor();
    Ok(Section {
        title: assignment.title.clone(),
        opens,
        due: assignment
            .schedule
            .due_for(&user.student())
            .map(Moment::from),
        earned: standings
            .iter()
            .flatten()
            .filter_map(|standing| standing.points)
            .sum(),
        points: assignment.points(),
        rows: assignment
            .tasks
            .iter()
            .cloned()
            .zip(standings)
            .filter(|_| is_shown)
            .collect(),
    })
}

pub async fn list(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    headers: HeaderMap,
) -> Result<Response> {
    let catalogue = app.publisher.catalogue();
    let mut sections = Vec::new();
    let others = unscheduled(
        "Practice",
        catalogue
            .problems_for(&user)
            .filter(|it| !catalogue.is_assigned(it.problem.id())),
    );
    let assignments = catalogue
        .assignments
        .iter()
        .filter_map(|live| live.assignment.as_ref());
    for assignment in assignments
        .chain([&others])
        .filter(|it| !it.tasks.is_empty())
        .collect::<Vec<_>>()
    {
        sections.push(section(&app, assignment, &user).await?);
    }
    page(&ListPage {
        frame: visitor.frame,
        language: preferred_language(&headers),
        sections,
    })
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
    let catalogue = app.publisher.catalogue();
    let live = catalogue.find(&name, &user)?;
    let id = live.problem.id();
    let filter = SubmissionFilter {
        user: Some(user.id),
        problem: Some(id),
        before: None,
    };
    let recent = app.store.submissions(filter, RECENT_SUBMISSIONS).await?;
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
        .milestones(&[user.id], &[id])
        .await?
        .iter()
        .any(|it| it.credit >= 1.0);
    let shows_editorial = user.is_instructor() || (is_solved && !catalogue.is_assigned(id));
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
    let live = app.publisher.catalogue().find(&name, &user)?;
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
