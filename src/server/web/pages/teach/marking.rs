//! What staff do to one student's work: adjust its points, and comment on it.

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use rjudge_course::grading::{Adjustment, Points, Task, read_number};
use serde::Deserialize;

use super::fields::{Fields, number, prose};
use crate::error::{Error, Result};
use crate::grades::{Standing, Total, Work};
use crate::store::{CommentId, Submission, SubmissionId, User, UserId};
use crate::term::{Sitting, Term};
use crate::web::pages::{MAX_TEXT_CHARS, complaint, encoded, page, refused_with};
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

/// An adjustment may give up to this many times a problem's points, or 100 if that is more.
const MAX_BONUS_FACTOR: f64 = 10.0;

#[derive(Template)]
#[template(path = "teach/student.html")]
struct StudentPage<'a> {
    frame: Frame,
    reader: &'a User,
    work: &'a Work,
    sittings: Vec<Sitting<'a>>,
    /// Whether only one assignment is shown.
    is_narrowed: bool,
    /// The form that was refused, so that nothing typed is lost.
    refused: &'a Fields,
    complaint: Option<String>,
}

#[derive(Deserialize)]
pub struct Choice {
    #[serde(default)]
    assignment: String,
}

#[derive(Deserialize)]
pub struct Removal {
    comment: CommentId,
}

impl StudentPage<'_> {
    /// A form starts empty, so that a number from an earlier adjustment never joins a new one.
    fn typed(&self, sitting: &Sitting, task: &Task, field: &str) -> &str {
        let is_refused = self.refused.get("assignment") == &**sitting.id()
            && self.refused.get("problem") == task.problem.id();
        if is_refused {
            self.refused.get(field)
        } else {
            ""
        }
    }

    /// Whether the number that was typed is refused until the marker says that they mean it.
    fn asks_if_sure(&self, sitting: &Sitting, task: &Task) -> bool {
        let typed = ["points", "change"].map(|field| read_number(self.typed(sitting, task, field)));
        typed
            .into_iter()
            .flatten()
            .flatten()
            .any(|number| exceeds(task, number))
    }
}

fn exceeds(task: &Task, number: Points) -> bool {
    f64::from(number).abs() > f64::from(task.points)
}

/// Tells one adjustment from the next, so that a form does not replace one that it never showed.
fn version_of(standing: &Standing) -> String {
    standing
        .adjustment
        .map(|it| it.created.to_string())
        .unwrap_or_default()
}

/// Someone outside the reader's sections gives the same error as nobody.
pub(super) async fn overseen(app: &App, reader: &User, id: UserId) -> Result<User> {
    let found = app.store.users_with_ids(&[id]).await?.pop();
    let found = found.filter(|user| !user.is_staff() && reader.oversees(user.role, &user.section));
    found.ok_or_else(|| Error::NotFound(format!("you have no student {id}")))
}

async fn render(
    app: &App,
    frame: Frame,
    reader: &Term,
    id: UserId,
    only: &str,
    refused: &Fields,
    complaint: Option<String>,
) -> Result<Response> {
    let work = app.work_of(&overseen(app, &reader.user, id).await?).await?;
    let known = reader
        .sittings()
        .filter(|it| it.has_opened() && (only.is_empty() || **it.id() == *only));
    page(&StudentPage {
        frame,
        reader: &reader.user,
        work: &work,
        sittings: known.filter_map(|it| work.term.sitting(it.live)).collect(),
        is_narrowed: !only.is_empty(),
        refused,
        complaint,
    })
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<UserId>,
    Query(choice): Query<Choice>,
) -> Result<Response> {
    let reader = app.term_for(&user).await?;
    render(
        &app,
        visitor.frame,
        &reader,
        id,
        &choice.assignment,
        &Fields::default(),
        None,
    )
    .await
}

fn adjustment(task: &Task, fields: &Fields) -> Result<Option<Adjustment>> {
    if fields.has("remove") {
        return Ok(None);
    }
    let points = number("the new points", fields.get("points"))?;
    let change = number("the points to add", fields.get("change"))?;
    let most = (f64::from(task.points) * MAX_BONUS_FACTOR).max(100.0);
    let comment = prose("a reason", fields.get("reason"))?;
    let mistake = match (points, change) {
        (None, None) => "give the new points, or the points to add or take off".to_owned(),
        (Some(_), Some(_)) => {
            "either set the points or add to them; clear one of the two".to_owned()
        }
        (Some(number), _) | (_, Some(number)) => {
            if points.is_some_and(|it| it < Points::ZERO) || f64::from(number).abs() > most {
                format!("points are from 0 to {most}; correct the number")
            } else if exceeds(task, number) && !fields.has("sure") {
                format!(
                    "{number} is more than the problem's {} points; correct it, or tick the box to say that you mean it",
                    task.points
                )
            } else if comment.is_empty() {
                "give a reason, which the student will read".to_owned()
            } else {
                return Ok(Some(Adjustment {
                    points,
                    change,
                    comment,
                }));
            }
        }
    };
    Err(Error::Invalid(mistake))
}

