//! The screen on which one student's work on one problem is marked.

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use rjudge_course::grading::{ItemMark, Points, RubricItem, Task};
use rjudge_engine::exercise::kinds;
use serde::Deserialize;

use super::fields::{Fields, number};
use super::marking_queue::{Place, Progress, Queue, StudentKey, alias};
use crate::error::{Error, Result};
use crate::store::{NewMarking, User, UserId};
use crate::term::Sitting;
use crate::web::pages::listing::{CommentForm, Listing, listed_files};
use crate::web::pages::result::Panel;
use crate::web::pages::{complaint, encoded, page};
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

pub const MARKING: &str = "/teach/marking";

#[derive(Clone, Copy, Deserialize)]
pub struct View {
    /// Without it, the next student is meant.
    student: Option<StudentKey>,
    after: Option<StudentKey>,
    #[serde(default)]
    anonymous: bool,
}

#[derive(Template)]
#[template(path = "teach/marking.html")]
struct MarkingPage<'a> {
    frame: &'a Frame,
    sitting: Sitting<'a>,
    task: &'a Task,
    place: Place<'a>,
    /// The student's name, or what stands for it.
    who: String,
    view: View,
    progress: Progress,
    /// Another marker who has this work open.
    colleague: Option<String>,
    may_mark: bool,
    panel: Panel<'a>,
    listing: Listing<'a>,
    /// The form that was refused, and why.
    refused: Option<(&'a Fields, String)>,
}

#[derive(Template)]
#[template(path = "teach/marking_done.html")]
struct DonePage<'a> {
    frame: Frame,
    task: &'a Task,
    progress: Progress,
    /// Where the queue starts again.
    start: String,
}

impl View {
    fn address(self, sitting: &Sitting, task: &Task) -> String {
        let (assignment, problem) = (encoded(sitting.id()), encoded(task.problem.id()));
        let mut address = format!(
            "{MARKING}/{assignment}/{problem}?anonymous={}",
            self.anonymous
        );
        address.extend(self.student.map(|id| format!("&student={}", id.0)));
        address.extend(self.after.map(|id| format!("&after={}", id.0)));
        address
    }

    fn next(self) -> Self {
        Self {
            student: None,
            after: self.student,
            ..self
        }
    }

    fn with_names_switched(self) -> Self {
        Self {
            anonymous: !self.anonymous,
            ..self
        }
    }
}

/// Tells one state of a student's marks and work from the next, so that a form replaces only what it
/// has shown.
fn version_of(place: &Place, task: &Task) -> String {
    let change = place.standing.marking.map(|it| it.change_id);
    let state = format!("{} {change:?} {:?}", place.submission, task.rubric);
    blake3::hash(state.as_bytes()).to_hex()[..16].to_owned()
}

impl MarkingPage<'_> {
    fn stored(&self, item: &RubricItem) -> String {
        let points = item.points_among(self.place.standing.item_marks());
        points.map(|it| it.to_string()).unwrap_or_default()
    }

    fn value(&self, item: &RubricItem) -> String {
        let typed = self
            .refused
            .as_ref()
            .map(|(fields, _)| fields.get(&field_of(item)).to_owned());
        typed.unwrap_or_else(|| self.stored(item))
    }
}

fn field_of(item: &RubricItem) -> String {
    format!("item:{}", item.item)
}

async fn render(
    app: &App,
    frame: &Frame,
    marker: &User,
    queue: &Queue<'_>,
    place: Place<'_>,
    view: View,
    refused: Option<(&Fields, String)>,
) -> Result<Response> {
    let (sitting, task, id) = (queue.sitting, queue.task, place.submission);
    let submission = app.submission_for(marker, id).await?;
    let (status, progress) = app.progress_of(&submission).await?;
    let judged = app
        .results_of(&submission, marker.audience(), 1)
        .await?
        .pop();
    let report = judged.as_ref().map(|it| &it.report);
    let code = app.store.code(id).await?;
    let comments = app.store.comments(id).await?;
    let advice = report.map_or(&[][..], |report| &report.advice);
    let mut files = listed_files(
        &code,
        Some(&kinds::starting_source(&task.problem)),
        advice,
        &comments,
    );
    let mut who = place.student.label();
    if view.anonymous {
        who = format!(
            "Student {:06x}",
            alias(place.student.id, task.problem.id()).0 & 0xff_ffff
        );
        // Students often name a file after themselves.
        "solution".clone_into(&mut files[0].title);
    }
    let form = CommentForm {
        saved: app.store.saved_comments(task.problem.id()).await?,
        alike: queue.failed_like(app, id).await?.len(),
        back: view.address(&sitting, task),
        assignment: sitting.id().to_string(),
    };
    page(&MarkingPage {
        frame,
        sitting,
        task,
        place,
        who,
        view,
        progress: queue.progress(),
        colleague: app.claims.take(marker, id),
        may_mark: may_mark(marker, &place),
        panel: Panel {
            status,
            progress,
            report,
            attempt: None,
        },
        listing: Listing {
            frame,
            reader: marker,
            submission: id,
            files,
            comments: &comments,
            form: Some(form),
        },
        refused,
    })
}

