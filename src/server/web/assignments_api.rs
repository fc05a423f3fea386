//! The part of the API that is about assignments.

use std::collections::BTreeMap;

use axum::extract::{Path, State};
use axum::{Extension, Json};
use rjudge_course::grading::Task;

use super::messages::{
    AssignedProblem, AssignmentState, ClassGrades, NewSlipDays, Refusal, SlipDays, StudentGrade,
    SubmissionCredit,
};
use super::{App, Shared};
use crate::common::moment::Moment;
use crate::error::{Error, Result};
use crate::grades::{Credit, CreditStatus, Total, Work};
use crate::store::{GradeState, User, UserFilter};
use crate::term::{Outside, Sitting};

/// `slip_days` is what each student has for the term.
fn state(work: &Work, sitting: &Sitting, slip_days: u32) -> AssignmentState {
    let term = &work.term;
    let window = &sitting.window;
    let conditions = &sitting.assignment.conditions;
    let problem = |task: &Task| AssignedProblem {
        id: task.problem.id().to_owned(),
        title: task.title().to_owned(),
        max_points: task.worth().into(),
        points: work
            .shown_standing(sitting, task)
            .map(|it| it.points.into()),
        attempts_left: sitting.attempts_left(work.attempts(task.problem.id())),
    };
    let listed = sitting
        .assignment
        .tasks
        .iter()
        .filter(|_| term.may_list(sitting));
    AssignmentState {
        id: sitting.id().to_string(),
        title: sitting.assignment.title.clone(),
        phase: sitting.phase(),
        opens: window.opens().map(Moment::timestamp),
        due: window.due().map(Moment::timestamp),
        closes: window.closes().map(Moment::timestamp),
        duration_seconds: window.duration.map(|duration| duration.as_secs()),
        started: window.started.map(Moment::timestamp),
        ends: window.ends().map(Moment::timestamp),
        attempts: sitting.attempts_allowed(),
        withheld: work.withholds_part_of(sitting),
        release: conditions.release,
        max_points: sitting.assignment.points().into(),
        points: work.shown_total(sitting).map(|total| total.points.into()),
        unmarked: work
            .shown_total(sitting)
            .is_some_and(|it| it.state == GradeState::Unmarked),
        slip_days: SlipDays {
            allowed: sitting.assignment.schedule.late.slip_days,
            spent: window.slip_days,
            left: slip_days.saturating_sub(term.slip_days_spent()),
        },
        problems: listed.map(problem).collect(),
    }
}

/// List the assignments that you may see, with your own times and points
#[utoipa::path(get, path = "/api/v1/assignments", tag = "assignments", responses(
    (status = 200, body = Vec<AssignmentState>, description = "By id. Only instructors get those that have not opened."),
    (status = "4XX", body = Refusal, description = "401 no token"),
))]
pub async fn assignments(
    State(app): Shared,
    Extension(user): Extension<User>,
) -> Result<Json<Vec<AssignmentState>>> {
    let work = app.work_of(&user).await?;
    let slip_days = app.store.slip_days().await?;
    Ok(Json(
        work.term
            .sittings()
            .map(|it| state(&work, &it, slip_days))
            .collect(),
    ))
}

/// Start your clock on a timed assignment
#[utoipa::path(post, path = "/api/v1/assignments/{id}/start", tag = "assignments", params(("id" = String, Path)), responses(
    (status = 200, body = AssignmentState, description = "It is running. A second call changes nothing."),
    (status = "4XX", body = Refusal, description = "401 no token, 403 closed, 404 not open or not there"),
))]
pub async fn start(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
) -> Result<Json<AssignmentState>> {
    app.start(&user, &id).await?;
    state_of(&app, &user, &id).await
}

async fn state_of(app: &App, user: &User, id: &str) -> Result<Json<AssignmentState>> {
    let work = app.work_of(user).await?;
    Ok(Json(state(
        &work,
        &work.term.find_sitting(id)?,
        app.store.slip_days().await?,
    )))
}

/// Spend slip days on an assignment, before or after its due time
#[utoipa::path(post, path = "/api/v1/assignments/{id}/slip-days", tag = "assignments", params(("id" = String, Path)), request_body = NewSlipDays, responses(
    (status = 200, body = AssignmentState, description = "They are spent, for every member of your team"),
    (status = "4XX", body = Refusal, description = "400 malformed, 401 no token, 403 with the reason, 404 not open or not there"),
))]
pub async fn spend_slip_days(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
    body: axum::body::Bytes,
) -> Result<Json<AssignmentState>> {
    let new: NewSlipDays = super::json_body::parse(&body, r#"{"days": 1}"#)?;
    app.spend_slip_days(&user, &id, new.days).await?;
    state_of(&app, &user, &id).await
}

async fn class_grades(app: &App, reader: &User, id: &str) -> Result<ClassGrades> {
    let term = app.term_for(reader).await?;
    let live = term.find_sitting(id)?.live;
    let students = app.store.users(&UserFilter::class_of(reader), None).await?;
    let problems = live.problem_ids();
    let works = Work::of_each(&app.store, &term.catalogue, &students, &problems).await?;
    let grade = |work: &Work| {
        let standings = work.standings(&work.term.sitting(live)?);
        let total: Total = standings.iter().map(Total::from).sum();
        let cells = standings
            .iter()
            .map(|it| Total::from(it).grade().map(f64::from));
        Some(StudentGrade {
            name: work.term.user.name.clone(),
            total: total.grade().map(f64::from),
            pending: total.state.is_pending(),
            unmarked: total.state == GradeState::Unmarked,
            problems: BTreeMap::from_iter(problems.iter().map(ToString::to_string).zip(cells)),
        })
    };
    Ok(ClassGrades {
        students: works.iter().filter_map(grade).collect(),
    })
}

/// Read the grades on an assignment
#[utoipa::path(get, path = "/api/v1/assignments/{id}/grades", tag = "assignments", params(("id" = String, Path)), responses(
    (status = 200, body = ClassGrades, description = "All students, or for an assistant those of their sections"),
    (status = "4XX", body = Refusal, description = "401 no token, 403 for a student, 404 not there"),
))]
pub async fn grades(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<String>,
) -> Result<Json<ClassGrades>> {
    if !user.is_staff() {
        return Err(Error::Forbidden(
            "this is for instructors and assistants".into(),
        ));
    }
    class_grades(&app, &user, &id).await.map(Json)
}

impl From<Credit> for SubmissionCredit {
    fn from(credit: Credit) -> Self {
        let (points, counts, why) = match credit.status {
            CreditStatus::Counts(points) => (Some(points.into()), Some(true), None),
            CreditStatus::Superseded { points, by } => (
                Some(points.into()),
                Some(false),
                Some(format!("submission {by} counts instead")),
            ),
            CreditStatus::Unjudged => (None, None, Some("it has no result yet".to_owned())),
            CreditStatus::Withheld => (None, None, Some("the results are withheld".to_owned())),
            CreditStatus::Outside(outside) => {
                let why = match outside {
                    Outside::BeforeOpening => "it was handed in before the assignment opened",
                    Outside::BeforeStarting => "it was handed in before the clock was started",
                    Outside::AfterClosing => "it was handed in after the assignment closed",
                    Outside::OutOfTime => "it was handed in after the time ran out",
                };
                (Some(0.0), Some(false), Some(why.to_owned()))
            }
        };
        Self {
            id: credit.assignment_id.0,
            title: credit.title,
            points,
            max_points: credit.worth.into(),
            late: credit.late,
            counts,
            why,
            attempts_left: credit.attempts_left,
        }
    }
}
