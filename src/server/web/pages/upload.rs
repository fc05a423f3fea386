//! Reads a file or a zipped project into the editor. Nothing is stored or handed in.

use std::io::Cursor;
use std::path::PathBuf;

use axum::extract::{Multipart, Path, State};
use axum::{Extension, Json};
use rjudge_base::{Bytes, shorten, text};
use rjudge_problem::archive::BadPath;
use rjudge_problem::submission::ReadError;
use rjudge_problem::unpack::{UnpackError, UnpackLimits, unpack};
use rjudge_problem::{Problem, submission};
use serde::Serialize;

use super::editor_files::{EditorFile, editor_files};
use super::teach::fields::Upload;
use crate::error::{Context, Error, Result, blocking};
use crate::jobs::job::Code;
use crate::language::say;
use crate::store::User;
use crate::web::Shared;

const LIMITS: UnpackLimits = UnpackLimits {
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

fn why_not_unpacked(error: UnpackError) -> String {
    match error {
        UnpackError::Damaged(_) => say("upload-damaged").into(),
        UnpackError::TooManyEntries(limit) => say("upload-entries").with("limit", limit).into(),
        UnpackError::TooLarge(limit) => say("upload-size").with("limit", limit.to_string()).into(),
        UnpackError::Link(path) | UnpackError::Path(path, BadPath::Outside) => {
            say("upload-outside").with("path", path).into()
        }
        UnpackError::Path(..) | UnpackError::File(..) => error.to_string(),
    }
}

/// The answer names files from `root`, because the server's own paths mean nothing to a student.
fn why_not_read(error: ReadError, root: &std::path::Path) -> String {
    let name = |file: PathBuf| {
        file.strip_prefix(root)
            .unwrap_or(&file)
            .display()
            .to_string()
    };
    match error {
        ReadError::Ambiguous(one, other) => say("upload-ambiguous")
            .with("one", name(one))
            .with("other", name(other))
            .into(),
        ReadError::NoRustFile => say("upload-no-rust").into(),
        ReadError::Io(error) => error.to_string(),
    }
}

/// Finds the solution as `rjudge run` does in a folder.
fn read_project(problem: &Problem, zip: &[u8], refused: impl Fn(String) -> Error) -> Result<Code> {
    let scratch = tempfile::tempdir().doing("make a folder")?;
    // The reader looks for a Cargo workspace above a project, and must find none of this machine's.
    let folder = scratch.path().join("_/".repeat(2 * submission::MAX_CLIMBS));
    std::fs::create_dir_all(&folder).doing("make a folder")?;
    let root = unpack(Cursor::new(zip), &folder, LIMITS)
        .map_err(|error| refused(why_not_unpacked(error)))?;
    let read = |folder: &std::path::Path| {
        submission::read(folder, &problem.kind.entry_point(), &Default::default)
    };
    // A zip of an assignment's folder has a project for each problem.
    let source = match read(&root) {
        Err(ReadError::NoRustFile) if root.join(problem.id()).is_dir() => {
            read(&root.join(problem.id()))
        }
        source => source,
    };
    let source = source.map_err(|error| refused(why_not_read(error, &root)))?;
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
