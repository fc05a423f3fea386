//! The two ways in which problems arrive: a watched folder, and uploads.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rjudge_base::Bytes;
use rjudge_problem::catalogue::PROBLEM_FILE;
use rjudge_problem::unpack::{UnpackLimits, unpack};
use tokio_util::sync::CancellationToken;

use super::naming::without_copy_number;
use super::{Edit, Notice, Publisher, scan};
use crate::error::{Context, Error, Result, blocking};
use crate::published::bundle::{MAX_BUNDLE, check_id};
use crate::store::Origin;

pub const MAX_UPLOAD: Bytes = Bytes::mib(128);
const UPLOAD_LIMITS: UnpackLimits = UnpackLimits {
    unpacked: MAX_BUNDLE,
    entries: 50_000,
};
const LOOK_EVERY: Duration = Duration::from_secs(1);
const RETRY_AFTER: Duration = Duration::from_secs(15);

/// Writes an upload below `into`, and returns the folder to read.
fn write_upload(name: &str, contents: &[u8], into: &Path) -> Result<PathBuf> {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_toml = ending.eq_ignore_ascii_case("toml");
    if !is_toml && !ending.eq_ignore_ascii_case("zip") {
        return Err(Error::Invalid(
            "choose a problem or an assignment as a .toml file, or a .zip of folders".into(),
        ));
    }
    let stem = without_copy_number(stem);
    if format!("{stem}.{ending}").eq_ignore_ascii_case(PROBLEM_FILE) {
        return Err(Error::Invalid(format!(
            "{PROBLEM_FILE} takes its id from its folder; zip the folder instead"
        )));
    }
    // A zip's name is an id only if a problem or an assignment lies at its top, which is checked later.
    if is_toml || stem.starts_with('.') || stem.is_empty() {
        check_id(stem)?;
    }
    let folder = into.join(stem);
    std::fs::create_dir(&folder).map_err(|error| {
        Error::Invalid(format!(
            "cannot use the name {name:?}: {error}; rename the file"
        ))
    })?;
    if is_toml {
        std::fs::write(folder.join(format!("{stem}.toml")), contents).doing("store an upload")?;
        return Ok(folder);
    }
    unpack(Cursor::new(contents), &folder, UPLOAD_LIMITS)
        .map_err(|why| Error::Invalid(format!("{name}: {why}")))
}

impl Publisher {
    /// Verifies an upload, and returns the edits that would publish it.
    pub async fn read_upload(
        &self,
        name: String,
        contents: Vec<u8>,
    ) -> Result<(Vec<Edit>, Vec<Notice>)> {
        let folder = tempfile::tempdir_in(self.bundle_cache.scratch()).doing("store an upload")?;
        let (root, folder) =
            blocking(move || Ok((write_upload(&name, &contents, folder.path())?, folder))).await?;
        let verified = self.verify(&root, Origin::Upload).await;
        blocking(move || folder.close().doing("remove an upload")).await?;
        let (edits, notices) = verified?.plan(self.catalogue()).await?;
        if notices.is_empty() {
            return Err(Error::Invalid(
                "the upload holds no problem or assignment".into(),
            ));
        }
        Ok((edits, notices))
    }

    async fn publish_folder(&self, folder: &Path) -> Result<Vec<Notice>> {
        let verified = self.verify(folder, Origin::Folder).await?;
        let held = self.hold().await?;
        let (edits, notices) = verified.plan(held.catalogue.clone()).await?;
        held.apply(edits).await?;
        for notice in notices.iter().filter(|notice| notice.is_refused) {
            let why = notice.text.lines().next().unwrap_or_default();
            tracing::warn!(
                subject = notice.subject,
                why,
                "not published; the Manage page has the details"
            );
        }
        Ok(notices)
    }

    /// Keeps the catalogue in step with `folder` until the future is dropped. It cancels
    /// `read_once` after the first reading.
    pub async fn watch(&self, folder: &Path, read_once: CancellationToken) {
        let mut seen = None;
        let mut published = None;
        loop {
            let root = folder.to_owned();
            let look = async {
                let stamp = Some(blocking(move || scan::stamp(&root)).await?);
                // The folder may be in the middle of a copy or a checkout, so wait until it stops
                // changing.
                let is_still =
                    std::mem::replace(&mut seen, stamp) == stamp || !read_once.is_cancelled();
                if is_still && published != stamp {
                    let notices = self.publish_folder(folder).await?;
                    tracing::info!(
                        refused = notices.iter().filter(|it| it.is_refused).count(),
                        "read the folder"
                    );
                    *self.folder_notices.lock() = notices;
                    published = stamp;
                }
                Ok::<_, Error>(())
            };
            let result = look.await;
            read_once.cancel();
            if let Err(error) = &result {
                tracing::error!(
                    ?error,
                    "cannot read the folder of problems; what is published stays"
                );
                *self.folder_notices.lock() = vec![Notice::refusal("The folder", error)];
                published = None;
            }
            let pause = if result.is_ok() {
                LOOK_EVERY
            } else {
                RETRY_AFTER
            };
            tokio::time::sleep(pause).await;
        }
    }
}
