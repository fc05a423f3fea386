//! For instructors: accounts, invitations and rosters.

use askama::Template;
use axum::extract::{Multipart, Path, Query, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;

use super::{Paging, SecretPage, encoded, page, uploaded_file};
use crate::base::{counted, text};
use crate::course::gradebook::csv;
use crate::course::roster::Roster;
use crate::grading::Student;
use crate::server::error::{Error, Result, blocking};
use crate::server::moment::DAY;
use crate::server::store::{CredentialKind, Invitation, InvitationId, Role, User, UserId};
use crate::server::web::Shared;
use crate::server::web::visitor::{Frame, Visitor};

const HOME: &str = "/teach/people";
const MAX_USES: u32 = 20_000;
const MAX_DAYS: u32 = 365;

#[derive(Template)]
#[template(path = "server/templates/people.html")]
struct PeoplePage {
    frame: Frame,
    me: UserId,
    paging: Paging,
    neighbours: [Option<String>; 2],
    users: Vec<User>,
    invitations: Vec<Invitation>,
}

#[derive(Deserialize)]
pub struct NewInvitation {
    role: Role,
    uses: u32,
    days: u32,
}

#[derive(Deserialize)]
pub struct Access {
    disabled: bool,
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    let mut users = app.store.users(None, &paging.find, paging.rows()).await?;
    let neighbours = paging.neighbours(&mut users);
    let invitations = app.store.invitations().await?;
    page(&PeoplePage {
        frame: visitor.frame,
        me: user.id,
        paging,
        neighbours,
        users,
        invitations,
    })
}

pub async fn invite(
    State(app): Shared,
    Extension(Visitor { frame, site, .. }): Extension<Visitor>,
    Extension(user): Extension<User>,
    Form(NewInvitation { role, uses, days }): Form<NewInvitation>,
) -> Result<Response> {
    if !(1..=MAX_USES).contains(&uses) || !(1..=MAX_DAYS).contains(&days) {
        return Err(Error::Invalid(format!(
            "an invitation is for 1 to {MAX_USES} people, and 1 to {MAX_DAYS} days"
        )));
    }
    // An instructor's invitation works only once. If it were sent to a class by mistake, it would
    // otherwise reveal the hidden tests to everyone.
    let uses = if role == Role::Instructor { 1 } else { uses };
    let link = format!(
        "{site}/join/{}",
        app.store
            .invite(Some(user.id), role, uses, days * DAY)
            .await?
            .expose()
    );
    let accounts = counted(uses as usize, &format!("{role} account"));
    let days = counted(days as usize, "day");
    let advice = format!("It can create {accounts} in the next {days}.");
    page(&SecretPage {
        frame,
        title: "Invitation link",
        advice,
        secret: &link,
        back: HOME,
    })
}

pub async fn revoke_invitation(
    State(app): Shared,
    Path(id): Path<InvitationId>,
) -> Result<Redirect> {
    app.store
        .revoke_invitation(id)
        .await
        .map(|()| Redirect::to(HOME))
}

pub async fn reset(
    State(app): Shared,
    Extension(Visitor { frame, site, .. }): Extension<Visitor>,
    Path(id): Path<UserId>,
) -> Result<Response> {
    let user = app.store.user(id).await?;
    let link = format!(
        "{site}/reset/{}",
        app.store
            .issue(id, CredentialKind::PasswordLink, "")
            .await?
            .expose()
    );
    let advice = format!(
        "With it, {} can choose a new password once in the next two weeks.",
        user.name
    );
    page(&SecretPage {
        frame,
        title: "Password link",
        advice,
        secret: &link,
        back: HOME,
    })
}

pub async fn set_access(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<UserId>,
    Form(access): Form<Access>,
) -> Result<Redirect> {
    if id == user.id {
        return Err(Error::Invalid(
            "you cannot disable your own account; ask another instructor".into(),
        ));
    }
    app.store
        .set_disabled(app.store.user(id).await?.id, access.disabled)
        .await
        .map(|()| Redirect::to(HOME))
}

fn read_roster(name: &str, contents: &[u8]) -> Result<Vec<Student>> {
    if [".xlsx", ".xls", ".ods", ".numbers"]
        .iter()
        .any(|ending| name.to_lowercase().ends_with(ending))
    {
        return Err(Error::Invalid(format!(
            "{name} is a workbook; save it as \"CSV UTF-8\""
        )));
    }
    let text = text::decode(contents)
        .map_err(|error| Error::Invalid(format!("cannot read {name}: {error}")))?;
    let roster = Roster::parse(name, &text).map_err(|error| Error::Invalid(error.0))?;
    Ok(roster.rows.into_iter().map(|row| row.student).collect())
}

/// Answers with a file for a mail merge: a link for each student who has yet to choose a password.
pub async fn enrol(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    form: Multipart,
) -> Result<Response> {
    let (name, contents) = uploaded_file(form).await?;
    let students = blocking(move || read_roster(&name, &contents)).await?;
    let rows = students
        .iter()
        .zip(app.store.enrol(&students).await?)
        .map(|(student, link)| {
            let link = link.map_or("has an account".into(), |link| {
                format!("{}/reset/{}", visitor.site, link.expose())
            });
            let [name, email] =
                [&student.name, &student.email].map(|cell| cell.clone().unwrap_or_default());
            vec![student.id.0.clone(), name, email, link]
        });
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8"),
        (CONTENT_DISPOSITION, "attachment; filename=links.csv"),
    ];
    Ok((headers, csv(&["student", "name", "email", "link"], rows)).into_response())
}
