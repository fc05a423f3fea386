//! `rjudge doctor`

use std::sync::Arc;

use rjudge_engine::build::toolchain::Toolchain;
use rjudge_engine::build::{Builder, links_quickly, prove_toolchain};
use rjudge_engine::cache::Cache;
use rjudge_engine::exercise::Prepared;
use rjudge_engine::judge::{Engine, JudgeOptions};
use rjudge_engine::report::terminal::{BAD, GOOD, WARNING, indent, inert, paint};
use rjudge_engine::report::{Audience, Report, json};
use rjudge_engine::rules::Tool;
use rjudge_problem::submission::Source;
use rjudge_problem::{Verdict, catalogue};
use rjudge_sandbox::Sandbox;
use serde::Serialize;

use super::common::{Common, Failed, Format, Status};
use super::doctor_trials::TRIALS;
use super::output::{self, Progress};

const PROBLEM: &str = r#"
format = 1
title = "Doctor"
statement = "Say whether the path can be read."
signature = "fn can_read(path: String) -> bool"
examples = [{ input = { path = "/proc/version" }, output = false }, { input = { path = "/" }, output = false }]
"#;
const SOLUTION: &str = "fn can_read(path: String) -> bool { std::fs::File::open(path).is_ok() }";
/// Every Linux host has this file, and no compiler needs it.
const PRYING_SOLUTION: &str =
    r#"fn can_read(_: String) -> bool { include_bytes!("/etc/passwd").is_empty() }"#;
const NO_SANDBOX: &str = "this system has none, because the sandbox needs Linux
`run`, `try`, `watch`, `verify`, `start` and `pack` run code with limits only.
`grade`, `check` and `import` refuse, unless you trust the code and add `--sandbox none`.
`serve` and `worker` always refuse.";

/// Check that this host can judge, by judging
#[derive(clap::Args)]
pub struct Args {}

#[derive(Serialize)]
struct Check {
    name: String,
    ok: bool,
    detail: String,
}

impl Check {
    fn new(name: &str, result: Result<String, String>) -> Self {
        Self {
            name: name.to_owned(),
            ok: result.is_ok(),
            detail: result.unwrap_or_else(|why| why),
        }
    }
}

impl Args {
    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        let progress = Progress::new("checking");
        let cache = Cache::from_environment();
        let toolchain = Toolchain::find(&cache).await.map_err(|error| error.0);
        let mut checks = vec![Check::new(
            "toolchain",
            toolchain
                .clone()
                .map(|it| format!("{}, linking with {}", it.version, it.linker.display())),
        )];
        let mut chosen = None;
        if !Sandbox::is_offered() {
            checks.push(Check::new("sandbox", Err(NO_SANDBOX.to_owned())));
        }
        for route in routes(common.sandbox()) {
            let started = route
                .probe()
                .await
                .map_err(|error| format!("{error}\n{}", route.cure()));
            let is_first_to_start = started.is_ok() && chosen.is_none();
            let result = match started {
                Ok(()) if toolchain.is_ok() => prove(route, common).await,
                started => {
                    started.map(|()| "starts, but there is no toolchain to try it with".to_owned())
                }
            };
            chosen = if is_first_to_start {
                Some((route, result.is_ok()))
            } else {
                chosen
            };
            checks.push(Check::new(&route.to_string(), result));
        }
        let mut can_judge_crates = true;
        if let Ok(toolchain) = &toolchain {
            let mut tools =
                Vec::from([Tool::Clippy, Tool::Rustfmt].map(|tool| look_for(tool, toolchain)));
            if let Some((route, true)) = chosen {
                // With no route named, a trial may take the one that it needs.
                let wanted = (common.sandbox()).or(Some(route).filter(|it| *it == Sandbox::None));
                let engine = Engine::with_cache(wanted, common.jobs, Cache::disabled()).await;
                let engine = engine.map_err(|error| Failed::Host(error.to_string()))?;
                for trial in &TRIALS {
                    match tools.iter_mut().find(|tool| tool.name == trial.name) {
                        Some(tool) if tool.ok => {
                            let found = trial.run(&engine).await;
                            *tool = Check::new(
                                trial.name,
                                found.map(|it| format!("{}, which {it}", tool.detail)),
                            );
                        }
                        Some(_) => {}
                        None => {
                            let check = Check::new(trial.name, trial.run(&engine).await);
                            can_judge_crates &= check.ok || trial.needed_by.is_some();
                            checks.push(check);
                        }
                    }
                }
            }
            checks.append(&mut tools);
            if let Some((route, true)) = chosen
                && let Ok(builder) = Builder::new(Some(route), cache.clone()).await
            {
                checks.push(Check::new("shortcuts", shortcuts(&builder).await));
            }
        }
        let writable = cache.folder.and_then(|folder| {
            tempfile::tempfile_in(&folder)
                .map(|_| folder)
                .map_err(|error| error.to_string())
        });
        let writable =
            writable.map(|folder| format!("{}, up to {}", folder.display(), cache.limit));
        checks.push(Check::new(
            "cache",
            writable.map_err(|why| {
                format!("{why}\nJudging is slower without one; set RJUDGE_CACHE_DIR to a folder of your own.")
            }),
        ));
        drop(progress);

