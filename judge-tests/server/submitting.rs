//! Handing in code, and what comes back.

use serde_json::{Value, json};

use crate::rig::{Daemon, HIDDEN, RIGHT, SUM, Site, WRONG, slowed};
use crate::support::{Run, Workspace, eventually, repository};

/// What is the same from one run to the next.
fn steady(mut report: Value) -> Value {
    report["search"].take();
    for test in report["tests"].as_array_mut().unwrap() {
        test["time_ms"].take();
        test["memory_kib"].take();
    }
    report
}

#[test]
fn a_bare_server_gives_the_reports_of_run() {
    let site = Site::start(Workspace::new(), &[]);
    site.nobody().get("/healthz").is(200);
    let student = site.token_holder("student", "student");
    let known = |name: &str| {
        std::fs::read_to_string(repository("problems/predict-the-winner/solutions").join(name))
    };
    let sources = [
        (known("table.rs").unwrap(), 0),
        (known("greedy.rs").unwrap(), 1),
        ("fn (".to_owned(), 1),
    ];
    for (source, status) in sources {
        site.workspace.write("solution.rs", &source);
        let local = Run::of(&mut site.workspace.command(&[
            "run",
            "486",
            "solution.rs",
            "--format",
            "json",
        ]));
        let local = local.exits(status);
        let windows = format!("\u{feff}{}", source.replace('\n', "\r\n"));
        assert_eq!(
            steady(student.judged("Predict_The_Winner", &windows)),
            steady(local.json())
        );
    }
    let metrics = site
        .nobody()
        .get("/metrics")
        .is(200)
        .shows("rjudge_submissions_total 3");
    metrics
        .shows("rjudge_results_total{verdict=\"compile-error\"} 1")
        .shows("rjudge_jobs{state=\"waiting\"} 0");
}

#[test]
fn every_bundled_problem_has_a_page_and_a_starter_that_compiles() {
    let site = Site::start(Workspace::new(), &[]);
    let student = site.student("student");
    for problem in student.get("/api/v1/problems").json().as_array().unwrap() {
        let id = problem["id"].as_str().unwrap();
        let page = student
            .get(&format!("/problems/{id}"))
            .is(200)
            .hides("Editorial");
        // Some starters of the course do not compile, because mending them is the exercise.
        let file = repository(&format!("problems/{id}/problem.toml"));
        let keys: toml::Table = std::fs::read_to_string(file).unwrap().parse().unwrap();
        if keys.contains_key("crate") {
            continue;
        }
        let entities = [
            ("&#60;", "<"),
            ("&#62;", ">"),
            ("&#34;", "\""),
            ("&#39;", "'"),
            ("&#38;", "&"),
        ];
        let escaped = page.between("spellcheck=\"false\">\n", "</textarea>");
        let starter = entities
            .iter()
            .fold(escaped, |text, (a, b)| text.replace(a, b));
        student
            .trial(id, &starter, None)
            .is(200)
            .shows("Passed 0 of");
    }
    student
        .send(
            "GET",
            "/problems/486",
            &[("accept-language", "zh-CN,zh;q=0.9")],
            b"",
        )
        .shows("预测赢家");
    student.get("/problems/486?lang=zh").shows("预测赢家");
}

#[test]
fn a_broken_rule_is_shown_and_earns_nothing() {
    let strict = format!("{SUM}rules.forbid = ['loops']");
    let week = crate::rig::assignment("strict.toml", "");
    let site = Site::teaching(&[("strict.toml", &strict), ("week.toml", &week)], &[]);
    let student = site.student("student");
    student.get("/problems/strict").shows("Do not use loops");
    let id = student.submit("strict", &RIGHT.replace("{", "{ while false {}"));
    let report = student.report(id);
    assert_eq!(report["verdict"], "rule-violation");
    assert_eq!(report["score"], 0.0);
    student
        .get(&format!("/submissions/{id}"))
        .shows("verdict rule-violation")
        .shows("solution.rs:1</button> <code>while</code> is forbidden");
    site.instructor()
        .get("/teach/gradebook/report.html?assignment=week")
        .is(200)
        .shows("rule violation");
}

