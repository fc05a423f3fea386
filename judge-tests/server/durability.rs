//! An acknowledged submission gets one result, whatever happens to a server with workers of its own.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::process::{Pid, Signal, kill_process};

use crate::rig::{
    Batch, Client, Daemon, Database, HIDDEN, PASSWORD, RIGHT, SUM, Site, SubmissionId, WRONG,
    free_port, fresh, slowed,
};
use crate::support::{RJUDGE, Run, Workspace, eventually, repository};

/// Adds a student to the server at `url`, which was started by other means than [`Site`].
fn student_of(workspace: &Workspace, url: &str) -> Client {
    let token = Run::of(&mut workspace.command(&["admin", "add-user", "student"])).stdout;
    Client::new(url).with_token(token.trim())
}

#[test]
fn a_killed_server_loses_nothing() {
    let mut site = Site::teaching(&[], &["--jobs", "2"]);
    let mut batch = Batch::submit(&site, 16);
    for _ in 0..2 {
        batch.wait_for_the_middle();
        batch
            .expected
            .push((batch.client.submit("sum", RIGHT), "accepted"));
        site.restart();
    }
    batch.assert_each_is_judged_once(&site);
}

#[test]
fn a_server_that_is_asked_to_stop_finishes_what_it_has_started() {
    let mut site = Site::teaching(&[], &["--jobs", "2"]);
    let batch = Batch::submit(&site, 16);
    for signal in [Signal::INT, Signal::TERM] {
        batch.wait_for_the_middle();
        assert_eq!(site.server.end(signal), Some(0));
        assert!(
            site.server
                .log()
                .split_once("stopping")
                .unwrap()
                .1
                .contains("judged")
        );
        assert_eq!(site.database().number("SELECT sum(tries) FROM jobs"), 0);
        assert_eq!(
            site.workspace.temporary_files(),
            [] as [std::path::PathBuf; 0]
        );
        site.restart();
    }
    batch.assert_each_is_judged_once(&site);
}

#[test]
fn a_server_under_nohup_outlives_its_terminal() {
    let workspace = Workspace::new();
    let mut server = Daemon::start(
        &workspace,
        workspace
            .program("nohup")
            .args([RJUDGE, "serve", "--listen", "127.0.0.1:0"]),
    );
    let url = server.wait_for_url();
    kill_process(Pid::from_raw(server.id() as i32).unwrap(), Signal::HUP).unwrap();
    let student = student_of(&workspace, &url);
    assert_eq!(
        student.judged("stone-game", "fn (")["verdict"],
        "compile-error"
    );
    assert!(!server.log().contains("stopping"));
}

#[test]
fn one_students_backlog_has_a_limit() {
    // Nothing listens there, so nothing is judged.
    let queue = format!("nats://127.0.0.1:{}", free_port());
    let site = Site::teaching(
        &[],
        &["--queue", &queue, "--submissions-per-minute", "1000"],
    );
    let student = site.token_holder("student", "student");
    for _ in 0..500 {
        student.submit("sum", RIGHT);
    }
    student
        .offer("sum", RIGHT)
        .is(429)
        .shows("500 solutions in the queue");
    assert_eq!(
        site.token_holder("other", "student").submit("sum", RIGHT),
        SubmissionId(501)
    );
}

#[test]
fn a_job_that_keeps_killing_the_server_is_given_up_alone() {
    let mut site = Site::teaching(&[], &["--jobs", "2"]);
    let student = site.token_holder("student", "student");
    let fatal = student.submit("sum", &slowed(RIGHT, 30_000));
    let bystander = student.submit("sum", &slowed(RIGHT, 1500));
    for _ in 0..5 {
        eventually("it runs", || student.state(fatal)["status"] == "running");
        site.restart();
    }
    let report = student.report(fatal);
    assert!(
        report["verdict"] == "judge-error"
            && report["message"].as_str().unwrap().contains("5 times"),
        "{report}"
    );
    assert_eq!(student.report(bystander)["verdict"], "accepted");
}

/// The processes below `parent` that have none of their own.
fn leaves(parent: &str) -> Vec<String> {
    let lists = glob::glob(&format!("/proc/{parent}/task/*/children"))
        .unwrap()
        .flatten();
    let children: String = lists
        .filter_map(|list| std::fs::read_to_string(list).ok())
        .collect();
    let below = |child: &str| {
        Some(leaves(child))
            .filter(|found| !found.is_empty())
            .unwrap_or(vec![child.to_owned()])
    };
    children.split_whitespace().flat_map(below).collect()
}

#[test]
#[ignore = "needs a kernel that lists a process's children"]
fn a_solution_that_the_host_kills_is_not_blamed() {
    let site = Site::teaching(&[], &["--jobs", "1"]);
    let student = site.token_holder("student", "student");
    let id = student.submit("sum", &slowed(RIGHT, 1500));
    let is_solution = |pid: &String| {
        std::fs::read_link(format!("/proc/{pid}/exe"))
            .is_ok_and(|file| file.to_string_lossy().contains("memfd"))
    };
    eventually("the solution is killed", || {
        let solution = leaves(&site.server.id().to_string())
            .into_iter()
            .find(is_solution);
        solution.is_some_and(|pid| {
            kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap(), Signal::KILL).is_ok()
        })
    });
    assert_eq!(student.report(id)["verdict"], "accepted");
}

