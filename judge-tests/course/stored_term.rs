//! The files in `judge-tests/formats/term-*` still open. The READMEs there say how each was made.

use std::fs::{self, File};

use serde_json::Value;

use crate::support::{Run, Workspace, repository};

fn sample(name: &str) -> String {
    let path = repository("judge-tests/formats/term-2").join(name);
    path.to_str().unwrap().to_owned()
}

/// Checks that `new` has each field of `old`, with a value of the same type.
fn assert_has_fields(old: &Value, new: &Value, path: &str) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, value) in old {
                assert!(new.contains_key(key), "{path}.{key} is gone");
                assert_has_fields(value, &new[key], &format!("{path}.{key}"));
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            for (old, new) in old.iter().zip(new) {
                assert_has_fields(old, new, path);
            }
        }
        (Value::Null, _) => {}
        _ => assert!(
            std::mem::discriminant(old) == std::mem::discriminant(new),
            "{path} was {old}, and is {new}"
        ),
    }
}

fn verdicts(report: &Value) -> Vec<&Value> {
    let tests = report["tests"].as_array().unwrap();
    tests.iter().map(|test| &test["verdict"]).collect()
}

#[test]
fn stored_problems_give_their_stored_reports() {
    for (report, problem, solution) in [
        ("roads", "roads", "student-1/roads.rs"),
        ("rule-violation", "roads", "student-2/roads.rs"),
        ("sheet", "sheet", "student-1/sheet.rs"),
        ("pile", "pile", "student-1/pile"),
        ("echo", "echo", "student-1/echo.rs"),
        ("double", "double.toml", "student-1/double.rs"),
        ("hello", "hello.toml", "student-1/echo.rs"),
    ] {
        let stored = fs::read_to_string(sample(&format!("reports/{report}.json"))).unwrap();
        serde_json::from_str::<rjudge::Report>(&stored).unwrap();
        let old: Value = serde_json::from_str(&stored).unwrap();
        // A search ends when it finds an input, so the long time matters only on a busy machine.
        let search = if old["counterexample"].is_null() {
            "--no-search"
        } else {
            "--search=60s"
        };
        let problem = sample(&format!("course/{problem}"));
        let solution = sample(&format!("class/{solution}"));
        let new = Workspace::new()
            .run(&["run", &problem, &solution, search, "--format=json"])
            .json();
        assert_has_fields(&old, &new, report);
        assert_eq!(verdicts(&new), verdicts(&old), "{report}");
        for key in ["verdict", "score", "max_score", "examples_only"] {
            assert_eq!(new[key], old[key], "{report}.{key}");
        }
    }
}

#[test]
fn a_regrade_keeps_the_stored_grades_and_adjustments() {
    let course = Workspace::new();
    let results = fs::read(sample("results.json")).unwrap();
    course.write("out/results.json", results);
    let inputs = ["course/week.toml", "class", "roster.csv"];
    let [week, class, roster] = inputs.map(sample);
    let grade = ["grade", &week, &class, "--roster", &roster, "--out=out"];
    let adjustments = format!("--adjustments={}", sample("adjustments.csv"));
    for more in [&["--search=0"][..], &["--search=0", &adjustments]] {
        course.run(&[&grade[..], more].concat()).exits(0);
        assert_eq!(
            course.grades(),
            ["student-1,2.75,6.67,5,14.42", "student-2,0,0,7,7"]
        );
        assert_eq!(course.rows("changes.csv"), [] as [&str; 0]);
    }
}

#[test]
fn a_stored_exam_closes_later_for_a_student_with_extra_time() {
    let [exam, work] = ["course/exam.toml", "class/student-1"].map(sample);
    for (student, score) in [("student-1", "Exam: 3/4"), ("student-2", "Exam: 0/4")] {
        let time = "--submitted-at=2999-01-20 12:20";
        Workspace::new()
            .run(&["check", &exam, &work, time, "--student", student])
            .says(score);
    }
}

#[test]
fn a_stored_handout_and_the_folders_started_from_it_open() {
    let workspace = Workspace::new();
    for (archive, folder) in [("handout.zip", "handout"), ("started.zip", "")] {
        let mut zip = zip::ZipArchive::new(File::open(sample(archive)).unwrap()).unwrap();
        zip.extract(workspace.path(folder)).unwrap();
    }
    let run_in = |folder: &str, args: &[&str]| {
        Run::of(workspace.command(args).current_dir(workspace.path(folder)))
    };
    let list = run_in("week", &["list", "--format=json"]).exits(0).json();
    let states = [0, 1, 2].map(|at| list[at]["state"].clone());
    assert_eq!(states, ["unsolved", "solved", "unsolved"]);
    let report = run_in("single", &["run", "--format=json"]).exits(0).json();
    assert_eq!(report["examples_only"], true);

    let work = sample("class/student-1/pile");
    let report = run_in(
        "",
        &["run", "handout/problems/pile", &work, "--format=json"],
    )
    .exits(0)
    .json();
    assert_eq!(report["passed"], 3);
}

#[test]
fn stored_crate_problems_and_rubric_marks_give_the_same_results() {
    let [leap, port, week, class, wrong, adjustments, report, results] = [
        "course/leap.toml",
        "course/port.toml",
        "course/week.toml",
        "class",
        "class/student-2/leap.rs",
        "adjustments.csv",
        "reports/leap.json",
        "results.json",
    ]
    .map(|name| sample(&format!("../term-3/{name}")));
    let course = Workspace::new();
    course.run(&["verify", &leap, &port]).exits(0);

    let stored = fs::read_to_string(report).unwrap();
    serde_json::from_str::<rjudge::Report>(&stored).unwrap();
    let old: Value = serde_json::from_str(&stored).unwrap();
    let new = course
        .run(&["run", &leap, &wrong, "--search=60s", "--format=json"])
        .json();
    assert_has_fields(&old, &new, "leap");
    assert_eq!(
        (verdicts(&new), &new["score"]),
        (verdicts(&old), &old["score"])
    );

    course.write("out/results.json", fs::read(results).unwrap());
    let grade = ["grade", &week, &class, "--out=out", "--search=0"];
    for more in [&[][..], &["--adjustments", &adjustments]] {
        course.run(&[&grade[..], more].concat()).exits(0);
        assert_eq!(
            course.grades(),
            ["student-1,12.5,12.5", "student-2,unmarked,unmarked"]
        );
    }
}
