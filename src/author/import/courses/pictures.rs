//! Takes along the pictures that an exercise's statement and hints show.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::original::About;
use super::tree::{is_within, name_of};
use crate::problem::Picture;

/// The copies get a folder of their own, because a text may reach outside its exercise for one.
const FOLDER: &str = "pictures";

/// What stands before a path in Markdown or HTML, and the characters that can end it there.
const LINK_FORMS: [(&str, &str); 5] = [
    ("](", ") "),
    ("](<", ">"),
    ("]: ", " \r\n"),
    ("src=\"", "\""),
    ("src='", "'"),
];

/// Chooses the path of the copy of `file`. It needs no quoting in any form of link.
fn place_for(file: PathBuf, pictures: &mut BTreeMap<String, PathBuf>) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
    let name = name_of(&file).replace(|letter| !is_plain(letter), "-");
    let mut place = format!("{FOLDER}/{name}");
    let mut number = 1;
    while pictures.get(&place).is_some_and(|other| *other != file) {
        number += 1;
        place = format!("{FOLDER}/{number}-{name}");
    }
    pictures.insert(place.clone(), file);
    place
}

/// Changes each link for which `replace` gives another path.
fn relink(text: &mut String, mut replace: impl FnMut(&str) -> Option<String>) {
    for (opening, ends) in LINK_FORMS {
        let mut pieces = text.split(opening);
        let mut changed = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let end = piece.find(|letter| ends.contains(letter));
            let (path, rest) = piece.split_at(end.unwrap_or(piece.len()));
            changed.extend([opening, replace(path).as_deref().unwrap_or(path), rest]);
        }
        *text = changed;
    }
}

impl About {
    /// Looks for each picture in the first of `folders` that has it. Nothing outside `fence` is taken.
    pub fn with_pictures(mut self, folders: &[&Path], fence: &Path) -> Self {
        let find = |path: &str| {
            Picture::media_type(path)?;
            let path = path.replace("%20", " ");
            let mut files = folders.iter().map(|folder| folder.join(&path));
            files.find(|file| file.is_file() && is_within(file, fence))
        };
        for text in self.hints.iter_mut().chain([&mut self.statement]) {
            relink(text, |path| {
                Some(place_for(find(path)?, &mut self.pictures))
            });
        }
        self
    }
}
