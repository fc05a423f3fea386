//! `rjudge list`, `show`, `start` and `submit` on a server's problems and assignments.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::json;

use crate::rig::{HIDDEN, RIGHT, SUM, Site, WRONG};
use crate::support::{Run, Workspace};

const SECRET: &str = "only the instructor knows";

/// A student's own machine.
struct Laptop(Workspace);

impl Laptop {
    fn logged_in(site: &Site, name: &str) -> Self {
        let token = site.token_holder(name, "student").token.unwrap();
        let laptop = Self(Workspace::new());
        laptop
            .run("", &["login", &site.url, "--token", &token])
            .exits(0);
        laptop
    }

    fn run(&self, folder: &str, args: &[&str]) -> Run {
        Run::of(self.0.command(args).current_dir(self.0.path(folder)))
    }

    fn believe_in(&self, server: &str) {
        let login = format!("server = '{server}'\ntoken = 'any'");
        self.0.write("../config/rjudge/login.toml", login);
    }

    #[track_caller]
    fn assert_holds_nothing_hidden(&self) {
        let files = glob::glob(&format!("{}**/*", self.0.path("").display())).unwrap();
        let texts: Vec<_> = files
            .flatten()
            .filter_map(|it| std::fs::read_to_string(it).ok())
            .collect();
        assert!(texts.iter().any(|text| text.contains("examples-only")));
        for text in texts {
            assert!(!text.contains(HIDDEN) && !text.contains(SECRET), "{text}");
        }
    }
}

fn listing(title: &str, schedule: &str, problems: &[&str]) -> String {
    let entry = |id: &&str| format!("[[problems]]\nproblem = '{id}'\npoints = 5\n");
    let entries: String = problems.iter().map(entry).collect();
    format!("format = 1\ntitle = '{title}'\n{schedule}\n{entries}")
}

fn course() -> Site {
    let plain = SUM
        .replace(
            "aliases = [\"add\"]",
            &format!("hints = ['Add them.']\neditorial = '{SECRET}'"),
        )
        .replace("a + b }", &format!("a + b /* {SECRET} */ }}"));
    let checked = format!(
        "{plain}compare.checker.source = '''// {SECRET}\n\
         fn check(_: &i64, _: &i64, expected: &i64, actual: &i64) -> bool {{ expected == actual }}'''"
    );
    let week = listing(
        "Week 1",
        "due = 2999-01-01T00:00:00Z",
        &["first", "second", "checked"],
    );
    Site::teaching(
        &[
            ("sum.toml", &format!("practice = true\n{SUM}")),
            ("stone-game.toml", &format!("practice = true\n{plain}")),
            ("first.toml", &plain),
            ("second.toml", &plain),
            ("checked.toml", &checked),
            ("timed.toml", &plain),
            ("unopened.toml", &plain),
            ("week1.toml", &week),
            (
                "exam.toml",
                &listing("Exam", "duration = '90m'", &["timed"]),
            ),
            (
                "later.toml",
                &listing("Later", "opens = 2999-01-01T00:00:00Z", &["unopened"]),
            ),
        ],
        &[],
    )
}

fn a_problem_is_listed_shown_started_and_submitted(laptop: &Laptop) {
    laptop
        .run("", &["list"])
        .exits(0)
        .says("predict-the-winner")
        .says("second")
        .says("not started, 90 minutes")
        .never_says("timed")
        .never_says("unopened");
    let listed = laptop
        .run("", &["list", "--remote", "--format=json"])
        .exits(0)
        .json();
    let ids: Vec<_> = listed
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["id"].as_str().unwrap())
        .collect();
    assert!(
        ids.contains(&"stone-game") && ids.contains(&"week1") && !ids.contains(&"divisor-game")
    );

    laptop.run("", &["show", "add"]).exits(0).says("# Sum");
    laptop
        .run("", &["show", "week 1"])
        .exits(0)
        .says("`second`: Sum, 0/5 points");
    laptop
        .run("", &["show", "first", "--hint"])
        .exits(0)
        .says("Add them.");
    laptop
        .run("", &["show", "first", "--editorial"])
        .exits(2)
        .never_says(SECRET);
    laptop
        .run("", &["show", "stone-game"])
        .exits(0)
        .says("# Stone Game");
    laptop
        .run("", &["show", "stone-game", "--remote"])
        .exits(0)
        .says("# Sum");
    laptop
        .run("", &["show", "secnd"])
        .exits(2)
        .says("did you mean `second`");
    for closed in ["timed", "unopened", "later"] {
        laptop.run("", &["start", closed]).exits(2);
    }

    laptop
        .run("", &["start", "stone-game", "--remote"])
        .exits(0)
        .says("rjudge submit");
    laptop.0.write("stone-game/src/lib.rs", WRONG);
    laptop
        .run("", &["start", "stone-game", "--remote"])
        .exits(2)
        .says("exists already");
    laptop.run("stone-game", &["run"]).exits(0);
    laptop
        .run("stone-game/src", &["submit"])
        .exits(1)
        .says("Wrong answer on stone-game");
}

