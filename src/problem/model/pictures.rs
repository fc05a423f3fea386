//! The pictures that a problem's texts may show. Only a file on this list is ever served.

use std::path::Path;
use std::sync::Arc;

use rjudge_base::Bytes;

use super::text::Text;
use crate::files::folder::stays_below;
use crate::files::owned_files::Purpose;
use crate::format::spec::{At, Spec};
use crate::load::loader::{Loaded, Loader};
use crate::submission::tidy_path;

const MAX_PICTURES: usize = 100;
const MAX_TOTAL: Bytes = Bytes::mib(16);
const MEDIA_TYPES: [(&str, &str); 6] = [
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("svg", "image/svg+xml"),
];

#[derive(Debug)]
pub struct Picture {
    /// The path from the problem file's folder, by which the texts name it.
    pub path: String,
    pub bytes: Arc<[u8]>,
    /// This is false for a picture that only the editorial names.
    pub is_public: bool,
}

impl Picture {
    /// The media type of a picture at `path`, if a browser can show such a file.
    pub fn media_type(path: &str) -> Option<&'static str> {
        let ending = Path::new(path).extension()?;
        let known = MEDIA_TYPES
            .iter()
            .find(|(it, _)| ending.eq_ignore_ascii_case(it));
        known.map(|(_, media_type)| *media_type)
    }
}

fn names(text: &Text, path: &str) -> bool {
    let is_part_of_name = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    text.all().iter().any(|text| {
        let text = text.replace("%20", " ");
        let mut places = text.match_indices(path);
        places.any(|(start, _)| !text[..start].ends_with(is_part_of_name))
    })
}

/// This must come after all else is loaded, so that the files of the tests are known.
pub fn load(loader: &Loader, spec: &Spec, public_fixtures: &[&Path]) -> Loaded<Vec<Picture>> {
    let mut room = MAX_TOTAL;
    let load_one = |(position, written): (usize, &At<String>)| {
        let refuse = |why: &str| Err(loader.error(written, why));
        let path = tidy_path(Path::new(&loader.path(written)));
        let name = path.to_string_lossy().into_owned();
        if position == MAX_PICTURES {
            return refuse(&format!(
                "a problem may have {MAX_PICTURES} pictures; list fewer"
            ));
        }
        if Picture::media_type(&name).is_none() {
            return refuse(
                "a picture must be a PNG, JPEG, GIF, WebP or SVG file; convert this one",
            );
        }
        if !stays_below(&path) {
            return refuse(
                "a picture must lie in or below the problem file's folder; move it there",
            );
        }
        if loader.is_secret(&path) && !public_fixtures.contains(&&*path) {
            return refuse(
                "this file belongs to the tests, so students must not see it; list a copy",
            );
        }
        loader.own(&path, Purpose::Starting);
        let bytes = match loader.folder.read(&path, room) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == std::io::ErrorKind::FileTooLarge => {
                return refuse(&format!(
                    "the pictures are larger than the limit of {MAX_TOTAL}; shrink them"
                ));
            }
            Err(error) => {
                return refuse(&format!(
                    "cannot read {name}: {error}; a path starts at the problem file's folder"
                ));
            }
        };
        room.0 -= bytes.len() as u64;
        let mut open_texts = spec.hints.iter().chain([&spec.statement]);
        Ok(Picture {
            is_public: !spec.editorial.as_ref().is_some_and(|it| names(it, &name))
                || open_texts.any(|it| names(it, &name)),
            path: name,
            bytes: bytes.into(),
        })
    };
    spec.pictures.iter().enumerate().map(load_one).collect()
}
