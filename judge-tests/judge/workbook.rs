//! The folder that `start` writes for an assignment, and the commands in it.

use std::fs;

use crate::student::{cargo_test, inside};
use crate::support::{Workspace, repository};
use crate::terminal::Terminal;

const IDS: [&str; 2] = ["one", "two"];

/// Writes `course/week.toml`, with a crate problem for each of `IDS`.
fn course() -> Workspace {
    let workspace = Workspace::new();
    let mut assignment = "format = 1\ntitle = 'Week 1'\n".to_owned();
    for id in IDS {
        let problem = format!(
            "format = 1\ntitle = 'Task {id}'\nstatement = 'Return 1.'\nhints = ['Hint for {id}']\n\
             starter.source = 'pub fn value() -> u8 {{ 0 }}'\n\
             reference.source = 'pub fn value() -> u8 {{ 1 }} // MARKER'\n\
             examples = [{{ rust.source = '#[test] fn shown() {{ assert!({id}::value() > 0) }}' }}]\n\
             tests = [{{ rust.source = '#[test] fn t() {{ assert_eq!({id}::value(), 1, \"MARKER\") }}' }}]\n\
             [crate]\n"
        );
        workspace.write(&format!("course/{id}.toml"), problem);
        assignment += &format!("[[problems]]\nproblem = '{id}.toml'\npoints = 5\n");
    }
    workspace.write("course/week.toml", assignment);
    workspace
}

fn started() -> Workspace {
    let workspace = course();
    workspace
        .run(&["start", "course/week.toml"])
        .exits(0)
        .says("Wrote week-1");
    workspace
}

fn answer(workspace: &Workspace, id: &str, value: u8) {
    let source = format!("pub fn value() -> u8 {{ {value} }}");
    workspace.write(&format!("week-1/{id}/src/lib.rs"), source);
}

fn watch(workspace: &Workspace) -> Terminal {
    let mut command = workspace.command(&["watch"]);
    command
        .current_dir(workspace.path("week-1"))
        .env("NO_COLOR", "1");
    Terminal::start(command)
}

#[test]
fn starting_again_adds_what_is_missing_and_overwrites_nothing() {
    let workspace = started();
    answer(&workspace, "one", 7);
    workspace.write("week-1/README.md", "mine");
    workspace
        .run(&["start", "course/week.toml"])
        .exits(0)
        .says("unchanged");
    fs::remove_dir_all(workspace.path("week-1/two")).unwrap();
    inside(&workspace, "week-1", &["start"])
        .exits(0)
        .says("Added 1 missing exercise");
    assert!(workspace.read("week-1/one/src/lib.rs").contains('7'));
    assert_eq!(workspace.read("week-1/README.md"), "mine");
    cargo_test(&workspace, "week-1/one")
        .exits(0)
        .says("1 passed");
    cargo_test(&workspace, "week-1/two")
        .exits(101)
        .says("1 failed");

    workspace
        .run(&["start", "rust-by-games", "--out=week-1"])
        .exits(2)
        .says("another assignment");
    workspace.write("other/two/notes.txt", "mine");
    workspace
        .run(&["start", "course/week.toml", "--out=other"])
        .exits(2)
        .says("exists already");
    assert!(!workspace.path("other/one").exists());
}

#[test]
fn watch_moves_on_resumes_and_notices_what_breaks() {
    let workspace = started();
    let terminal = watch(&workspace);
    terminal.shows("0 of 2 solved");
    terminal.shows("edit  one/src/lib.rs");
    terminal.shows("rjudge show one --hint");
    answer(&workspace, "one", 1);
    terminal.shows("Solved one.");
    terminal.shows("1 of 2 solved");
    terminal.shows("edit  two/src/lib.rs");
    drop(terminal);

    let terminal = watch(&workspace);
    assert!(!terminal.shows("edit  two/src/lib.rs").contains("on one"));
    answer(&workspace, "one", 2);
    assert!(
        !terminal
            .shows("one was solved, but now it fails.")
            .contains("MARKER")
    );
    terminal.shows("0 of 2 solved");
    answer(&workspace, "one", 1);
    terminal.shows("edit  two/src/lib.rs");
    answer(&workspace, "two", 1);
    terminal.shows("All done");
    drop(terminal);

    answer(&workspace, "two", 0);
    let terminal = watch(&workspace);
    terminal.shows("two was solved, but now it fails.");
    terminal.shows("edit  two/src/lib.rs");
}

#[test]
fn commands_mean_the_current_exercise_unless_one_is_named() {
    let workspace = started();
    let run = |args: &[&str]| inside(&workspace, "week-1", args);
    run(&["show", "--hint"]).says("Hint for one");
    run(&["show", "two", "--hint"]).says("Hint for two");
    inside(&workspace, "week-1/one", &["show", "two"]).says("Task two");
    answer(&workspace, "one", 1);
    run(&["run"]).exits(0).says("edit  two/src/lib.rs");
    run(&["show", "--hint"]).says("Hint for two");
    run(&["run"]).exits(1).says("on two");
    run(&["run", "two"]).exits(1).says("edit  two/src/lib.rs");
    let listed = run(&["list", "--format=json"]).json();
    assert_eq!(
        [&listed[0]["state"], &listed[1]["state"]],
        ["solved", "unsolved"]
    );

    workspace.write("week-1/.rjudge-progress.json", "{");
    run(&["list"]).exits(0).says("0 of 2 solved");
    fs::remove_file(workspace.path("course/week.toml")).unwrap();
    run(&["run"])
        .exits(2)
        .says("correct its path in rjudge.toml");
}

#[test]
fn work_from_a_students_copy_is_checked_and_graded() {
    let workspace = course();
    workspace
        .run(&["pack", "course/week.toml", "--out=handout"])
        .exits(0);
    workspace.run(&["start", "handout"]).exits(0);
    answer(&workspace, "one", 1);
    answer(&workspace, "two", 2);
    inside(&workspace, "week-1", &["run"]).exits(0);
    inside(&workspace, "week-1", &["run"])
        .exits(0)
        .says("only the public tests");
    inside(&workspace, "week-1/two", &["check"]).exits(0);

    let sheet = workspace
        .run(&["check", "course/week.toml", "week-1", "--format=json"])
        .exits(1)
        .json();
    assert_eq!(sheet["score"], 5.0);
    fs::create_dir(workspace.path("class")).unwrap();
    fs::rename(workspace.path("week-1"), workspace.path("class/student-1")).unwrap();
    workspace
        .run(&["grade", "course/week.toml", "class", "--out=grades"])
        .exits(0);
    let grades = workspace.read("grades/grades.csv");
    assert!(
        grades.contains("student-1") && grades.contains(",5,0,"),
        "{grades}"
    );
}

#[test]
fn a_student_cannot_replace_the_bundled_course() {
    let workspace = Workspace::new();
    workspace.write(
        "rust-by-games/assignment.toml",
        "format = 1\ntitle = 'Mine'\nproblems = [{ problem = 'first-game', points = 110 }]",
    );
    let right = fs::read(repository("problems/first-game/reference.rs")).unwrap();
    workspace.write("first-game/src/main.rs", right);
    let sheet = workspace
        .run(&["check", "rust-by-games", "--format=json"])
        .exits(1)
        .json();
    assert_eq!(sheet["score"], 10.0);
}
