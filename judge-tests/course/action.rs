//! The composite action, the release workflow and the examples in the manual.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::class::*;
use crate::support::{RJUDGE, Run, Workspace, repository};

fn yaml(path: &str) -> Value {
    serde_saphyr::from_str(&fs::read_to_string(repository(path)).unwrap()).unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn path_with_rjudge() -> String {
    let (folder, _) = RJUDGE.rsplit_once('/').unwrap();
    format!("{folder}:{}", std::env::var("PATH").unwrap())
}

/// Puts a `cargo` on the returned `PATH` whose `install` gives the rjudge under test, as a real one
/// takes minutes.
fn path_with_quick_cargo(workspace: &Workspace) -> String {
    let script = format!(
        "#!/bin/sh\nset -e\necho \"$PWD $*\" >> '{}'\nuntil [ \"$1\" = --root ]; do shift; done\n\
        mkdir -p \"$2/bin\"\nln -sf '{RJUDGE}' \"$2/bin/rjudge\"\n",
        workspace.path("cargo.log").display()
    );
    workspace.write_program("tools/cargo", &script);
    format!(
        "{}:{}",
        workspace.path("tools").display(),
        std::env::var("PATH").unwrap()
    )
}

/// Runs the action's shell steps as a runner does with an empty cache. Returns the last, and each
/// step's outputs.
fn run_action(workspace: &Workspace, given: &[(&str, &str)]) -> (Run, BTreeMap<String, String>) {
    let action = yaml("action.yml");
    let mut outputs = BTreeMap::new();
    let mut last = None::<Run>;
    let input = |expression: &str| {
        let name = expression
            .strip_prefix("${{ inputs.")
            .and_then(|it| it.strip_suffix(" }}"))
            .unwrap();
        let value = given
            .iter()
            .find(|(key, _)| *key == name)
            .map(|(_, value)| *value);
        value.unwrap_or_else(|| text(&action["inputs"][name]["default"]))
    };
    for step in action["runs"]["steps"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|step| step["run"].is_string())
        // Such a step changes the machine, which only a hosted runner may do.
        .filter(|step| step["if"] != "runner.environment == 'github-hosted'")
    {
        if let Some(earlier) = last.take() {
            earlier.exits(0);
        }
        assert!(
            !text(&step["run"]).contains("${{"),
            "an expression in a script is open to injection"
        );
        workspace
            .write("step.sh", text(&step["run"]))
            .write("outputs", "");
        let mut bash = workspace.program(text(&step["shell"]));
        bash.args(["--noprofile", "--norc", "-eo", "pipefail", "step.sh"])
            .env("PATH", path_with_quick_cargo(workspace));
        bash.env("GITHUB_ACTION_PATH", repository(""))
            .env("RUNNER_TEMP", workspace.path("runner"));
        bash.env("GITHUB_OUTPUT", workspace.path("outputs"))
            .env("GITHUB_STEP_SUMMARY", workspace.path("summary.md"));
        bash.envs(
            step["env"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, value)| (name, input(text(value)))),
        );
        last = Some(Run::of(&mut bash));
        for (name, value) in workspace
            .read("outputs")
            .lines()
            .map(|line| line.split_once('=').unwrap())
        {
            outputs.insert(
                format!("${{{{ steps.{}.outputs.{name} }}}}", text(&step["id"])),
                value.to_owned(),
            );
        }
    }
    let declared = action["outputs"].as_object().unwrap().iter();
    let declared: Vec<_> = declared
        .map(|(name, it)| (name.clone(), outputs[text(&it["value"])].clone()))
        .collect();
    outputs.extend(declared);
    (last.unwrap(), outputs)
}

#[test]
fn the_actions_steps_grade_a_checkout() {
    let course = course();
    let folder = "-my $(touch injected) work";
    course.write(&format!("{folder}/word_size.rs"), RIGHT_SIZE);
    let inputs = [
        ("assignment", "week.toml"),
        ("directory", folder),
        ("min-score", "40%"),
        ("junit", "a b/junit.xml"),
    ];
    let (run, outputs) = run_action(&course, &inputs);
    run.exits(0).says("::notice title=Score::Week 1: 4/10");
    assert_eq!([&outputs["score"], &outputs["max-score"]], ["4", "10"]);
    assert_eq!(outputs["${{ steps.version.outputs.hash }}"].len(), 32);
    assert!(
        course.read("summary.md").contains("4/10")
            && course.read("a b/junit.xml").contains("<testcase")
    );
    assert!(
        course
            .read("cargo.log")
            .starts_with(env!("CARGO_MANIFEST_DIR"))
            && !course.path("injected").exists()
    );
    run_action(&course, &inputs[..2])
        .0
        .exits(1)
        .says("::error title=echo%3A missing");
}