#[test]
fn only_an_instructor_sees_a_hidden_test() {
    let site = Site::with_sum();
    let student = site.student("student");
    let teacher = site.instructor();
    let panics = "fn sum(a: i64, b: i64) -> i64 { assert!(a < 9, \"{a}\"); a + b }";
    for (source, verdict) in [(WRONG, "wrong-answer"), (panics, "runtime-error")] {
        let id = student.submit("sum", source);
        assert_eq!(student.report(id)["verdict"], verdict);
        for path in [
            "/api/v1/submissions/{}?redacted=false",
            "/submissions/{}",
            "/submissions/{}?panel&earlier=1",
        ] {
            let path = path.replace("{}", &id.to_string());
            student.get(&path).is(200).hides(HIDDEN);
            teacher.get(&path).is(200).shows(HIDDEN);
        }
        teacher
            .get(&format!("/api/v1/submissions/{id}?redacted=true"))
            .is(200)
            .hides(HIDDEN);
        student
            .trial("sum", source, None)
            .shows("Passed 1 of 1 example")
            .hides(HIDDEN);
    }
    for path in ["/", "/problems/sum", "/submissions", "/api/v1/problems/sum"] {
        student.get(path).is(200).hides(HIDDEN).hides("{ a + b }");
    }
}

#[test]
fn a_broken_checker_is_not_the_students_fault_and_tells_them_nothing() {
    let checker = "fn check(a: i64, _: i64, expected: i64, actual: i64) -> Verdict { assert!(actual != a, \"{a}\"); \
                   if expected == actual { Verdict::accept() } else { Verdict::reject(\"no\") } }";
    let site = Site::teaching(
        &[(
            "checked.toml",
            &format!("{SUM}compare.checker.source = '{checker}'"),
        )],
        &[],
    );
    let student = site.student("student");
    let teacher = site.instructor();
    let id = student.submit("checked", WRONG);
    assert_eq!(student.report(id)["verdict"], "judge-error");
    student
        .get(&format!("/submissions/{id}"))
        .shows("nothing of your solution")
        .hides(HIDDEN);
    teacher.get(&format!("/submissions/{id}")).shows(HIDDEN);
    teacher
        .get("/teach/gradebook/grades.csv")
        .shows("student,ungraded,0,ungraded");
}

#[test]
fn a_solution_cannot_read_the_servers_folders() {
    let site = Site::with_sum();
    let student = site.token_holder("student", "student");
    for file in ["rjudge-data/rjudge.db", "course/sum.toml"].map(|name| site.workspace.path(name)) {
        assert!(file.exists());
        let report = student.judged(
            "sum",
            &format!("{RIGHT} const _: &[u8] = include_bytes!({file:?});"),
        );
        assert_eq!(report["verdict"], "compile-error", "{report}");
        let source = format!(
            "fn sum(a: i64, b: i64) -> i64 {{ assert!(std::fs::File::open({file:?}).is_err()); a + b }}"
        );
        assert_eq!(student.judged("sum", &source)["verdict"], "accepted");
    }
}

#[test]
fn a_server_refuses_to_start_unsafely_or_in_anothers_place() {
    let site = Site::with_sum();
    let refuses = |args: &[&str], why: &str| {
        let mut server = Daemon::start(
            &site.workspace,
            site.workspace.command(&["serve"]).args(args),
        );
        assert_eq!(server.status(), Some(2));
        assert!(server.log().contains(why), "{}", server.log());
    };
    refuses(&["--data", "new", "--sandbox", "none"], "needs a sandbox");
    assert!(!site.workspace.path("new").exists());
    refuses(&["--listen", "127.0.0.1:0"], "a server is using");
    refuses(
        &[
            "--data",
            "new",
            "--listen",
            site.url.trim_start_matches("http://"),
        ],
        "choose another --listen",
    );
    refuses(&["--data", "new", "--problems", "typo"], "no folder typo");
    refuses(
        &[
            "--data",
            "new",
            "--problems",
            "/usr/lib",
            "--listen",
            "127.0.0.1:0",
        ],
        "solutions could read /usr/lib",
    );
}

#[test]
fn an_input_of_ones_own_is_checked_and_run() {
    let bounded = format!("{SUM}constraints = {{ a = \"0..=999999999\", b = \"0..=9\" }}\n");
    let site = Site::teaching(
        &[
            ("bounded.toml", &bounded),
            ("mute.toml", &format!("{bounded}counterexamples = false")),
        ],
        &[],
    );
    let student = site.student("student");
    student
        .trial("bounded", WRONG, Some("a = 5550, b = 7\r\n"))
        .shows("wrong answer")
        .shows("5557");
    student
        .trial("mute", WRONG, Some("a = 5550, b = 7"))
        .shows("not judged")
        .shows("5550")
        .hides("5557");
    student
        .trial("bounded", WRONG, Some("a = 1, b = 10"))
        .is(400)
        .shows("breaks a constraint");
    student
        .trial("bounded", WRONG, Some("a = ["))
        .is(400)
        .shows("write it like");
    student
        .trial("bounded", WRONG, Some(&"1".repeat(300_000)))
        .is(413);
    student
        .trial(
            "bounded",
            "\nfn sum(a: i64, b: i64) -> i64 { c }",
            Some("a = 1, b = 1"),
        )
        .shows("data-line=\"2\"");
    student.get("/submissions").shows("There are none");
}

