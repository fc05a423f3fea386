//! Copies a package's tests, and lists them in the problem.

use rjudge_base::Mistake;

use super::Import;
use super::data::{SAMPLE, is_within};
use super::package::split;

impl Import<'_> {
    /// `extras` holds the keys of each case's entry other than `files`.
    pub(super) fn add_tests(&mut self, extras: &[toml::Table]) -> Result<(), Mistake> {
        let cases: Vec<(&String, &toml::Table)> = self.data.cases.iter().zip(extras).collect();
        for (case, _) in &cases {
            let input = format!("{case}.in");
            let answer = format!("{case}.ans");
            if self.package.has(&answer) {
                self.copy(&answer)?;
            } else if !self.is_interactive {
                return Err(format!("{input} has no answer; add {answer}").into());
            }
            self.copy(&input)?;
            let shown = format!("{case}.out");
            if is_within(case, SAMPLE) && !self.is_interactive && self.package.has(&shown) {
                self.copy(&shown)?;
            }
        }
        for in_one_folder in cases.chunk_by(|a, b| split(a.0).0 == split(b.0).0) {
            let (first, shared) = in_one_folder[0];
            let entries = if in_one_folder.iter().all(|(_, extra)| *extra == shared) {
                vec![(
                    format!("{}/*.in", glob::Pattern::escape(split(first).0)),
                    shared,
                )]
            } else {
                in_one_folder
                    .iter()
                    .map(|(case, extra)| (format!("{case}.in"), *extra))
                    .collect()
            };
            let is_sample = is_within(first, SAMPLE);
            for (files, extra) in entries {
                let mut entry = toml::Table::from_iter([("files".to_owned(), files.into())]);
                entry.extend(extra.clone());
                if self.is_interactive && is_sample {
                    entry.insert("hide-input".into(), true.into());
                }
                self.push(if is_sample { "examples" } else { "tests" }, entry);
            }
        }
        let has_files = |case: &&String| !self.package.under(&format!("{case}.files")).is_empty();
        if let Some(case) = self.data.cases.iter().find(has_files) {
            self.warnings.push(format!(
                "{case}.files is not given to solutions, as they can open no file"
            ));
        }
        let has_args = |case: &&String| !self.data.words(case, &["args"]).is_empty();
        if let Some(case) = self.data.cases.iter().find(has_args) {
            self.warnings.push(format!(
                "the `args` of {case} are not given to solutions, which get only stdin"
            ));
        }
        Ok(())
    }
}
