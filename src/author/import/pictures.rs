//! Takes along the pictures that a package's statement and editorial show.

use std::fs::File;

use rjudge_base::Mistake;
use rjudge_problem::Picture;

use super::Import;
use super::links::relink;

impl Import<'_> {
    /// Copies and lists each picture in `folder` that `markdown` names. Returns the text in which
    /// each has its file's ending, which LaTeX lets an author leave out.
    pub(super) fn keep_pictures(
        &mut self,
        folder: &str,
        markdown: &str,
    ) -> Result<String, Mistake> {
        let prefix = format!("{folder}/");
        let paths = self.package.under(folder).into_iter();
        let names = paths.filter_map(|path| path.strip_prefix(&prefix));
        let pictures: Vec<&str> = names
            .filter(|name| Picture::media_type(name).is_some())
            .collect();
        let mut shown: Vec<&str> = Vec::new();
        let markdown = relink(markdown, &mut |written| {
            let written = written.trim_start_matches("./");
            if let Some(name) = pictures.iter().find(|name| **name == written) {
                shown.push(name);
                return None;
            }
            // LaTeX may use a PDF, of which the package has another form for the web.
            let stem = written.strip_suffix(".pdf").unwrap_or(written);
            let has_stem = |name: &&str| name.rsplit_once('.').is_some_and(|it| it.0 == stem);
            let name = pictures.iter().copied().find(has_stem)?;
            shown.push(name);
            Some(name.to_owned())
        });
        for name in shown {
            self.copy_picture(&format!("{prefix}{name}"), name)?;
        }
        Ok(markdown)
    }

    fn copy_picture(&mut self, path: &str, name: &str) -> Result<(), Mistake> {
        let listed = self.problem.get("pictures").and_then(toml::Value::as_array);
        let mut listed = listed.cloned().unwrap_or_default();
        // A second picture of the same name stays unused, and so is named as left out.
        if listed.contains(&name.into()) {
            return Ok(());
        }
        self.create(name, |copy| {
            std::io::copy(&mut File::open(self.package.take(path))?, copy).map(drop)
        })?;
        listed.push(name.into());
        self.problem.insert("pictures".into(), listed.into());
        Ok(())
    }
}