fn an_assignment_is_started_and_submitted(laptop: &Laptop) {
    laptop
        .run("", &["start", "week1"])
        .exits(0)
        .says("Wrote week-1");
    laptop
        .run("week-1", &["submit"])
        .exits(2)
        .says("no exercise has been edited");
    laptop.0.write("week-1/first/src/lib.rs", RIGHT);
    laptop
        .run("week-1", &["run"])
        .exits(0)
        .says("rjudge submit");
    // The current exercise is now the second, which is untouched.
    laptop
        .run("week-1", &["submit"])
        .exits(0)
        .says("Accepted on first");
    laptop.0.write("week-1/checked/src/lib.rs", RIGHT);
    laptop
        .run("week-1/checked", &["run"])
        .exits(2)
        .says("only on the server");
    laptop
        .run("week-1/checked", &["submit"])
        .exits(0)
        .says("Accepted on checked");

    std::fs::remove_dir_all(laptop.0.path("week-1/second")).unwrap();
    laptop
        .run("week-1/first", &["start"])
        .exits(0)
        .says("Added 1 missing exercise");
    laptop
        .run("", &["start", "week1"])
        .exits(0)
        .says("every exercise already");
    assert_eq!(laptop.0.read("week-1/first/src/lib.rs"), RIGHT);
}

fn an_exam_starts_only_when_the_student_says_so(laptop: &Laptop) {
    laptop
        .run("", &["start", "exam"])
        .exits(2)
        .says("90 minutes")
        .says("--start-clock");
    laptop
        .run("", &["start", "exam", "--start-clock", "--out", "week-1"])
        .exits(2);
    laptop
        .run("", &["show", "exam"])
        .exits(0)
        .says("not started");
    assert!(!laptop.0.path("exam").exists());
    laptop
        .run("", &["start", "exam", "--start-clock"])
        .exits(0)
        .says("Your clock has started")
        .says("ends");
    laptop
        .run("", &["start", "exam"])
        .exits(0)
        .never_says("Your clock has started");
    laptop.run("exam/timed", &["show"]).exits(0).says("# Sum");
}

fn the_commands_work_without_the_server(laptop: &Laptop) {
    laptop
        .run("", &["list"])
        .exits(0)
        .says("divisor-game")
        .says("cannot reach");
    laptop
        .run("", &["show", "877"])
        .exits(0)
        .never_says("cannot reach");
    laptop
        .run("", &["show", "add"])
        .exits(3)
        .says("cannot reach");
    laptop
        .run("week-1/checked", &["show", "--hint"])
        .exits(0)
        .says("Add them.");
    laptop
        .run("week-1", &["list"])
        .exits(0)
        .says("1 of 2 solved")
        .says("judged only on the server: checked");

    // This server takes connections and never answers.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    laptop.believe_in(&format!("http://{}", silent.local_addr().unwrap()));
    laptop
        .run("", &["list"])
        .exits(0)
        .says("divisor-game")
        .says("left out");
    laptop
        .run("stone-game", &["submit"])
        .exits(2)
        .says("this folder is from");

    std::fs::remove_dir_all(laptop.0.path("../config")).unwrap();
    laptop
        .run("", &["list", "--remote"])
        .exits(2)
        .says("rjudge login");
    laptop
        .run("", &["show", "add"])
        .exits(2)
        .says("there is no problem `add`");
    laptop.run("stone-game", &["show"]).exits(0).says("# Sum");
}

#[test]
fn a_student_works_from_a_terminal() {
    let mut site = course();
    let laptop = Laptop::logged_in(&site, "student");
    a_problem_is_listed_shown_started_and_submitted(&laptop);
    an_assignment_is_started_and_submitted(&laptop);
    an_exam_starts_only_when_the_student_says_so(&laptop);
    laptop.assert_holds_nothing_hidden();
    site.server.kill();
    the_commands_work_without_the_server(&laptop);
}

#[test]
fn a_server_cannot_write_outside_the_started_folder() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let laptop = Laptop(Workspace::new());
    laptop.believe_in(&format!("http://{}", listener.local_addr().unwrap()));
    std::thread::spawn(move || {
        let statement = json!({ "id": "p", "title": "P", "markdown": "", "hints": [] });
        let handout =
            json!({ "statement": statement, "main_file": "", "project": { "../outside": "" } });
        for mut socket in listener.incoming().flatten() {
            let lines = BufReader::new(&socket).lines().map_while(Result::ok);
            let request: String = lines.take_while(|line| !line.is_empty()).collect();
            let answers = [("/handout", &handout), ("/statement", &statement)];
            let answer = answers.iter().find(|(path, _)| request.contains(path));
            let body = answer.map_or("[]".to_owned(), |(_, body)| body.to_string());
            write!(socket, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{body}").unwrap();
        }
    });
    laptop
        .run("", &["start", "p"])
        .exits(3)
        .says("not safe to write");
    assert_eq!(laptop.0.path("").read_dir().unwrap().count(), 0);
}
