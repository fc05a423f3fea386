//! Reads a file or a zipped project into the editor. Nothing is stored or handed in.

use std::io::Cursor;

use axum::extract::{Multipart, Path, State};
use axum::{Extension, Json};
use rjudge_base::{Bytes, shorten, text};
use rjudge_problem::archive::{self, ArchiveLimits};
use rjudge_problem::{Problem, submission};
use serde::Serialize;

use super::editor_files::{EditorFile, editor_files};
use super::teach::fields::Upload;
use crate::error::{Context, Error, Result, blocking};
use crate::jobs::job::Code;
use crate::language::say;
use crate::store::User;
use crate::web::Shared;

const LIMITS: ArchiveLimits = ArchiveLimits {
    unpacked: Bytes::mib(32),
    entries: 5000,
};
const MAX_NAME_CHARS: usize = 200;

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Uploaded {
    /// One file, for which the editor finds a place.
    Text(String),
    /// A whole solution.
    Files(Vec<EditorFile>),
}

/// Finds the solution as `rjudge run` does in a folder.
fn read_project(problem: &Problem, zip: &[u8], refused: impl Fn(String) -> Error) -> Result<Code> {
    let scratch = tempfile::tempdir().doing("make a folder")?;
    // The reader looks for a Cargo workspace above a project, and must find none of this machine's.
    let folder = scratch.path().join("_/".repeat(2 * submission::MAX_CLIMBS));
    std::fs::create_dir_all(&folder).doing("make a folder")?;
    let root = archive::unpack(Cursor::new(zip), &folder, LIMITS).map_err(&refused)?;
    let source = submission::read(&root, &problem.kind.entry_point(), &Default::default);
    let prefix = format!("{}/", root.display());
    let source = source.map_err(|error| refused(error.to_string().replace(&prefix, "")))?;
    let name = source.name.rsplit('/').next().map(str::to_owned);
    Code::new(name, &source.text, source.modules.into_iter().collect())
}

pub async fn read(
    State(app): Shared,
    Extension(user): Extension<User>,
    Path(name): Path<String>,
    form: Multipart,
) -> Result<Json<Uploaded>> {
    let live = app.open_problem(&user, &name).await?;
    app.limits.begin_trial(user.id)?;
    let upload = Upload::read(form).await?;
    let file = shorten(&upload.name, MAX_NAME_CHARS);
    let bytes = upload.contents;
    blocking(move || {
        if bytes.starts_with(b"PK\x03\x04") || file.to_lowercase().ends_with(".zip") {
            let refused = |why: String| {
                Error::Invalid(
                    say("error-upload-zip")
                        .with("file", &file)
                        .with("why", why)
                        .into(),
                )
            };
            let code = read_project(&live.problem, &bytes, refused)?;
            return Ok(Uploaded::Files(editor_files(&live.problem, &code.source())));
        }
        let text = text::decode(&bytes)
            .ok()
            .filter(|text| !text.contains('\0'));
        let text = text
            .ok_or_else(|| Error::Invalid(say("error-upload-text").with("file", &file).into()))?;
        Ok(Uploaded::Text(
            Code::new(None, &text, Default::default())?.text,
        ))
    })
    .await
    .map(Json)
}
