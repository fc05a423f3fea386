//! `rjudge show`

use std::io::IsTerminal;
use std::path::PathBuf;

use super::common::{self, Common, Failed, Format, Status};
use super::output;
use super::project::Target;
use crate::base::counted;
use crate::problem::Problem;
use crate::report::terminal::inert;
use crate::report::{json, maths, statement};

const MAX_WIDTH: u16 = 100;

const EXAMPLES: &str = "\
Examples:
  rjudge show stone-game
  rjudge show 877 --lang zh
  rjudge show stone-game --hint 2";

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
}

impl Args {
    pub fn perform(self, common: &Common) -> Result<Status, Failed> {
        let problem = Target::problem(self.problem.as_deref())?;
        let language = common::language(self.lang.as_deref());
        let markdown = self.markdown(&problem, &language)?;
        if common.format == Format::Json {
            let id = problem.id();
            let title = problem.about.title.in_language(&language);
            let signature = problem.codec().signature().map(ToString::to_string);
            output::print(&json::render(
                &serde_json::json!({ "id": id, "title": title, "signature": signature, "markdown": markdown }),
            ))?;
        } else {
            output::print(&rendered(&markdown))?;
        }
        let hints = problem.about.hints.len();
        match self.hint.unwrap_or(0) {
            _ if self.editorial || common.format == Format::Json => {}
            shown if shown < hints => {
                output::note(&format!("\nStuck? `--hint {}` shows a hint.", shown + 1))
            }
            1.. if problem.about.editorial.is_some() => {
                output::note("\nThat was the last hint. `--editorial` shows the solution.")
            }
            _ => {}
        }
        Ok(Status::Fine)
    }

    fn markdown(&self, problem: &Problem, language: &str) -> Result<String, Failed> {
        let about = &problem.about;
        let id = problem.id();
        let (heading, text) = match (self.hint, self.editorial) {
            (Some(number), _) => {
                let hint = number.checked_sub(1).and_then(|at| about.hints.get(at));
                let hint = hint.ok_or_else(|| {
                    Failed::Usage(format!(
                        "there is no hint {number}; {id} has {}",
                        counted(about.hints.len(), "hint")
                    ))
                })?;
                (format!("{number}/{}", about.hints.len()), hint)
            }
            (None, true) => (
                String::new(),
                about
                    .editorial
                    .as_ref()
                    .ok_or_else(|| Failed::Usage(format!("{id} has no editorial")))?,
            ),
            (None, false) => return Ok(statement::markdown(problem, language)),
        };
        Ok(format!(
            "# {}\n\n{}\n",
            format!("{} {heading}", about.title.in_language(language)).trim(),
            text.in_language(language).trim()
        ))
    }
}

/// Markdown for stdout. It is laid out only for a terminal.
pub fn rendered(markdown: &str) -> String {
    let text = maths::as_text(&inert(markdown));
    if !std::io::stdout().is_terminal() {
        return text;
    }
    let width = termimad::terminal_size().0.clamp(20, MAX_WIDTH);
    skin().text(&text, Some(width.into())).to_string()
}

/// Weight and one colour only, so that it reads on light and dark terminals alike.
fn skin() -> termimad::MadSkin {
    use termimad::crossterm::style::{Attribute, Color};
    let mut skin = termimad::MadSkin::no_style();
    skin.bold.add_attr(Attribute::Bold);
    skin.italic.add_attr(Attribute::Italic);
    skin.inline_code.set_fg(Color::DarkCyan);
    skin.code_block.left_margin = 4;
    skin.headers
        .iter_mut()
        .for_each(|header| header.add_attr(Attribute::Bold));
    skin
}