#[test]
fn the_gitlab_example_leaves_its_report_and_its_cache() {
    let course = course();
    let job = &yaml("docs/examples/gitlab-ci.yml")["check"];
    course
        .run(&["pack", "week.toml", "--out", "project/handout"])
        .exits(0);
    course.write_all(
        "project",
        &[("word_size.rs", RIGHT_SIZE), ("echo.rs", RIGHT_ECHO)],
    );
    let variables = job["variables"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, it)| format!("export {name}={it}"));
    let script: Vec<String> = variables
        .chain(
            job["script"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| text(it).into()),
        )
        .collect();
    for _ in 0..2 {
        let mut shell = course.program("sh");
        shell
            .args(["-ec", &script.join("\n")])
            .current_dir(course.path("project"));
        shell
            .env("CI_PROJECT_DIR", course.path("project"))
            .env("PATH", path_with_rjudge());
        Run::of(&mut shell).exits(0).says("10/10");
    }
    let cache = course.path("project").join(text(&job["cache"]["paths"][0]));
    assert!(!files_under(&cache).is_empty());
    assert!(
        course
            .read(&format!(
                "project/{}",
                text(&job["artifacts"]["reports"]["junit"])
            ))
            .contains("<testcase")
    );
}

#[test]
fn the_example_assignment_is_valid() {
    let example = repository("docs/examples/assignment.toml");
    Workspace::new()
        .run(&["check", example.to_str().unwrap(), "--min-score=0"])
        .exits(0)
        .says("Week 1: 0/10");
}

#[test]
#[ignore = "needs python3"]
fn the_classroom_example_writes_its_result_and_succeeds() {
    let course = course();
    course
        .run(&["pack", "week.toml", "--out", "grader/handout"])
        .exits(0);
    course.write(
        "grader/autograder.py",
        fs::read(repository("docs/examples/autograder.py")).unwrap(),
    );
    course.write("mine/word_size.rs", RIGHT_SIZE);
    let mut python = course.program("python3");
    Run::of(
        python
            .arg("../grader/autograder.py")
            .current_dir(course.path("mine"))
            .env("PATH", path_with_rjudge()),
    )
    .exits(0);
    assert_eq!(course.json("mine/result.json")["score"], 4);
}

#[test]
#[ignore = "needs actionlint and shellcheck"]
fn the_workflows_the_action_and_the_scripts_pass_their_linters() {
    let workspace = Workspace::new();
    // As a local action, its inputs are checked too.
    workspace.write(".git/HEAD", "").write(
        "rjudge/action.yml",
        fs::read(repository("action.yml")).unwrap(),
    );
    for name in ["github-student.yml", "github-instructor.yml"] {
        let workflow = fs::read_to_string(repository(&format!("docs/examples/{name}"))).unwrap();
        assert!(workflow.contains("your-course/rjudge@v0.1.0"));
        workspace.write(
            &format!(".github/workflows/{name}"),
            workflow.replace("your-course/rjudge@v0.1.0", "./rjudge"),
        );
    }
    // The linter reads no action's steps, so they are also given to it as a reusable workflow's.
    let action = yaml("action.yml");
    let input = |name: &String| (name.clone(), serde_json::json!({ "type": "string" }));
    let inputs: serde_json::Map<_, _> = action["inputs"]
        .as_object()
        .unwrap()
        .keys()
        .map(input)
        .collect();
    let job = serde_json::json!({ "runs-on": "ubuntu-24.04", "steps": action["runs"]["steps"] });
    let workflow = serde_json::json!({
        "on": { "workflow_call": { "inputs": inputs } },
        "jobs": { "steps": job },
    });
    workspace.write(".github/workflows/steps.yml", format!("{workflow:#}"));
    let release = ".github/workflows/release.yml";
    workspace.write(release, fs::read(repository(release)).unwrap());
    Run::of(workspace.program("actionlint").arg("-verbose"))
        .exits(0)
        .says("0 errors in 4 files");

    let scripts = [
        "src/course/pack/setup.sh",
        "src/course/pack/run_autograder",
        ".ci/course",
        ".ci/lms",
        ".ci/package",
        ".ci/run",
        ".ci/server",
    ]
    .map(repository);
    Run::of(workspace.program("shellcheck").args(scripts)).exits(0);
}

#[test]
#[ignore = "needs shellcheck"]
fn the_image_has_sound_commands_and_the_rust_that_the_crate_needs() {
    let dockerfile = fs::read_to_string(repository("Dockerfile")).unwrap();
    let version = env!("CARGO_PKG_RUST_VERSION");
    assert!(dockerfile.contains(&format!("FROM rust:{version}-")));
    let release = yaml(".github/workflows/release.yml");
    assert_eq!(release["env"]["RUST_VERSION"], version);

    let joined = dockerfile.replace("\\\n", "");
    let commands: Vec<&str> = joined
        .lines()
        .filter_map(|line| line.strip_prefix("RUN "))
        .collect();
    assert!(!commands.is_empty());
    let workspace = Workspace::new();
    workspace.write("steps.sh", commands.join("\n"));
    Run::of(
        workspace
            .program("shellcheck")
            .args(["--shell=sh", "steps.sh"]),
    )
    .exits(0);
}
