//! `rjudge login` and `rjudge submit`.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::rig::{Daemon, HIDDEN, PASSWORD, RIGHT, Site, WRONG, slowed};
use crate::support::Run;

fn command(site: &Site, args: &[&str]) -> Command {
    let mut command = site.workspace.command(args);
    command
        .env("XDG_CONFIG_HOME", site.workspace.path("config"))
        .env_remove("RJUDGE_SERVER")
        .env_remove("RJUDGE_TOKEN");
    command
}

fn run(site: &Site, args: &[&str]) -> Run {
    Run::of(&mut command(site, args))
}

fn log_in(site: &Site, typed: &str) -> Run {
    let typed = std::fs::File::open(site.workspace.write("typed", typed).path("typed")).unwrap();
    Run::of(command(site, &["login", &format!("{}/", site.url)]).stdin(typed))
}

#[test]
fn submit_prints_what_run_prints() {
    let site = Site::with_sum();
    site.student("student");
    site.workspace
        .write("right.rs", RIGHT)
        .write("wrong.rs", WRONG)
        .write("broken.rs", "fn sum() -> i64 { x }");
    site.workspace
        .write("project/Cargo.toml", "")
        .write("project/src/lib.rs", "mod adding;");
    site.workspace
        .write("project/src/adding.rs", format!("pub {RIGHT}"));
    run(&site, &["submit", "sum", "right.rs"])
        .exits(2)
        .says("rjudge login");
    log_in(&site, "student\nwrong\n")
        .exits(2)
        .says("the name or the password is wrong");
    log_in(&site, &format!("student\r\n{PASSWORD}\r\n"))
        .exits(0)
        .says("as student");
    let saved = site.workspace.path("config/rjudge/login.toml");
    assert_eq!(saved.metadata().unwrap().permissions().mode() & 0o077, 0);

    let without_timings = |run: Run| -> Vec<String> {
        run.stdout
            .lines()
            .filter(|line| !line.starts_with("time "))
            .map(str::to_owned)
            .collect()
    };
    for (file, status) in [
        ("right.rs", 0),
        ("wrong.rs", 1),
        ("broken.rs", 1),
        ("project", 0),
        ("missing.rs", 2),
    ] {
        let [there, here] = ["submit", "run"]
            .map(|verb| run(&site, &[verb, "course/sum.toml", file]).exits(status));
        assert_eq!(without_timings(there), without_timings(here), "{file}");
    }
    run(&site, &["submit", "add", "wrong.rs", "--format", "junit"])
        .exits(1)
        .says("<failure");
    run(&site, &["submit", "sum", "wrong.rs", "--reveal-hidden"])
        .exits(1)
        .never_says(HIDDEN);
    run(&site, &["submit", "sun", "right.rs"])
        .exits(2)
        .says("did you mean `sum`");
    run(
        &site,
        &["submit", "sum", "right.rs", "--server", "127.0.0.1:1"],
    )
    .exits(2)
    .says("not logged in there");

    let token = std::fs::read_to_string(&saved)
        .unwrap()
        .rsplit('"')
        .nth(1)
        .unwrap()
        .to_owned();
    site.nobody().with_token(&token).get("/api/v1/me").is(200);
    run(&site, &["logout"]).exits(0);
    site.nobody().with_token(&token).get("/api/v1/me").is(401);
    assert!(!saved.exists());
}

#[test]
fn ci_submits_with_a_token_and_outlasts_a_restart() {
    let mut site = Site::with_sum();
    let token = site.token_holder("teacher", "instructor").token.unwrap();
    let submit = |site: &Site, args: &[&str]| {
        let mut command = command(site, &["submit", "sum", "mine.rs"]);
        command
            .args(args)
            .env("RJUDGE_SERVER", &site.url)
            .env("RJUDGE_TOKEN", format!("{token}\n"));
        command
    };
    site.workspace.write("mine.rs", WRONG);
    Run::of(&mut submit(&site, &[])).exits(1).never_says(HIDDEN);
    Run::of(&mut submit(&site, &["--reveal-hidden"]))
        .exits(1)
        .says(HIDDEN);
    Run::of(&mut submit(&site, &["--token", "stale"]))
        .exits(2)
        .says("wrong or revoked");

    site.workspace.write("mine.rs", slowed(RIGHT, 1000));
    let mut waiting = Daemon::start(&site.workspace, &mut submit(&site, &[]));
    waiting.wait_until_it_says("Submitted");
    site.restart();
    waiting.wait_until_it_says("Accepted");

    site.server.kill();
    let unreachable = Run::of(&mut submit(&site, &["--format", "json"]))
        .exits(3)
        .says("cannot reach");
    assert_eq!(unreachable.json()["verdict"], "judge-error");
}