#[test]
fn a_host_that_fails_for_a_while_costs_no_verdict() {
    let site = Site::with_sum();
    let student = site.token_holder("student", "student");
    let scratch = site.workspace.root().join("tmp");
    std::fs::rename(&scratch, scratch.with_file_name("away")).unwrap();
    let id = student.submit("sum", &fresh(RIGHT));
    eventually("the job fails", || {
        site.server.log().contains("will be tried again")
    });
    std::fs::rename(scratch.with_file_name("away"), &scratch).unwrap();
    assert_eq!(student.report(id)["verdict"], "accepted");
}

#[test]
#[ignore = "needs Landlock, which follows the link to the compiler's libraries"]
fn a_compiler_that_is_replaced_costs_no_verdict() {
    let workspace = Workspace::new();
    let real = Run::of(workspace.program("rustc").arg("--print=sysroot"))
        .exits(0)
        .stdout;
    let real = Path::new(real.trim());
    let own = workspace.root().join("toolchain");
    let install = || std::fs::copy(real.join("bin/rustc"), own.join("bin/rustc")).unwrap();
    std::fs::create_dir_all(own.join("bin")).unwrap();
    std::os::unix::fs::symlink(real.join("lib"), own.join("lib")).unwrap();
    install();
    workspace
        .write("course/sum.toml", SUM)
        .write("shim/rustc", format!("#!/bin/sh\necho {}", own.display()));
    std::fs::set_permissions(
        workspace.path("shim/rustc"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let mut serve =
        workspace.command(&["serve", "--problems", "course", "--listen", "127.0.0.1:0"]);
    serve.env(
        "PATH",
        format!("{}:/usr/bin:/bin", workspace.path("shim").display()),
    );
    let mut server = Daemon::start(&workspace, &mut serve);
    let url = server.wait_for_url();
    let student = student_of(&workspace, &url);

    std::fs::remove_file(own.join("bin/rustc")).unwrap();
    let id = student.submit("sum", &fresh(RIGHT));
    server.wait_until_it_says("cannot start the engine again");
    install();
    assert_eq!(student.report(id)["verdict"], "accepted");
}

#[test]
fn a_backup_of_a_busy_server_is_a_whole_server() {
    let site = Site::teaching(&[], &["--jobs", "1"]);
    let batch = Batch::submit(&site, 8);
    let elsewhere = Workspace::new();
    batch.wait_for_the_middle();
    let backup = elsewhere.path("backup.db").display().to_string();
    let [killed, running] = ["rjudge-unfinished-a", "rjudge-unfinished-b"].map(|folder| {
        elsewhere
            .write(&format!("{folder}/copy"), "half")
            .path(folder)
    });
    let lock = std::fs::File::open(&running).unwrap();
    lock.lock().unwrap();
    site.admin(&["backup", &backup]).exits(0);
    assert!(!killed.exists() && running.exists());
    assert_eq!(std::fs::read_dir(elsewhere.path("")).unwrap().count(), 2);
    site.admin(&["backup", &backup])
        .exits(2)
        .says("exists already");
    site.admin(&["restore", &backup])
        .exits(2)
        .says("a server is using");
    drop(site);

    let whole = std::fs::read(&backup).unwrap();
    for damaged in [&whole[..whole.len() / 2], b"", b"a shopping list"] {
        elsewhere
            .write("damaged.db", damaged)
            .run(&["admin", "restore", "damaged.db"])
            .exits(2)
            .says("not a usable");
    }
    elsewhere.run(&["admin", "restore", "backup.db"]).exits(0);
    elsewhere
        .run(&["admin", "restore", "backup.db"])
        .exits(2)
        .says("restore into a new folder");
    let restored = Site::start(elsewhere, &[]);
    let client = restored
        .nobody()
        .with_token(batch.client.token.as_ref().unwrap());
    Batch { client, ..batch }.assert_each_is_judged_once(&restored);
}

/// `judge-tests/formats/server/README.md` says what the samples hold.
#[test]
fn the_database_of_every_release_opens() {
    let samples =
        glob::glob(&repository("judge-tests/formats/server/*.db").to_string_lossy()).unwrap();
    let samples: Vec<_> = samples.flatten().collect();
    assert!(!samples.is_empty());
    for sample in samples {
        let workspace = Workspace::new();
        workspace
            .run(&["admin", "restore", &sample.to_string_lossy()])
            .exits(0);
        let site = Site::start(workspace, &[]);
        let [student, teacher] = ["student", "teacher"].map(|name| {
            let token = site.admin(&["add-token", name]).exits(0).stdout;
            let client = site.nobody().with_token(token.trim());
            client.log_in(name, PASSWORD).is(303);
            client
        });
        let verdicts = [1, 2, 3].map(|id| student.report(SubmissionId(id))["verdict"].take());
        assert_eq!(verdicts, ["wrong-answer", "accepted", "compile-error"]);
        student.get("/submissions/1").is(200).hides(HIDDEN);
        teacher.get("/submissions/1").is(200).shows(HIDDEN);
        teacher
            .get("/teach/gradebook/grades.csv?assignment=week")
            .shows("student,10,10");
        assert_eq!(student.judged("sum", WRONG)["verdict"], "wrong-answer");
    }
}

#[test]
fn the_database_of_a_later_release_is_left_alone() {
    let workspace = Workspace::new();
    workspace.run(&["admin", "add-user", "a"]).exits(0);
    let later =
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                 VALUES (9999, 'later', true, x'00', 0)";
    Database::open(&workspace.path("rjudge-data/rjudge.db")).execute(later);
    workspace
        .run(&["serve", "--listen", "127.0.0.1:0"])
        .exits(2)
        .says("from a newer rjudge");
}