        let sandbox = chosen
            .filter(|(_, works)| *works && toolchain.is_ok() && can_judge_crates)
            .map(|(route, _)| route);
        output::print(&match common.format {
            Format::Json => json::render(
                &serde_json::json!({ "ok": sandbox.is_some(), "sandbox": sandbox, "checks": checks }),
            ),
            _ => render(&checks, sandbox),
        })?;
        Ok(if sandbox.is_some() {
            Status::Fine
        } else {
            Status::HostFault
        })
    }
}

/// The routes to try, with the preferred one first.
fn routes(wanted: Option<Sandbox>) -> Vec<Sandbox> {
    match wanted {
        Some(route) => vec![route],
        None if Sandbox::is_offered() => vec![Sandbox::Landlock, Sandbox::Namespaces],
        None => vec![Sandbox::None],
    }
}

/// Says which of the ways to judge sooner are in use. It is an error if one is missing.
async fn shortcuts(builder: &Builder) -> Result<String, String> {
    const SLOWER: &str = "Judging is slower, and the verdicts are the same.";
    if !builder.takes_shortcuts() {
        Err(format!("none, because RJUDGE_SHORTCUTS is off\n{SLOWER}"))
    } else if builder.cache().folder.is_err() {
        Err(format!(
            "only joint builds, because the others need a cache\n{SLOWER}"
        ))
    } else if links_quickly(builder).await {
        Ok("quick link, fork servers, incremental builds, joint builds".to_owned())
    } else {
        Err(format!(
            "incremental builds, joint builds\n\
             The quick link and fork servers need x86-64 Linux, a toolchain that they know, and 16 MiB of cache.\n{SLOWER}"
        ))
    }
}

fn look_for(tool: Tool, toolchain: &Toolchain) -> Check {
    let found = tool.find(toolchain).map(|path| path.display().to_string());
    let missing = || {
        format!(
            "not installed\nOnly a problem's [rules] may need it; {}.",
            tool.cure()
        )
    };
    Check::new(&tool.to_string(), found.ok_or_else(missing))
}

/// Compiles past the cache, then judges a solution that tries to read a file, and one that tries to
/// include one.
async fn prove(route: Sandbox, common: &Common) -> Result<String, String> {
    let engine = Engine::with_cache(Some(route), common.jobs, Cache::disabled())
        .await
        .map_err(|error| error.to_string())?;
    prove_toolchain(engine.builder())
        .await
        .map_err(|error| error.0)?;
    let problem =
        Arc::new(catalogue::from_text("doctor", PROBLEM).map_err(|error| error.to_string())?);
    let prepared = Prepared::new(problem);
    let trials = [
        (SOLUTION, Verdict::Accepted),
        (PRYING_SOLUTION, Verdict::CompileError),
    ];
    let trials = if route == Sandbox::None {
        &[(SOLUTION, Verdict::WrongAnswer)][..]
    } else {
        &trials
    };
    for (source, wanted) in trials {
        let judged = engine
            .judge(
                &prepared,
                &Source::new("doctor.rs", source),
                JudgeOptions::default(),
            )
            .await;
        let report = Report::new(
            &judged.map_err(|fault| fault.to_string())?,
            Audience::Student,
        );
        if report.verdict != *wanted {
            return Err(format!(
                "a trial got {} instead of {wanted}; choose another --sandbox\n{}",
                report.verdict, report.message
            ));
        }
    }
    Ok(if route == Sandbox::None {
        "judged a solution, with nothing to contain it"
    } else {
        "judged a solution; neither it nor the compiler could read the host's files"
    }
    .into())
}

fn render(checks: &[Check], sandbox: Option<Sandbox>) -> String {
    let line = |check: &Check| {
        let mark = match (check.ok, sandbox) {
            (true, _) => paint(GOOD, "ok    "),
            (false, Some(_)) => paint(WARNING, "no    "),
            (false, None) => paint(BAD, "failed"),
        };
        format!(
            "{mark}  {:10}  {}",
            check.name,
            indent(&inert(&check.detail), 20).trim_start()
        )
    };
    let summary = match sandbox {
        None => "This host cannot judge yet.".to_owned(),
        Some(_) if !Sandbox::is_offered() => {
            "Ready to judge your own code, without a sandbox.".to_owned()
        }
        Some(route) => format!("Ready to judge, with the sandbox {route}."),
    };
    format!(
        "{}\n{summary}\n",
        checks.iter().map(line).collect::<String>()
    )
}