/// An instructor has the last word on the work that they marked.
fn may_mark(marker: &User, place: &Place) -> bool {
    let is_instructors = place.standing.marking.is_some_and(|it| it.is_by_instructor);
    marker.is_instructor() || !is_instructors || !place.is_marked
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path((assignment, problem)): Path<(String, String)>,
    Query(view): Query<View>,
) -> Result<Response> {
    let marker = app.term_for(&user).await?;
    let queue = Queue::load(&app, &marker, &assignment, &problem, view.anonymous).await?;
    if let Some(student) = view.student {
        return render(
            &app,
            &visitor.frame,
            &user,
            &queue,
            queue.find(student)?,
            view,
            None,
        )
        .await;
    }
    let unmarked = queue.unmarked_after(view.after);
    let free = app
        .claims
        .take_first(&user, unmarked.iter().map(|it| it.submission));
    let key = |student: UserId| match view.anonymous {
        true => alias(student, &problem),
        false => StudentKey(student.into()),
    };
    let next = View {
        student: free.map(|at| key(unmarked[at].student.id)),
        after: None,
        ..view
    };
    let address = next.address(&queue.sitting, queue.task);
    match next.student {
        Some(_) => Ok(Redirect::to(&address).into_response()),
        None => page(&DonePage {
            frame: visitor.frame,
            task: queue.task,
            progress: queue.progress(),
            start: address,
        }),
    }
}

/// An empty field leaves its item unmarked.
fn read_marks(task: &Task, fields: &Fields) -> Result<Vec<ItemMark>> {
    let mut marks = Vec::new();
    for item in &task.rubric {
        let Some(points) = number(&item.item, fields.get(&field_of(item)))? else {
            continue;
        };
        if !(Points::ZERO..=item.points).contains(&points) {
            return Err(Error::Invalid(format!(
                "{} takes from 0 to {} points; correct the number",
                item.item, item.points
            )));
        }
        marks.push(ItemMark {
            item: item.item.clone(),
            points,
            comment: String::new(),
        });
    }
    Ok(marks)
}

pub async fn save(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path((assignment, problem)): Path<(String, String)>,
    Query(view): Query<View>,
    Form(fields): Form<Fields>,
) -> Result<Response> {
    let held = app.publisher.hold().await?;
    let marker = app.term_for(&user).await?;
    let queue = Queue::load(&app, &marker, &assignment, &problem, view.anonymous).await?;
    let student = view.student.ok_or(Error::Invalid(
        "the form names no student; reload the page".into(),
    ))?;
    let place = queue.find(student)?;
    if !may_mark(&user, &place) {
        return Err(Error::Forbidden(
            "an instructor marked this work, so only an instructor can change its marks".into(),
        ));
    }
    let (status, why) = match read_marks(queue.task, &fields) {
        _ if fields.get("version") != version_of(&place, queue.task) => (
            StatusCode::CONFLICT,
            "Nothing was saved, because the marks, the rubric or the submission have changed meanwhile. \
             Your numbers are still in the form. Look again, and save to use them.".to_owned(),
        ),
        Err(error) => (StatusCode::BAD_REQUEST, complaint(&error)),
        Ok(items) => {
            let standing = place.standing;
            let is_same = standing.item_marks() == items && !standing.has_changed_since_marking();
            if !is_same || (standing.marking.is_none() && queue.task.rubric.is_empty()) {
                let marking = NewMarking { student: place.student, assignment: queue.sitting.id(), problem: &problem, submission: place.submission, items };
                app.store.mark(&user, marking).await?;
            }
            let next = if fields.has("stay") { view } else { view.next() };
            return Ok(Redirect::to(&next.address(&queue.sitting, queue.task)).into_response());
        }
    };
    drop(held);
    let again = render(
        &app,
        &visitor.frame,
        &user,
        &queue,
        place,
        view,
        Some((&fields, why)),
    );
    Ok((status, again.await?).into_response())
}
