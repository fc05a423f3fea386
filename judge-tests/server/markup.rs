//! Whatever a user writes stays text.

use serde_json::json;

use crate::rig::{PASSWORD, Reply, SUM, Site, assignment};

/// Leaves an attribute and a text area, then opens a tag. `field` says where it was put.
fn markup(field: &str) -> String {
    format!("\"data-x='</textarea><script>{field}()")
}

fn encoded(field: &str) -> String {
    percent_encoding::utf8_percent_encode(&markup(field), percent_encoding::NON_ALPHANUMERIC)
        .to_string()
}

/// The page must show each of `fields`, so that a field which went missing does not pass for a safe one.
#[track_caller]
fn assert_inert(page: Reply, fields: &[&str]) {
    assert!(
        page.header("content-type").starts_with("text/html"),
        "{}",
        page.text
    );
    // Outside a tag, a sanitiser may leave quotes as they are.
    let mut tags = page
        .text
        .split('<')
        .map(|rest| rest.split('>').next().unwrap());
    assert!(tags.all(|tag| !tag.contains("\"data-x")), "{}", page.text);
    let text = page.text.replace("&gt;", "&#62;");
    for field in fields {
        assert!(
            text.contains(&format!("script&#62;{field}()")),
            "{field} in {text}"
        );
    }
    page.hides("</textarea><script>");
}

#[test]
fn in_accounts_and_searches() {
    let site = Site::with_sum();
    let teacher = site.instructor();
    let student = site.nobody();
    let link = teacher.invite("student", 2);
    let join = |password| {
        student.post(
            &link,
            &[
                ("name", &markup("name")),
                ("full_name", &markup("full")),
                ("password", password),
            ],
        )
    };
    assert_inert(join("short").is(400), &["name", "full"]);
    join(PASSWORD).is(303);
    assert_inert(join(PASSWORD).is(400), &["name"]);
    student
        .post("/account/tokens", &[("label", &markup("label"))])
        .is(200);
    assert_inert(student.get("/account"), &["name", "full", "label"]);
    assert_inert(
        student.send("GET", "/account", &[("host", &markup("host"))], b""),
        &["host"],
    );
    assert_inert(
        site.nobody()
            .log_in(&markup("login"), &markup("password"))
            .is(401),
        &["login"],
    );
    assert_inert(
        site.nobody()
            .get(&format!("/login?next={}", encoded("next"))),
        &["next"],
    );

    let quoted = |field: &str| format!("\"{}\"", markup(field).replace('"', "\"\""));
    let roster = format!("id,name\n{},{}\n", quoted("id"), quoted("listed"));
    teacher.enrol(roster);
    assert_inert(
        teacher
            .upload("/teach/rosters", &markup("file"), "a,b\n1,2")
            .is(400),
        &["file"],
    );
    for path in ["/teach/people", "/teach/gradebook"] {
        assert_inert(teacher.get(path), &["name", "full", "id", "listed"]);
        assert_inert(
            teacher.get(&format!("{path}?page=1&find={}", encoded("find"))),
            &["find"],
        );
    }
    assert_inert(teacher.get("/teach/gradebook/report.html"), &["name", "id"]);
    let reset = teacher.post("/teach/people/2/reset", &[]);
    assert_inert(
        site.nobody()
            .get(&reset.between("id=\"secret\" tabindex=\"0\">", "<")),
        &["name"],
    );
    assert_inert(reset, &["name"]);
    let search = format!(
        "/submissions?name={}&problem={}",
        encoded("who"),
        encoded("what")
    );
    assert_inert(teacher.get(&search), &["who", "what"]);
    for path in ["/problems/", "/submissions/"] {
        assert_inert(
            teacher.get(&format!("{path}{}", encoded("path"))),
            &["path"],
        );
    }
    assert_inert(
        teacher
            .get(&format!("/problems/sum?lang={}", encoded("lang")))
            .is(200),
        &[],
    );
    assert_inert(
        teacher.post(
            "/problems/sum",
            &[("action", &markup("action")), ("source", "")],
        ),
        &["action"],
    );
}

