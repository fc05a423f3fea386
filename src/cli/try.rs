//! `rjudge try`

use std::io::IsTerminal;
use std::path::PathBuf;

use rjudge_base::{Bytes, text};
use rjudge_engine::exercise::Prepared;
use rjudge_engine::report::terminal::{inert, inert_line};
use rjudge_engine::report::{Counterexample, human, json};
use rjudge_problem::value::Input;
use rjudge_problem::{Problem, Verdict};

use super::common::{Common, Failed, Format, Status};
use super::output::{self, Progress};
use super::project::Target;

const MAX_INPUT: Bytes = Bytes::mib(64);

const EXAMPLES: &str = "\
Examples:
  rjudge try predict-the-winner mine.rs 'nums = [1,5,2]'
  rjudge try '[1,5,2]'                      (in a project from `rjudge start`)
  rjudge try sum.toml mine.rs < input.txt";

/// Run one input of your own, beside the reference
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "rjudge try [OPTIONS] [PROBLEM SOLUTION] [INPUT]")]
pub struct Args {
    /// The problem and the solution as for `run`, then the input. Without an input, it is read from stdin
    #[arg(value_name = "ARGUMENTS", num_args = 0..=3, allow_negative_numbers = true)]
    words: Vec<String>,
    /// The input, for those who prefer a flag
    #[arg(long, short, allow_hyphen_values = true)]
    input: Option<String>,
}

impl Args {
    pub async fn perform(mut self, common: &Common) -> Result<Status, Failed> {
        let is_path = |word: &String| {
            word.ends_with(".rs") || std::path::Path::new(word).join("Cargo.toml").exists()
        };
        if self.input.is_none()
            && (self.words.len() == 3 || self.words.last().is_some_and(|last| !is_path(last)))
        {
            self.input = self.words.pop();
        }
        let mut paths = self.words.iter().map(PathBuf::from);
        let resolved = Target {
            problem: paths.next(),
            solution: paths.next(),
        }
        .resolve()?;
        let problem = &resolved.problem;
        let source = resolved.read_solution()?;
        let text = match self.input {
            // A shell makes it awkward to type a line break.
            Some(text) if problem.codec().is_text() => {
                text.replace("\\n", "\n").trim_end_matches('\n').to_owned() + "\n"
            }
            Some(text) => text,
            None => read_stdin(problem).await?,
        };
        let input = checked(problem, &text)?;

        let progress = Progress::new("compiling");
        let engine = common.engine_for_own_code().await?;
        let witness = engine
            .attempt(&Prepared::new(problem.clone()), &source, input)
            .await?;
        drop(progress);
        let attempt = witness
            .map(|witness| Counterexample::new(problem, &witness))
            .map_err(|error| error.to_string());
        output::print(&match (&attempt, common.format) {
            (Ok(attempt), Format::Human) => human::example("Your input", attempt),
            (Ok(attempt), _) => json::render(attempt),
            (Err(errors), Format::Human) => inert(errors.trim_end()) + "\n",
            (Err(errors), _) => json::render(
                &serde_json::json!({ "verdict": Verdict::CompileError, "message": errors }),
            ),
        })?;
        let is_fine =
            attempt.is_ok_and(|it| matches!(it.verdict, Verdict::Accepted | Verdict::Skipped));
        Ok(if is_fine {
            Status::Fine
        } else {
            Status::NotAccepted
        })
    }
}

/// How an input to this problem looks.
fn model(problem: &Problem) -> String {
    match problem.examples().first() {
        Some(example) if !problem.codec().is_text() => {
            format!(
                "write it like `{}`",
                rjudge_base::shorten(&example.input, 80)
            )
        }
        _ => "`rjudge show` describes it".to_owned(),
    }
}

async fn read_stdin(problem: &Problem) -> Result<String, Failed> {
    // At a keyboard a function's input is one line, and waiting for Ctrl-D would look like a hang.
    let is_one_line = std::io::stdin().is_terminal() && !problem.codec().is_text();
    if std::io::stdin().is_terminal() {
        output::note(&if is_one_line {
            format!("Type the input; {}:", inert_line(&model(problem)))
        } else {
            "Type the input, then Ctrl-D:".to_owned()
        });
    }
    let read = move || {
        if is_one_line {
            std::io::stdin()
                .lines()
                .next()
                .transpose()
                .map(|line| line.unwrap_or_default().into_bytes())
        } else {
            text::read_limited(std::io::stdin(), MAX_INPUT)
        }
    };
    let unreadable =
        |why: &dyn std::fmt::Display| Failed::Usage(format!("cannot read the input: {why}"));
    let bytes = tokio::task::spawn_blocking(read)
        .await
        .map_err(std::io::Error::other)?
        .map_err(|error| unreadable(&error))?;
    text::decode(&bytes).map_err(|error| unreadable(&error))
}

fn checked(problem: &Problem, text: &str) -> Result<Input, Failed> {
    let input = problem.codec().parse_input(problem.domain.as_ref(), text);
    let input = input.map_err(|why| {
        Failed::Usage(format!("cannot read the input: {why}; {}", model(problem)))
    })?;
    match problem
        .domain
        .as_ref()
        .and_then(|domain| domain.check(&input).err())
    {
        Some(breach) => Err(Failed::Usage(format!(
            "the input breaks a constraint: {breach}"
        ))),
        None => Ok(input),
    }
}
