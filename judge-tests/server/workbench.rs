//! Drafts, uploads, pictures and public tests, as the workbench's script asks for them.

use serde_json::{Value, json};

use crate::rig::{Client, HIDDEN, RIGHT, SUM, Site, assignment, zip};

fn save(client: &Client, source: &str, query: &str) -> Value {
    let path = format!("/problems/sum/draft?{query}");
    client.post(&path, &[("source", source)]).is(200).json()
}

/// The text of each version, with the newest first.
fn versions(client: &Client) -> Vec<String> {
    let text_of = |version: &Value| {
        let draft = client.get(&format!("/problems/sum/draft?version={}", version["id"]));
        draft.json()["files"][0]["text"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let list = client.get("/problems/sum/versions").json();
    list.as_array().unwrap().iter().map(text_of).collect()
}

#[test]
fn no_save_destroys_the_work_of_another_tab() {
    let site = Site::teaching(&[("other.toml", SUM)], &[]);
    let student = site.student("student");
    let current = || student.get("/problems/sum/draft").json()["files"][0]["text"].take();
    // One tab's typing makes one version, even if replies are lost and saves come late.
    save(&student, "a", "writer=a&sequence=1");
    let seen = save(&student, "a typed more", "writer=a&sequence=3")["id"].take();
    save(&student, "a typed", "writer=a&sequence=2");
    assert_eq!(versions(&student), ["a typed more"]);

    save(
        &student,
        "b went on",
        &format!("writer=b&sequence=1&base={seen}"),
    );
    let stale = save(
        &student,
        "a typed more ",
        &format!("writer=a&sequence=4&base={seen}"),
    );
    assert_eq!(
        (&stale["is_aside"], current()),
        (&json!(true), json!("b went on"))
    );
    save(&student, "b", "writer=b&sequence=2");
    save(&student, "c", "writer=b&sequence=3&is_replacement=true");
    assert_eq!(
        versions(&student),
        ["c", "b", "a typed more ", "b went on", "a typed more"]
    );
    site.student("other")
        .get(&format!("/problems/sum/draft?version={seen}"))
        .is(404);

    // The oldest versions go, but never the draft.
    for tab in 0..51 {
        save(&student, "stale", &format!("writer={tab}&sequence=1"));
    }
    assert_eq!((versions(&student).len(), current()), (51, json!("c")));

    let elsewhere = student.submit("other", RIGHT);
    student
        .get(&format!("/problems/sum?from={elsewhere}"))
        .is(404)
        .shows("for another problem");
}

#[test]
fn only_declared_pictures_and_public_tests_are_served() {
    let problem = "format = 1\ntitle = 'Pair'\nstatement = '![](./art/a%20b.svg) ![](hidden.svg)'\n\
         editorial = '![](answer.svg)'\npictures = ['art/a b.svg', 'answer.svg']\n\
         crate = {}\nreference.source = 'pub fn one() -> u64 { 1 }'\n\
         examples = [{ rust.file = 'tests.rs', only = 'open' }]\n\
         tests = [{ rust.file = 'tests.rs', only = 'secret', fixtures = ['hidden.svg'] }]";
    let tests = "#[test]\nfn secret() {\n    assert!(pair::one() < 91827364);\n}\n\n\
                 #[test]\nfn open() { assert_eq!(pair::one(), 1); }\n";
    let leaky = problem.replace("'answer.svg']", "'hidden.svg']");
    let files = [
        ("pair/problem.toml", problem),
        ("pair/tests.rs", tests),
        ("pair/art/a b.svg", "<svg>open</svg>"),
        ("pair/answer.svg", "<svg>answer</svg>"),
        ("pair/hidden.svg", HIDDEN),
    ];
    let site = Site::teaching(&files, &[]);
    let student = site.student("student");
    let teacher = site.instructor();
    student
        .get("/problems/pair")
        .shows("src=\"/problems/pair/pictures/0\"")
        .hides(HIDDEN);
    let picture = student
        .get("/problems/pair/pictures/0")
        .is(200)
        .shows("open");
    assert!(
        picture
            .header("content-security-policy")
            .starts_with("sandbox")
    );
    student.get("/problems/pair/pictures/1").is(404);
    teacher.get("/problems/pair/pictures/1").is(200);
    teacher.get("/problems/pair/pictures/2").is(404);
    let shown = student
        .get("/problems/pair/tests")
        .hides(HIDDEN)
        .hides("secret")
        .json();
    assert_eq!(shown[0]["lines"], json!([1, 2]));

    let upload = [
        ("leaky/problem.toml", &*leaky),
        ("leaky/tests.rs", tests),
        ("leaky/art/a b.svg", ""),
        ("leaky/hidden.svg", ""),
    ];
    teacher
        .refusal("leaky.zip", zip(&upload))
        .shows("belongs to the tests");
    site.edit(
        "later.toml",
        Some(&assignment("pair", "opens = 2999-01-01T00:00:00Z")),
    );
    student.get("/problems/pair/pictures/0").is(404);
}

#[test]
fn uploads_inputs_and_short_answers_are_plain_to_a_student() {
    let program = "format = 1\ntitle = 'Count'\nstatement = 'S'\ninputs = 'row: Vec<u8>'\n\
         layout = \"row.len()\\nrow\"\nconstraints.row = { len = '1..=3', each = '0..=9' }\n\
         reference.source = 'fn main() { println!(\"0\") }'\nconstant-answer = true\n\
         examples = [{ input = \"2\\n3 5\\n\" }]\ngenerate = [{ count = 1 }]";
    let site = Site::teaching(&[("count.toml", program)], &[]);
    let student = site.student("student");
    let wrong = "fn main() { println!(\"-1\") }";
    let advice = student
        .trial("count", wrong, Some("two"))
        .is(400)
        .between("like this:\n", "<");
    let run = student.trial("count", wrong, Some(&advice)).is(200);
    run.shows("<dt>Expected").shows("<dt>Yours").hides("Diff");

    let upload = |name: &str, bytes: &[u8]| student.upload("/problems/sum/upload", name, bytes);
    assert_eq!(
        upload("a.rs", b"\xef\xbb\xbfa\r\n").json(),
        json!({ "text": "a\n" })
    );
    upload("a.pdf", b"%PDF\xff\0").is(400).shows("not text");
    upload("a.zip", b"PK\x03\x04")
        .is(400)
        .shows("not a whole zip");
    upload("a.zip", &zip(&[("notes.txt", "")]))
        .is(400)
        .shows("no Rust file");
    let week = zip(&[
        ("week/sum/src/lib.rs", RIGHT),
        ("week/other/src/lib.rs", ""),
    ]);
    assert_eq!(upload("week.zip", &week).json()["files"][0]["text"], RIGHT);
    let project = zip(&[
        ("p/src/lib.rs", "mod m; pub use m::sum;"),
        ("p/src/m.rs", RIGHT),
        ("p/README.md", ""),
    ]);
    let files = upload("p.zip", &project).json()["files"].take();
    assert_eq!(
        (&files[1]["name"], &files[2]),
        (&json!("m.rs"), &Value::Null)
    );

    let format = |source: &str| {
        let started = student.post("/problems/sum", &[("action", "format"), ("source", source)]);
        let outcome = || student.get(started.header("location")).json();
        crate::support::eventually("it is formatted", || outcome()["is_done"] == true);
        outcome()
    };
    assert_eq!(format("fn  a( ){}")["files"][0]["text"], "fn a() {}\n");
    let broken = format("fn  a( {");
    assert_eq!(broken["files"][0]["text"], "fn  a( {");
    assert!(
        broken["complaint"]
            .as_str()
            .unwrap()
            .contains("solution.rs")
    );
}
