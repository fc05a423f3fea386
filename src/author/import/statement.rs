//! A package's title, statement, editorial and credits.

use std::collections::BTreeMap;

use rjudge_base::Mistake;
use serde_json::Value;

use super::data::SAMPLE;
use super::package::split;
use super::settings::scalars;
use super::{Import, tex};

/// Keys that say where a problem is from and who may use it.
const CREDITS: [(&str, &str); 6] = [
    ("source", "Source"),
    ("source_url", "From"),
    ("author", "By"),
    ("credits", "By"),
    ("license", "Licence"),
    ("rights_owner", "Rights"),
];

type Translations = BTreeMap<String, String>;

fn written(texts: Translations) -> toml::Value {
    match texts.get("en").filter(|_| texts.len() == 1) {
        Some(english) => english.as_str().into(),
        None => texts.into(),
    }
}

impl Import<'_> {
    pub(super) fn describe(&mut self, id: &str) -> Result<(), Mistake> {
        let mut titles = Translations::new();
        let mut statements =
            self.texts(&["statement", "problem_statement"], "problem", &mut titles)?;
        match self.settings.get("name") {
            Some(Value::Object(names)) => titles.extend(
                names
                    .iter()
                    .map(|(key, it)| (key.clone(), scalars(it).concat())),
            ),
            Some(name) => {
                titles.insert("en".into(), scalars(name).concat());
            }
            None if titles.is_empty() => {
                titles.insert("en".into(), id.to_owned());
            }
            None => {}
        }
        if statements.is_empty() {
            self.left_out.push(
                "the statement, as there is none in LaTeX or Markdown; write one in the problem"
                    .into(),
            );
            statements.insert(
                "en".into(),
                "The statement is handed out separately.\n".into(),
            );
        }
        let ending = self.sample_dialogues()? + &self.credits();
        statements.values_mut().for_each(|text| *text += &ending);
        self.problem.insert("title".into(), written(titles));
        if let Some(tags) = self.settings.words("keywords") {
            self.problem.insert("tags".into(), tags.into());
        }
        self.problem.insert("statement".into(), written(statements));
        let editorials = self.texts(
            &["solution", "problem_statement"],
            "solution",
            &mut Translations::new(),
        )?;
        if !editorials.is_empty() {
            self.problem.insert("editorial".into(), written(editorials));
        }
        Ok(())
    }

    /// Reads each file named `stem.language.md` or `stem.language.tex`, as Markdown.
    fn texts(
        &mut self,
        folders: &[&str],
        stem: &str,
        titles: &mut Translations,
    ) -> Result<Translations, Mistake> {
        let mut texts = Translations::new();
        for path in folders
            .iter()
            .flat_map(|folder| self.package.children(folder))
        {
            let (language, ending) = match split(path).1.split('.').collect::<Vec<_>>()[..] {
                [name, ending] if name == stem => ("en", ending),
                [name, language, ending] if name == stem => (language, ending),
                _ => continue,
            };
            let markdown = match ending {
                _ if texts.contains_key(language) => continue,
                "md" => self
                    .package
                    .text(path)?
                    .replace("{{nextsample}}", "")
                    .replace("{{remainingsamples}}", ""),
                "tex" => {
                    let source = self.package.text(path)?;
                    titles.extend(tex::title(&source).map(|title| (language.to_owned(), title)));
                    let tex::Converted { markdown, unknown } = tex::to_markdown(&source);
                    if !unknown.is_empty() {
                        let commands = Vec::from_iter(unknown).join(", ");
                        self.left_out.push(format!(
                            "the meaning of {commands} in {path}, which stay as they are written"
                        ));
                    }
                    markdown
                }
                _ => continue,
            };
            let markdown = self.keep_pictures(split(path).0, &markdown)?;
            texts.insert(language.to_owned(), markdown);
        }
        Ok(texts)
    }

    fn sample_dialogues(&self) -> Result<String, Mistake> {
        let logs = self
            .package
            .under(SAMPLE)
            .into_iter()
            .filter(|path| path.ends_with(".interaction"));
        let shown = |path: &str| {
            let log = self.package.text(path)?;
            Ok(format!(
                "\nA dialogue, with `<` before the judge's lines:\n\n```text\n{}\n```\n",
                log.trim_end()
            ))
        };
        logs.map(shown).collect()
    }

    fn credits(&self) -> String {
        let credit = |(key, label): (&str, &str)| {
            Some(format!(
                "{label}: {}.",
                scalars(self.settings.get(key)?).join(", ")
            ))
        };
        let credits: Vec<String> = CREDITS.into_iter().filter_map(credit).collect();
        if credits.is_empty() {
            String::new()
        } else {
            format!("\n{}\n", credits.join(" "))
        }
    }
}
