//! One student's points for the staff, who can adjust them and return slip days.

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use rjudge_course::grading::{Adjustment, Points, Task, read_number};
use serde::Deserialize;

use super::fields::{Fields, number, prose};
use super::previews::propose;
use crate::error::{Error, Result};
use crate::grades::{Standing, Total, Work};
use crate::publish::Plan;
use crate::store::{User, UserId};
use crate::term::{Grant, Sitting, Term};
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
    /// What each student has for the term.
    slip_days: u32,
}

#[derive(Deserialize)]
pub struct Choice {
    #[serde(default)]
    assignment: String,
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
        slip_days: app.store.slip_days().await?,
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

/// Returns one of the slip days that the student's team has spent on an assignment.
pub async fn return_slip_day(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<UserId>,
    Form(choice): Form<Choice>,
) -> Result<Redirect> {
    let student = overseen(&app, &user, id).await?;
    let reader = app.term_for(&user).await?;
    let live = reader.find_sitting(&choice.assignment)?.live;
    let team = app.store.team_of(&student).await?;
    let terms = Term::of_each(&app.store, &reader.catalogue, &team).await?;
    let spent = |term: &Term| term.sitting(live).map_or(0, |it| it.window.slip_days);
    let days = spent(&terms[0]).checked_sub(1);
    let days = days.ok_or(Error::Invalid(
        "the student has spent no slip day here".into(),
    ))?;
    let owed = terms
        .iter()
        .filter(|term| spent(term) > days)
        .map(|term| term.user.clone());
    let grant = Grant {
        slip_days: Some(days),
        ..Grant::of_nothing(&live.stored.id, owed.collect())
    };
    let title = format!("Return a slip day to {}", student.label());
    propose(&app, &user, title, Plan::Grant(grant))
}
