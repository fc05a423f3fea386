//! Writing and removing comments on a submission.

use axum::extract::{Path, State};
use axum::response::Redirect;
use axum::{Extension, Form};

use super::fields::{Fields, prose};
use super::marking::MARKING;
use super::marking_queue::Queue;
use crate::error::{Error, Result};
use crate::jobs::job::Code;
use crate::store::{CommentId, Lines, Submission, SubmissionId, User};
use crate::web::{App, Shared};

async fn overseen_submission(app: &App, reader: &User, id: SubmissionId) -> Result<Submission> {
    let submission = app.submission_for(reader, id).await?;
    if !reader.oversees(submission.user_role, &submission.user_section) {
        return Err(Error::Forbidden(
            "you can comment only on the work of your students".into(),
        ));
    }
    Ok(submission)
}

/// Leads to the marking screen that the form is on, or else to the submission.
fn back(fields: &Fields, id: SubmissionId) -> Redirect {
    let address = fields.get("back");
    let is_screen =
        address.starts_with(MARKING) && address.bytes().all(|byte| byte.is_ascii_graphic());
    Redirect::to(&if is_screen {
        address.to_owned()
    } else {
        format!("/submissions/{id}#listing")
    })
}

fn place<'a>(code: &'a Code, fields: &'a Fields) -> Result<Option<Lines<'a>>> {
    let file = if fields.has("file") {
        fields.get("file")
    } else {
        &code.file_name
    };
    let line = |field: &str| {
        let number = fields
            .get(field)
            .parse()
            .ok()
            .filter(|line| code.line(file, *line).is_some());
        number.ok_or_else(|| {
            Error::Invalid(format!(
                "{file} has no line {}; correct the number",
                fields.get(field)
            ))
        })
    };
    if !fields.has("line") {
        return Ok(None);
    }
    let one: u32 = line("line")?;
    let other = if fields.has("last_line") {
        line("last_line")?
    } else {
        one
    };
    Ok(Some(Lines {
        file,
        first: one.min(other),
        last: one.max(other),
    }))
}

pub async fn add(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<SubmissionId>,
    Form(fields): Form<Fields>,
) -> Result<Redirect> {
    let submission = overseen_submission(&app, &user, id).await?;
    let problem = &submission.problem_id;
    let saved = app.store.saved_comments(problem).await?;
    let chosen = |button: &str| {
        saved
            .iter()
            .find(|it| it.id.to_string() == fields.get(button))
    };
    if fields.has("forget") {
        if let Some(saved) = chosen("forget") {
            app.store.forget_saved_comment(problem, saved.id).await?;
        }
        return Ok(back(&fields, id));
    }
    let text = prose(
        "a comment",
        chosen("saved").map_or(fields.get("text"), |it| &it.text),
    )?;
    if text.is_empty() {
        return Err(Error::Invalid("the comment is empty; write one".into()));
    }
    let code = app.store.code(id).await?;
    let place = place(&code, &fields)?;
    if fields.has("save") {
        app.store.save_comment(problem, &text).await?;
    }
    app.store
        .add_comment(&user, &submission, place, &text)
        .await?;
    if fields.has("alike") {
        let reader = app.term_for(&user).await?;
        let queue = Queue::load(&app, &reader, fields.get("assignment"), problem, false).await?;
        // Their code has other lines, so they get it as a comment on the whole.
        for other in queue.failed_like(&app, id).await? {
            let other = overseen_submission(&app, &user, other).await?;
            app.store.add_comment(&user, &other, None, &text).await?;
        }
    }
    Ok(back(&fields, id))
}

pub async fn remove(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(id): Path<SubmissionId>,
    Form(fields): Form<Fields>,
) -> Result<Redirect> {
    overseen_submission(&app, &user, id).await?;
    let comment: CommentId = serde_json::from_str(fields.get("comment"))
        .map_err(|_| Error::Invalid("the form names no comment; reload the page".into()))?;
    let comments = app.store.comments(id).await?;
    let is_anothers = comments
        .iter()
        .any(|it| it.id == comment && it.author_id != Some(user.id));
    if is_anothers && !user.is_instructor() {
        return Err(Error::Forbidden(
            "only its author or an instructor can remove a comment".into(),
        ));
    }
    app.store.remove_comment(&user, id, comment).await?;
    Ok(back(&fields, id))
}
