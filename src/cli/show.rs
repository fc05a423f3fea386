//! `rjudge show`

use std::path::PathBuf;

use rjudge_base::counted;
use rjudge_engine::report::{json, statement};
use rjudge_problem::{Problem, Text};

use super::common::{self, Common, Failed, Format, Status};
use super::project::Target;
#[cfg(feature = "server")]
use super::server::{
    offers,
    remote::{self, Offer},
};
use super::{markdown, output};

const EXAMPLES: &str = "\
Examples:
  rjudge show stone-game
  rjudge show 877 --lang zh
  rjudge show stone-game --hint 2

After `rjudge login`, it also shows that server's problems and assignments.";

/// Show a problem's statement, a hint or the editorial
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A bundled problem's id or alias, a TOML file, or its folder. Not needed in a project from `rjudge start`
    problem: Option<PathBuf>,
    /// Show this hint, or the first
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "1")]
    hint: Option<usize>,
    /// Show how the problem is solved
    #[arg(long, conflicts_with = "hint")]
    editorial: bool,
    /// The language, such as zh [default: your locale's]
    #[arg(long)]
    lang: Option<String>,
    #[cfg(feature = "server")]
    #[command(flatten)]
    server: remote::Flag,
}

/// A problem's texts in one language.
struct Texts {
    id: String,
    title: String,
    signature: Option<String>,
    statement: String,
    hints: Vec<String>,
    /// The editorial, or why there is none.
    editorial: Result<String, String>,
}

impl Texts {
    fn of(problem: &Problem, language: &str) -> Self {
        let about = &problem.about;
        let translated = |text: &Text| text.in_language(language).to_owned();
        let editorial = about.editorial.as_ref().map(translated);
        Self {
            id: problem.id().to_owned(),
            title: translated(&about.title),
            signature: problem.codec().signature().map(ToString::to_string),
            statement: statement::markdown(problem, language),
            hints: about.hints.iter().map(translated).collect(),
            editorial: editorial.ok_or_else(|| format!("{} has no editorial", problem.id())),
        }
    }
}

#[cfg(feature = "server")]
impl Args {
    /// Returns `None` unless something on a server is meant.
    async fn texts_from_server(&self, language: &str) -> Result<Option<Texts>, Failed> {
        let name = self.problem.as_deref();
        let noted = Target::noted(name)?.filter(|_| !self.server.remote || name.is_none());
        let offer = match (noted, name) {
            (Some((name, project)), _) => match super::origin::of_copy(&project.join(name)) {
                Some((root, id)) => {
                    Offer::Problem(remote::statement_in(&root, &id, language).await?)
                }
                None => return Ok(None),
            },
            (None, Some(name))
                if let Some((_, offer)) = self.server.find(name, language).await? =>
            {
                offer
            }
            (None, _) => return Ok(None),
        };
        let editorial = Err("a server shows editorials only on its site".to_owned());
        Ok(Some(match offer {
            Offer::Problem(problem) => Texts {
                id: problem.id,
                title: problem.title,
                signature: problem.signature,
                statement: problem.markdown,
                hints: problem.hints,
                editorial,
            },
            Offer::Assignment(assignment) => Texts {
                statement: offers::assignment_markdown(&assignment),
                id: assignment.id,
                title: assignment.title,
                signature: None,
                hints: Vec::new(),
                editorial,
            },
        }))
    }
}

impl Args {
    async fn texts(&self, language: &str) -> Result<Texts, Failed> {
        #[cfg(feature = "server")]
        if let Some(texts) = self.texts_from_server(language).await? {
            return Ok(texts);
        }
        Ok(Texts::of(
            &Target::problem(self.problem.as_deref())?,
            language,
        ))
    }

    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        let texts = self.texts(&common::language(self.lang.as_deref())).await?;
        let markdown = self.markdown(&texts)?;
        if common.format == Format::Json {
            output::print(&json::render(&serde_json::json!({
                "id": texts.id,
                "title": texts.title,
                "signature": texts.signature,
                "markdown": markdown,
            })))?;
        } else {
            output::print(&markdown::for_stdout(&markdown))?;
        }
        if self.editorial || common.format == Format::Json {
            return Ok(Status::Fine);
        }
        let shown = self.hint.unwrap_or(0);
        if shown < texts.hints.len() {
            output::note(&format!("\nStuck? `--hint {}` shows a hint.", shown + 1));
        } else if shown > 0 && texts.editorial.is_ok() {
            output::note("\nThat was the last hint. `--editorial` shows the solution.");
        }
        Ok(Status::Fine)
    }

    fn markdown(&self, texts: &Texts) -> Result<String, Failed> {
        let Texts {
            id, title, hints, ..
        } = texts;
        let (heading, text) = match (self.hint, self.editorial) {
            (Some(number), _) => {
                let hint = number.checked_sub(1).and_then(|at| hints.get(at));
                let hint = hint.ok_or_else(|| {
                    Failed::Usage(format!(
                        "there is no hint {number}; {id} has {}",
                        counted(hints.len(), "hint")
                    ))
                })?;
                (format!("{number}/{}", hints.len()), hint.clone())
            }
            (None, true) => (
                String::new(),
                texts.editorial.clone().map_err(Failed::Usage)?,
            ),
            (None, false) => return Ok(texts.statement.clone()),
        };
        Ok(format!(
            "# {}\n\n{}\n",
            format!("{title} {heading}").trim(),
            text.trim()
        ))
    }
}
