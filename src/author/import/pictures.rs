//! Takes along the pictures that a package's statement and editorial show.

use std::fs::File;

use super::Import;
use crate::problem::Picture;

impl Import<'_> {
    /// Copies and lists each picture in `folder` that `markdown` names. Returns the text in which
    /// each has its file's ending, which LaTeX lets an author leave out.
    pub(super) fn keep_pictures(
        &mut self,
        folder: &str,
        mut markdown: String,
    ) -> Result<String, String> {
        for path in self.package.under(folder) {
            let name = path
                .strip_prefix(folder)
                .unwrap_or(path)
                .trim_start_matches('/');
            let Some((stem, _)) = name.rsplit_once('.') else {
                continue;
            };
            if Picture::media_type(name).is_none() {
                continue;
            }
            // LaTeX may use a PDF, of which the package has another form for the web.
            for written in [stem.to_owned(), format!("./{stem}"), format!("{stem}.pdf")] {
                markdown =
                    markdown.replace(&format!("![](<{written}>)"), &format!("![](<{name}>)"));
            }
            let is_named = ["(", "<", "\"", "'", "./", ": "]
                .iter()
                .any(|before| markdown.contains(&format!("{before}{name}")));
            if is_named {
                self.copy_picture(path, name)?;
            }
        }
        Ok(markdown)
    }

    fn copy_picture(&mut self, path: &str, name: &str) -> Result<(), String> {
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
