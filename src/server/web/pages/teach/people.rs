//! Accounts and invitations.

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::{Redirect, Response};
use axum::{Extension, Form};
use clap::ValueEnum;
use rjudge_base::counted;
use serde::Deserialize;

use super::fields::Fields;
use super::paging::Paging;
use crate::common::moment::DAY;
use crate::error::{Error, Result};
use crate::store::{
    Action, CredentialKind, Invitation, InvitationId, Profile, Role, User, UserFilter, UserId,
    UserName,
};
use crate::web::Shared;
use crate::web::pages::{SecretPage, encoded, page};
use crate::web::visitor::{Frame, Visitor};

const HOME: &str = "/teach/people";
const MAX_USES: u32 = 20_000;
const MAX_DAYS: u32 = 365;
/// The encodings on offer for a roster that is not in Unicode.
const ENCODINGS: [(&str, &str); 9] = [
    ("windows-1252", "Western European"),
    ("windows-1250", "Central European"),
    ("windows-1251", "Cyrillic"),
    ("windows-1254", "Turkish"),
    ("gbk", "Simplified Chinese"),
    ("big5", "Traditional Chinese"),
    ("shift_jis", "Japanese"),
    ("euc-kr", "Korean"),
    ("macintosh", "Western European on a Mac"),
];

#[derive(Template)]
#[template(path = "teach/people.html")]
struct PeoplePage {
    frame: Frame,
    me: UserId,
    paging: Paging,
    neighbours: [Option<String>; 2],
    users: Vec<User>,
    invitations: Vec<Invitation>,
}

#[derive(Template)]
#[template(path = "teach/person.html")]
struct PersonPage {
    frame: Frame,
    person: User,
    is_me: bool,
    is_saved: bool,
    sections: Vec<String>,
}

#[derive(Deserialize)]
pub struct PersonQuery {
    saved: Option<String>,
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

pub async fn list(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    let filter = UserFilter {
        words: &paging.find,
        ..UserFilter::default()
    };
    let mut users = app.store.users(&filter, Some(paging.rows())).await?;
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
    // An invitation for staff works only once. If it were sent to a class by mistake, it would
    // otherwise reveal hidden tests or classmates' work to everyone.
    let uses = if role == Role::Student { uses } else { 1 };
    let action = Action::Invited {
        role: role.to_string(),
        uses,
    };
    app.store.log(Some(&user), &action).await?;
    let secret = app
        .store
        .invite(Some(user.id), role, uses, days * DAY)
        .await?;
    let link = format!("{site}/join/{}", secret.expose());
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
    app.store.revoke_invitation(id).await?;
    Ok(Redirect::to(HOME))
}

pub async fn reset(
    State(app): Shared,
    Extension(Visitor { frame, site, .. }): Extension<Visitor>,
    Extension(author): Extension<User>,
    Path(id): Path<UserId>,
) -> Result<Response> {
    let user = app.store.user(id).await?;
    let action = Action::MadePasswordLink {
        account: user.name.clone(),
    };
    app.store.log(Some(&author), &action).await?;
    let secret = app
        .store
        .issue(id, CredentialKind::PasswordLink, "")
        .await?;
    let link = format!("{site}/reset/{}", secret.expose());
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
    let person = app.store.user(id).await?;
    if person.is_disabled != access.disabled {
        let action = Action::SetAccess {
            account: person.name,
            is_disabled: access.disabled,
        };
        app.store.log(Some(&user), &action).await?;
        app.store.set_disabled(id, access.disabled).await?;
    }
    Ok(Redirect::to(HOME))
}

pub async fn show(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<UserId>,
    Query(query): Query<PersonQuery>,
) -> Result<Response> {
    page(&PersonPage {
        frame: visitor.frame,
        person: app.store.user(id).await?,
        is_me: id == user.id,
        is_saved: query.saved.is_some(),
        sections: app.store.sections().await?,
    })
}

pub async fn edit(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<UserId>,
    Form(fields): Form<Fields>,
) -> Result<Redirect> {
    let _held = app.publisher.hold().await?;
    let person = app.store.user(id).await?;
    let role = Role::from_str(fields.get("role"), true).map_err(|_| {
        Error::Invalid("a role is student, assistant or instructor; choose one".into())
    })?;
    if id == user.id && role != user.role {
        return Err(Error::Invalid(
            "you cannot change your own role; ask another instructor".into(),
        ));
    }
    // A section's name has the limits of a person's.
    let one_line =
        |text: &str| UserName::new(&person.name, text).map(|it| it.full_name().to_owned());
    let profile = Profile {
        full_name: one_line(fields.get("full_name"))?,
        role,
        section: one_line(fields.get("section"))?,
        assisted_sections: fields.all("assists").map(str::to_owned).collect(),
        is_name_chosen: person.is_name_chosen && !fields.has("confirms_name"),
        has_left: fields.has("has_left"),
    };
    app.store
        .set_profile(Some(&user), &person, &profile)
        .await?;
    Ok(Redirect::to(&format!("{HOME}/{id}?saved")))
}

pub async fn delete_account(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<UserId>,
) -> Result<Redirect> {
    if id == user.id {
        return Err(Error::Invalid(
            "you cannot delete your own account; ask another instructor".into(),
        ));
    }
    let _held = app.publisher.hold().await?;
    app.store
        .delete_user(&user, &app.store.user(id).await?)
        .await?;
    Ok(Redirect::to(HOME))
}
