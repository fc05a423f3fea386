//! Takes along the pictures that an exercise's statement and hints show.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rjudge_problem::Picture;

use super::original::About;
use super::tree::{is_within, name_of};
use crate::import::links::relink;

/// The copies get a folder of their own, because a text may reach outside its exercise for one.
const FOLDER: &str = "pictures";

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

impl About {
    /// Looks for each picture in the first of `folders` that has it. Nothing outside `fence` is taken.
    pub fn with_pictures(mut self, folders: &[&Path], fence: &Path) -> Self {
        let find = |path: &str| {
            Picture::media_type(path)?;
            let mut files = folders.iter().map(|folder| folder.join(path));
            files.find(|file| file.is_file() && is_within(file, fence))
        };
        for text in self.hints.iter_mut().chain([&mut self.statement]) {
            *text = relink(text, &mut |path| {
                Some(place_for(find(path)?, &mut self.pictures))
            });
        }
        self
    }
}