#[test]
fn in_solutions_and_what_they_print() {
    let echo = "format = 1\ntitle = 'Echo'\nstatement = 'S'\nexamples = [{ input = \"a\\nb\\n\" }]\n\
                tests = [{ input = 'c' }]\n\
                reference.source = 'fn main() { std::io::copy(&mut std::io::stdin(), &mut std::io::stdout()).unwrap(); }'";
    let site = Site::teaching(&[("echo.toml", echo)], &[]);
    let student = site.student(&markup("name"));
    let teacher = site.instructor();
    let [out, err, panic, error] =
        ["out", "err", "panic", "error"].map(|field| format!("r#\"{}\"#", markup(field)));
    let cases = [
        (
            format!("fn main() {{ println!({out}); eprintln!({err}); }}"),
            "out",
        ),
        (format!("fn main() {{ eprintln!({err}); }}"), "err"),
        (format!("fn main() {{ panic!({panic}) }}"), "panic"),
        (format!("compile_error!({error}); fn main() {{}}"), "error"),
    ];
    for (source, field) in cases {
        let modules = json!({ "extra.rs": markup("module") });
        let body = json!({ "problem": "echo", "source": source, "file_name": markup("file"), "modules": modules });
        let id = student.post_json("/api/v1/submissions", body).receipt();
        student.report(id);
        for reader in [&student, &teacher] {
            assert_inert(
                reader.get(&format!("/submissions/{id}")),
                &[field, "file", "module", "name"],
            );
            assert_inert(reader.get(&format!("/submissions/{id}?panel")), &[field]);
            assert_inert(reader.get(&format!("/problems/echo?from={id}")), &[field]);
        }
        assert_inert(student.trial("echo", &source, None), &[field]);
    }
    assert_inert(
        student.trial("echo", "fn main() {}", Some(&markup("input"))),
        &["input"],
    );
    assert_inert(teacher.get("/submissions"), &["name"]);
    assert_inert(
        teacher.get("/teach/gradebook/report.html"),
        &["name", "panic"],
    );
}

#[test]
fn in_problems_and_assignments() {
    let site = Site::with_sum();
    let student = site.student("student");
    let teacher = site.instructor();
    let text = |field: &str| toml::Value::from(markup(field));
    let problem = format!(
        "format = 1\ntitle = {}\nstatement = {}\nhints = [{}]\neditorial = {}\n\
         examples = [{{ input = {}, output = {}, note = {} }}]\n\
         groups = [{{ name = {group}, points = 5 }}]\ntests = [{{ input = {}, output = 'x', group = {group} }}]",
        text("title"),
        text("statement"),
        text("hint"),
        text("editorial"),
        text("input"),
        text("output"),
        text("note"),
        text("hidden"),
        group = text("group"),
    );
    teacher.publish("odd.toml", problem);
    let week = assignment("odd", "").replace("\"Week 1\"", &text("week").to_string());
    teacher.publish("week.toml", week);
    let id = student.submit("odd", "fn main() {}");
    student.report(id);
    assert_inert(teacher.get("/problems/odd"), &["title", "input", "output"]);
    assert_inert(
        teacher.get(&format!("/submissions/{id}")),
        &["input", "output", "group", "hidden"],
    );
    assert_inert(student.get("/"), &["title", "week"]);
    assert_inert(teacher.get("/teach/catalogue"), &["week"]);
    assert_inert(
        teacher.get("/teach/gradebook?assignment=week"),
        &["title", "week"],
    );
    assert_inert(
        teacher.get("/teach/gradebook/report.html?assignment=week"),
        &["title", "week"],
    );
    assert_inert(
        teacher.refusal("bad.toml", format!("{SUM}{}", markup("line"))),
        &["line"],
    );
    assert_inert(teacher.refusal("<script>name().toml", SUM), &["name"]);
}
