//! The manual stays true: its sessions run, its problems verify, and its links lead somewhere.

use std::fs;
use std::path::PathBuf;

use crate::support::{Run, Workspace, repository};

fn page(name: &str) -> String {
    fs::read_to_string(repository(name)).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let manual = repository("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    manual
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .chain([repository("README.md")])
        .collect()
}

/// A line's words, without the measurements and the route, which depend on the host.
fn steady(line: &str) -> Vec<&str> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let is_unit = |word: &str| matches!(word, "ms" | "s" | "KiB" | "MiB");
    let varies = |at: usize| {
        is_unit(words[at])
            || words.get(at + 1).is_some_and(|it| is_unit(it))
            || (at > 0 && words[at - 1] == "sandbox")
    };
    (0..words.len())
        .filter(|at| !varies(*at))
        .map(|at| words[at])
        .collect()
}

/// A shown line of three dots stands for any lines.
fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        (["...", rest @ ..], _) => {
            (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..]))
        }
        ([first, shown @ ..], [line, printed @ ..]) => {
            steady(first) == steady(line) && matches(shown, printed)
        }
        _ => shown.is_empty() && printed.is_empty(),
    }
}

/// Writes each block that follows `<!-- file: NAME -->` or `<!-- append: NAME -->`, and runs each `console` block.
/// Returns the workspace, and how many commands ran.
fn follow(name: &str) -> (Workspace, usize) {
    let workspace = Workspace::new();
    let text = page(name);
    std::os::unix::fs::symlink(repository("problems"), workspace.path("problems")).unwrap();
    let mut folder = String::new();
    let mut commands = 0;
    for pair in text.split("\n```").collect::<Vec<_>>().chunks_exact(2) {
        let (language, block) = pair[1].split_once('\n').unwrap();
        match pair[0]
            .lines()
            .last()
            .unwrap_or("")
            .split(' ')
            .collect::<Vec<_>>()[..]
        {
            ["<!--", "file:", file, "-->"] => {
                _ = workspace.write(&format!("{folder}{file}"), block)
            }
            ["<!--", "append:", file, "-->"] => {
                _ = workspace.write(file, workspace.read(file) + "\n\n" + block)
            }
            _ => {}
        }
        for step in format!("\n{block}")
            .split("\n$ ")
            .skip(1)
            .filter(|_| language == "console")
        {
            let lines: Vec<&str> = step.lines().collect();
            match &lines[0].split(' ').collect::<Vec<_>>()[..] {
                ["cd", into] => folder = format!("{into}/"),
                ["rjudge", args @ ..] => {
                    // On a busy machine, the usual second may not reach the input that is shown.
                    let patience = if args[0] == "run" {
                        &["--search=60s"][..]
                    } else {
                        &[]
                    };
                    let run = Run::of(
                        workspace
                            .command(args)
                            .args(patience)
                            .current_dir(workspace.path(&folder)),
                    );
                    let printed = run.text();
                    assert!(
                        matches(&lines[1..], &printed.lines().collect::<Vec<_>>()),
                        "{name}: {step}\n\n{printed}"
                    );
                    commands += 1;
                }
                _ => panic!("{name}: cannot follow `{}`", lines[0]),
            }
        }
    }
    (workspace, commands)
}

#[test]
fn the_readme_shows_real_output() {
    assert_eq!(follow("README.md").1, 2);
    let readme = page("README.md");
    let main_job = readme
        .lines()
        .find_map(|line| line.strip_prefix("cargo run --no-default-features -- "))
        .unwrap();
    let args: Vec<&str> = main_job
        .split(" #")
        .next()
        .unwrap()
        .split_whitespace()
        .collect();
    Run::of(Workspace::new().command(&args).current_dir(repository("")))
        .exits(0)
        .says("Accepted");
}

#[test]
fn the_guides_can_be_followed() {
    assert_eq!(follow("docs/students.md").1, 2);
    assert_eq!(follow("docs/authoring.md").1, 2);
}

#[test]
fn a_cargo_exercise_becomes_a_graded_class() {
    let (workspace, commands) = follow("docs/course.md");
    assert_eq!(commands, 5);
    let grades = workspace.read("grades/grades.csv");
    assert!(grades.contains("student-1,6.67"), "{grades}");
}

#[test]
fn the_problems_in_the_reference_verify() {
    let (workspace, _) = follow("docs/function-problems.md");
    workspace
        .run(&["verify", "kth.toml", "stack.toml", "grid.toml"])
        .exits(0)
        .never_says("warning");
}

#[test]
fn the_crate_problem_in_the_manual_verifies() {
    let (workspace, _) = follow("docs/crate-problems.md");
    workspace
        .run(&["verify", "stack.toml"])
        .exits(0)
        .never_says("warning");
}

#[test]
fn the_problem_on_students_tests_in_the_manual_verifies() {
    let (workspace, _) = follow("docs/projects.md");
    workspace.run(&["verify", "leap.toml"]).exits(0);
}

#[test]
fn every_key_of_a_problem_and_field_of_a_report_is_described() {
    let workspace = Workspace::new();
    let is_on = |text: &str, key: &str| {
        ["`{}`", "`{} ", "[{}]", ".{}`", " {} = "]
            .iter()
            .any(|form| text.contains(&form.replace("{}", key)))
    };
    let schema = workspace.run(&["schema"]).json();
    let text = page("docs/problem-format.md")
        + &page("docs/crate-problems.md")
        + &page("docs/function-problems.md")
        + &page("docs/rules.md")
        + &page("docs/projects.md");
    let tables = schema["definitions"]
        .as_object()
        .unwrap()
        .values()
        .chain([&schema]);
    for key in tables
        .filter_map(|table| table["properties"].as_object())
        .flat_map(|keys| keys.keys())
    {
        assert!(is_on(&text, key), "{key}");
    }
    workspace.write("mine.rs", "fn stone_game(_: Vec<i32>) -> bool { false }");
    let report = workspace
        .run(&["run", "877", "mine.rs", "--format=json"])
        .json();
    let text = page("docs/verdicts.md");
    for part in [
        &report,
        &report["tests"][0],
        &report["counterexample"],
        &report["search"],
    ] {
        part.as_object()
            .unwrap()
            .keys()
            .for_each(|key| assert!(is_on(&text, key), "{key}"));
    }
}

#[test]
fn every_link_leads_somewhere_and_every_page_is_listed() {
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches(['#', ' '])
            .replace(|c: char| !c.is_alphanumeric() && !" -".contains(c), "");
        kept.to_lowercase().replace(' ', "-")
    };
    let readme = page("README.md");
    for path in pages() {
        let text = fs::read_to_string(&path).unwrap();
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(
            name == "README.md" || readme.contains(&format!("(docs/{name})")),
            "{name} is not in the README"
        );
        // What looks like a link inside code is an example.
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.parent().unwrap().join(file)
            };
            assert!(target.exists(), "{name}: {link}");
            let has_heading = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|it| it.starts_with('#') && anchor(it) == heading)
            };
            assert!(heading.is_empty() || has_heading(), "{name}: {link}");
        }
    }
}
