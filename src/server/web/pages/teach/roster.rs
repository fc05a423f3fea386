//! Uploading a roster: its preview, and the file of password links that comes of it.

use askama::Template;
use axum::extract::{Multipart, Path, State};
use axum::response::{Redirect, Response};
use axum::{Extension, Form};
use encoding_rs::Encoding;
use rjudge_base::{counted, shorten, text};
use rjudge_course::roster::Roster;
use rjudge_course::spreadsheet::{MAX_FILE, decode};

use super::downloads::spreadsheet;
use super::fields::{Fields, Upload};
use crate::error::{Error, Result, blocking};
use crate::roster::{check_names, enrol, merged};
use crate::store::{Enrolment, User};
use crate::web::Shared;
use crate::web::pages::page;
use crate::web::proposals::{ProposalId, RosterUpload};
use crate::web::visitor::{Frame, Visitor};

const LINKS_FILE: &str = "links.csv";

#[derive(Template)]
#[template(path = "teach/roster.html")]
struct RosterPage<'a> {
    frame: Frame,
    id: &'a ProposalId,
    upload: &'a RosterUpload,
    added: Vec<&'a Enrolment>,
    changed: Vec<&'a Enrolment>,
    staff: Vec<&'a Enrolment>,
    unchanged: usize,
    missing: &'a [User],
}

async fn read(form: Multipart) -> Result<Roster> {
    let upload = Upload::read(form).await?;
    blocking(move || {
        let name = shorten(&upload.name, 200);
        let unreadable =
            |why: rjudge_base::Mistake| Error::Invalid(format!("cannot read {name}: {why}"));
        if upload.contents.len() as u64 > MAX_FILE.0 {
            return Err(unreadable(text::too_large(MAX_FILE).to_string().into()));
        }
        let encoding = Encoding::for_label_no_replacement(upload.fields.get("encoding").as_bytes());
        let text = decode(
            &upload.contents,
            encoding,
            "choose its encoding in the form",
        )
        .map_err(unreadable)?;
        let roster = Roster::parse(&name, &text).map_err(|error| Error::Invalid(error.0))?;
        check_names(&roster)?;
        Ok(roster)
    })
    .await
}

pub async fn propose(
    State(app): Shared,
    Extension(user): Extension<User>,
    form: Multipart,
) -> Result<Redirect> {
    let upload = RosterUpload {
        roster: read(form).await?,
        links: None,
    };
    let id = app.proposals.rosters.add(user.id, upload)?;
    Ok(Redirect::to(&format!("/teach/rosters/{id}")))
}

pub async fn preview(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<ProposalId>,
) -> Result<Response> {
    let upload = app.proposals.rosters.open(user.id, &id).await?;
    let merge = merged(&app.store, &upload.roster).await?;
    let touched = merge.rows.iter().filter(|row| !row.is_unchanged());
    let (added, changed): (Vec<_>, Vec<_>) = touched.partition(|row| row.account.is_none());
    page(&RosterPage {
        frame: visitor.frame,
        id: &id,
        upload: &upload,
        unchanged: merge.rows.len() - added.len() - changed.len(),
        added,
        changed,
        staff: merge.rows.iter().filter(|row| row.is_staff()).collect(),
        missing: &merge.missing,
    })
}

pub async fn confirm(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    Path(id): Path<ProposalId>,
    Form(fields): Form<Fields>,
) -> Result<Redirect> {
    let mut upload = app.proposals.rosters.open(user.id, &id).await?;
    if upload.links.is_none() {
        let _held = app.publisher.hold().await?;
        let enrolling = enrol(
            &app.store,
            Some(&user),
            &upload.roster,
            fields.has("leavers"),
        );
        upload.links = Some(enrolling.await?.links_file(&visitor.site));
    }
    Ok(Redirect::to(&format!("/teach/rosters/{id}")))
}

pub async fn links(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<ProposalId>,
) -> Result<Response> {
    let upload = app.proposals.rosters.open(user.id, &id).await?;
    let links = upload.links.clone().ok_or(Error::NotFound(
        "this roster has not been applied; apply it first".into(),
    ))?;
    Ok(spreadsheet(LINKS_FILE, links))
}