#[test]
fn progress_shows_while_the_tests_run() {
    let many = format!(
        "{SUM}constraints = {{ a = \"0..=999999999\", b = \"0..=9\" }}\ngenerate = [{{ count = 18 }}]"
    );
    let site = Site::teaching(&[("many.toml", &many)], &["--jobs", "1"]);
    let student = site.student("student");
    let id = student.submit("many", &slowed(RIGHT, 200));
    eventually("some tests are done", || {
        student.state(id)["progress"]["done"].as_u64() > Some(0)
    });
    student
        .get(&format!("/submissions/{id}?panel"))
        .shows("Testing: ")
        .shows(" of 20");
    assert_eq!(student.report(id)["passed"], 20);
}

#[test]
fn a_bad_request_is_refused_with_its_cause() {
    let site = Site::teaching(&[], &["--submissions-per-minute", "2"]);
    let student = site.student("student");
    let with = |key: &str, value: Value| {
        json!({ "problem": "sum", "source": RIGHT, key: value }).to_string()
    };
    let refusals = [
        ("".to_owned(), 400, "send JSON like"),
        (
            json!({ "problem": "sum" }).to_string(),
            400,
            "missing field `source`",
        ),
        (with("modules", json!(["x"])), 400, "column"),
        (
            format!("{{\"problem\": {}", "[".repeat(100_000)),
            400,
            "cannot read the body",
        ),
        (with("problem", json!("sun")), 404, "did you mean `sum`"),
        (
            with("source", json!("x".repeat(1 << 20 | 1))),
            413,
            "limit of 1 MiB",
        ),
        (
            with("source", json!("x".repeat(5 << 20))),
            413,
            "limit of 4 MiB",
        ),
        (with("file_name", json!("a\u{1b}[2J")), 400, "one line"),
        (
            with("modules", json!({ "../../../../a.rs": "" })),
            400,
            "cannot be a module's path",
        ),
    ];
    for (body, status, words) in refusals {
        let error = student
            .send("POST", "/api/v1/submissions", &[], body.as_bytes())
            .is(status)
            .json()["error"]
            .take();
        assert!(error.as_str().unwrap().contains(words), "{error}");
    }
    student.get("/api/v1/submissions/x").is(404).json();
    student.get("/api/v1/nothing").is(404).json();
    student
        .get("/nothing")
        .is(404)
        .shows("nothing at this address");
    student.log_in(&"x".repeat(20_000), "").is(413);

    let mut replies = (0..10).map(|_| student.offer("sum", RIGHT));
    assert_eq!(
        [replies.next(), replies.next()].map(|reply| reply.unwrap().status),
        [202, 202]
    );
    assert_ne!(
        replies
            .find(|reply| reply.status == 429)
            .unwrap()
            .header("retry-after"),
        ""
    );
    site.token_holder("other", "student").submit("sum", RIGHT);
}

#[test]
fn the_description_covers_the_api() {
    let site = Site::with_sum();
    let description = site.nobody().get("/api/v1/openapi.json").json();
    let router = std::fs::read_to_string(repository("src/server/web/routes.rs")).unwrap();
    for path in router
        .split('"')
        .filter(|path| path.starts_with("/api/") && !path.ends_with(".json"))
    {
        let operations = description["paths"][path].as_object().expect(path);
        // Generators name a client's classes after the tags, which by default are Rust paths.
        for operation in operations.values() {
            let tags = operation["tags"].to_string();
            assert!(!tags.contains([':', '_']), "{path}: {tags}");
        }
    }
    for name in description
        .to_string()
        .split("#/components/schemas/")
        .skip(1)
    {
        assert!(
            description["components"]["schemas"][name.split('"').next().unwrap()].is_object(),
            "{name}"
        );
    }
    let student = site.token_holder("student", "student");
    let state = student.wait_until(student.submit("sum", RIGHT), "done");
    let keys = |object: &Value| {
        object
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(
        keys(&state),
        keys(&description["components"]["schemas"]["SubmissionState"]["properties"])
    );
}
