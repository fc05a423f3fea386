//! Uploading a roster: its preview, and the file of password links that comes of it.

use askama::Template;
use axum::extract::{Multipart, Path, State};
use axum::response::{Redirect, Response};
use axum::{Extension, Form};
use encoding_rs::Encoding;
use rjudge_base::{counted, shorten, text};
use rjudge_course::gradebook::csv;
use rjudge_course::roster::Roster;
use rjudge_course::spreadsheet::{MAX_FILE, decode};

use super::downloads::{CSV, attachment, spreadsheet};
use super::fields::{Fields, Upload};
use crate::error::{Error, Result, blocking};
use crate::roster::{Merge, merge};
use crate::store::{Enrolment, User, UserFilter};
use crate::web::pages::page;
use crate::web::proposals::{ProposalId, RosterUpload};
use crate::web::visitor::{Frame, Visitor};
use crate::web::{App, Shared};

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
        let unreadable = |why: String| Error::Invalid(format!("cannot read {name}: {why}"));
        if upload.contents.len() as u64 > MAX_FILE.0 {
            return Err(unreadable(text::too_large(MAX_FILE).to_string()));
        }
        let encoding = Encoding::for_label_no_replacement(upload.fields.get("encoding").as_bytes());
        let text = decode(
            &upload.contents,
            encoding,
            "choose its encoding in the form",
        )
        .map_err(unreadable)?;
        let roster = Roster::parse(&name, &text).map_err(|error| Error::Invalid(error.0))?;
        for row in &roster.rows {
            let enrolment = Enrolment {
                account: None,
                student: row.student.clone(),
            };
            enrolment
                .name()
                .map_err(|error| Error::Invalid(format!("{name}:{}: {error}", row.line)))?;
        }
        Ok(roster)
    })
    .await
}

async fn merged(app: &App, roster: &Roster) -> Result<Merge> {
    let rows = roster.rows.iter().map(|row| row.student.clone()).collect();
    let accounts = app.store.users(&UserFilter::default(), None).await?;
    blocking(move || Ok(merge(rows, accounts))).await
}

/// Stores the roster. Returns a file for a mail merge, with a link for each student who has yet to
/// choose a password.
async fn apply(
    app: &App,
    author: &User,
    site: &str,
    roster: &Roster,
    marks_leavers: bool,
) -> Result<String> {
    let _held = app.publisher.hold().await?;
    let merge = merged(app, roster).await?;
    let leavers: Vec<_> = merge
        .missing
        .iter()
        .filter(|_| marks_leavers)
        .map(|user| user.id)
        .collect();
    let links = app
        .store
        .enrol(author, &roster.name, &merge.rows, &leavers)
        .await?;
    let rows = merge.rows.iter().zip(links).map(|(row, link)| {
        let student = &row.student;
        let link = link.map_or("has an account".into(), |link| {
            format!("{site}/reset/{}", link.expose())
        });
        let name = student.name.clone().unwrap_or_default();
        let email = student.email.clone().unwrap_or_default();
        vec![student.id.0.clone(), name, email, link]
    });
    Ok(csv(&["student", "name", "email", "link"], rows))
}

/// Stores a roster without asking first, and answers with the file of links.
pub async fn enrol(
    State(app): Shared,
    Extension(visitor): Extension<Visitor>,
    Extension(user): Extension<User>,
    form: Multipart,
) -> Result<Response> {
    let links = apply(&app, &user, &visitor.site, &read(form).await?, false).await?;
    Ok(attachment(LINKS_FILE, CSV, links))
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
    let merge = merged(&app, &upload.roster).await?;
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
        let marks_leavers = fields.has("leavers");
        let links = apply(&app, &user, &visitor.site, &upload.roster, marks_leavers).await?;
        upload.links = Some(links);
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
