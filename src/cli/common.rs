//! The flags that all commands share.

use std::io::Write;
use std::num::NonZeroUsize;

use clap::ValueEnum;

use super::output;
pub use super::status::{Failed, Status};
use rjudge_base::HostError;
use rjudge_engine::build::StartError;
use rjudge_engine::judge::Engine;
use rjudge_engine::report::ci::{self, Sheet};
use rjudge_engine::report::terminal::{BAD, inert, paint};
use rjudge_engine::report::{Audience, json};
use rjudge_sandbox::Sandbox;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Human,
    Json,
    Junit,
    Github,
    Gradescope,
    Classroom50,
}

impl Format {
    /// What every command prints.
    pub const BASIC: &[Self] = &[Self::Human, Self::Json];
    /// What `run` and `check` print.
    pub const ALL: &[Self] = &[
        Self::Human,
        Self::Json,
        Self::Junit,
        Self::Github,
        Self::Gradescope,
        Self::Classroom50,
    ];

    fn name(self) -> String {
        self.to_possible_value()
            .map(|value| value.get_name().to_owned())
            .unwrap_or_default()
    }

    pub fn render(self, sheet: &Sheet) -> String {
        match self {
            Self::Human => sheet.human(),
            Self::Json => json::render(sheet),
            Self::Junit => ci::junit::render(sheet),
            Self::Github => ci::github::log(sheet),
            Self::Gradescope => ci::gradescope::render(sheet),
            Self::Classroom50 => ci::classroom::render(
                sheet,
                |name| std::env::var(name).ok(),
                jiff::Timestamp::now(),
            ),
        }
    }

    /// Prints `sheet`. For GitHub, also adds to the step's summary and outputs.
    pub fn print(self, sheet: &Sheet) -> Result<(), Failed> {
        if self == Self::Github {
            append_to("GITHUB_STEP_SUMMARY", &ci::github::summary(sheet));
            append_to("GITHUB_OUTPUT", &ci::github::outputs(sheet));
        }
        output::print(&self.render(sheet))
    }
}

/// Adds to the file that `variable` names, if it is set. The log holds the same result, so a
/// failure is only noted.
fn append_to(variable: &str, text: &str) {
    let Some(path) = std::env::var_os(variable).filter(|path| !path.is_empty()) else {
        return;
    };
    let file = std::fs::OpenOptions::new()
        .append(true)
        .create(true)
        .open(path);
    if let Err(error) = file.and_then(|mut file| file.write_all(text.as_bytes())) {
        output::note(&format!(
            "Cannot write the file that {variable} names: {error}"
        ));
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Route {
    Auto,
    Landlock,
    Namespaces,
    None,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// How to print results; those after json are for `run` and `check`
    #[arg(long, global = true, default_value = "human", ignore_case = true)]
    pub format: Format,
    /// How many tests to run at once [default: one for each processor]
    #[arg(long, short, global = true, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// How to contain solutions; `none` is only for code that you trust
    #[arg(long, global = true, default_value = "auto", ignore_case = true)]
    sandbox: Route,
    /// For instructors: show the data of hidden tests
    #[arg(long, global = true)]
    pub reveal_hidden: bool,
}

impl Common {
    pub fn require_format(&self, supported: &[Format]) -> Result<(), Failed> {
        let names: Vec<String> = supported.iter().map(|format| format.name()).collect();
        let refusal = format!(
            "this command cannot print {}; use --format {}",
            self.format.name(),
            names.join(" or ")
        );
        supported
            .contains(&self.format)
            .then_some(())
            .ok_or(Failed::Usage(refusal))
    }

    pub fn sandbox(&self) -> Option<Sandbox> {
        match self.sandbox {
            Route::Auto => None,
            Route::Landlock => Some(Sandbox::Landlock),
            Route::Namespaces => Some(Sandbox::Namespaces),
            Route::None => Some(Sandbox::None),
        }
    }

    async fn engine_in(&self, sandbox: Option<Sandbox>) -> Result<Engine, HostError> {
        let started = Engine::new(sandbox, self.jobs).await;
        started.map_err(|error| match error {
            StartError::NoSandbox(why) => HostError(format!(
                "{why}\n  For code that you trust, `--sandbox none` judges without one."
            )),
            StartError::Host(error) => error,
        })
    }

    pub async fn engine(&self) -> Result<Engine, HostError> {
        self.engine_in(self.sandbox()).await
    }

    /// An engine for the user's own code. On a system that has no sandbox, it says so and goes on.
    pub async fn engine_for_own_code(&self) -> Result<Engine, HostError> {
        if Sandbox::is_offered() || self.sandbox().is_some() {
            return self.engine().await;
        }
        output::note_over_progress(
            "This system has no sandbox, so code runs with limits only. \
             Run only problems and solutions that you trust.",
        );
        self.engine_in(Some(Sandbox::None)).await
    }

    pub fn audience(&self) -> Audience {
        if self.reveal_hidden {
            Audience::Instructor
        } else {
            Audience::Student
        }
    }
}

impl Failed {
    /// Prints the error, and returns the status to exit with.
    pub fn announce(&self, common: &Common) -> Status {
        let (text, status) = match self {
            Self::Usage(text) => (text.clone(), Status::Invalid),
            Self::Problem(error) if common.reveal_hidden => {
                (error.revealed().to_owned(), Status::Invalid)
            }
            Self::Problem(error) if error.conceals_something() => (
                format!(
                    "{error}\nThe details may show a hidden test or the problem's own code. \
                     `--reveal-hidden` shows them."
                ),
                Status::Invalid,
            ),
            Self::Problem(error) => (error.to_string(), Status::Invalid),
            Self::Host(text) => (text.clone(), Status::HostFault),
        };
        output::note(&format!(
            "{} {}",
            paint(BAD, "error:"),
            inert(text.trim_end())
        ));
        status
    }
}

/// The reader's locale, such as `zh_CN.UTF-8`, unless `chosen` overrides it.
pub fn language(chosen: Option<&str>) -> String {
    let from_environment = || {
        ["LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"]
            .iter()
            .find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
    };
    chosen
        .map(str::to_owned)
        .or_else(from_environment)
        .and_then(|list| list.split(':').next().map(str::to_owned))
        .unwrap_or_default()
}