async fn store_adjustment(app: &App, reader: &Term, id: UserId, fields: &Fields) -> Result<()> {
    let student = overseen(app, &reader.user, id).await?;
    let live = reader.find_sitting(fields.get("assignment"))?.live;
    let problem = fields.get("problem");
    let _held = app.publisher.hold().await?;
    let work = Work::of(&app.store, app.term_for(&student).await?, &[problem]).await?;
    let found = work
        .term
        .sitting(live)
        .and_then(|sitting| Some((sitting, sitting.task(problem)?)));
    let (sitting, task) =
        found.ok_or(Error::NotFound("the assignment has no such problem".into()))?;
    let new = adjustment(task, fields)?;
    let standing = work.standing(&sitting, task);
    if standing.is_adjusted_by_instructor() && !reader.user.is_instructor() {
        return Err(Error::Forbidden(
            "an instructor adjusted these points, so only an instructor can change them".into(),
        ));
    }
    if let Some(old) = standing.adjustment
        && Some(&old.adjustment) != new.as_ref()
        && version_of(&standing) != fields.get("version")
    {
        return Err(Error::Invalid(format!(
            "{} has adjusted these points meanwhile; read their reason below, and save again to replace it",
            old.author
        )));
    }
    app.store
        .adjust(&reader.user, &student, sitting.id(), problem, new)
        .await
}

pub async fn adjust(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<UserId>,
    Form(fields): Form<Fields>,
) -> Result<Response> {
    let reader = app.term_for(&user).await?;
    let assignment = fields.get("assignment");
    let Err(error) = store_adjustment(&app, &reader, id, &fields).await else {
        let here = format!("/teach/students/{id}?assignment={}", encoded(assignment));
        return Ok(Redirect::to(&here).into_response());
    };
    let why = Some(complaint(&error));
    let again = render(&app, visitor.frame, &reader, id, assignment, &fields, why).await;
    refused_with(error, again)
}

async fn overseen_submission(app: &App, reader: &User, id: SubmissionId) -> Result<Submission> {
    let submission = app.submission_for(reader, id).await?;
    if !reader.oversees(submission.user_role, &submission.user_section) {
        return Err(Error::Forbidden(
            "you can comment only on the work of your students".into(),
        ));
    }
    Ok(submission)
}

pub async fn comment(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<SubmissionId>,
    Form(fields): Form<Fields>,
) -> Result<Redirect> {
    let submission = overseen_submission(&app, &user, id).await?;
    let text = prose("a comment", fields.get("text"))?;
    if text.is_empty() {
        return Err(Error::Invalid(
            "the comment is empty; go back and write one".into(),
        ));
    }
    let code = app.store.code(id).await?;
    let file = Some(fields.get("file"))
        .filter(|file| !file.is_empty())
        .unwrap_or(&code.file_name);
    let mut place = None;
    if fields.has("line") {
        let line = fields
            .get("line")
            .parse()
            .ok()
            .filter(|line| code.line(file, *line).is_some());
        let missing = || {
            Error::Invalid(format!(
                "{file} has no line {}; go back and correct the number",
                fields.get("line")
            ))
        };
        place = Some((file, line.ok_or_else(missing)?));
    }
    app.store
        .add_comment(&user, &submission, place, &text)
        .await?;
    Ok(Redirect::to(&format!("/submissions/{id}#comments")))
}

pub async fn remove_comment(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<SubmissionId>,
    Form(removal): Form<Removal>,
) -> Result<Redirect> {
    overseen_submission(&app, &user, id).await?;
    let comments = app.store.comments(id).await?;
    let is_anothers = comments
        .iter()
        .any(|it| it.id == removal.comment && it.author_id != Some(user.id));
    if is_anothers && !user.is_instructor() {
        return Err(Error::Forbidden(
            "only its author or an instructor can remove a comment".into(),
        ));
    }
    app.store.remove_comment(&user, id, removal.comment).await?;
    Ok(Redirect::to(&format!("/submissions/{id}#comments")))
}
