//! The pages in headless Chromium. Pictures of each are left in `target/tmp/screenshots`.

pub mod driver;
mod exam;
mod inspection;
mod keeping_work;
mod lms;
mod workbench;

use crate::rig::{PASSWORD, RIGHT, Site, assignment};
use crate::support::{Workspace, repository};
use driver::{Browser, CONTROL, ENTER, ESCAPE, TAB};

fn known(name: &str) -> String {
    std::fs::read_to_string(repository("problems/predict-the-winner/solutions").join(name)).unwrap()
}

/// By keyboard alone.
fn sign_up(browser: &Browser, name: &str) {
    browser.type_into("[name=name]", &format!("{name}{TAB}{TAB}{PASSWORD}{ENTER}"));
    browser.sees("h1", "Problems");
}

/// Returns an invitation for students.
fn set_up_the_course(browser: &Browser, site: &Site) -> String {
    browser.open(&site.first_link());
    browser.inspect("join");
    sign_up(browser, "teacher");
    browser.click("Manage");
    let week = site
        .workspace
        .write("week.toml", assignment("486", "due = 2099-03-01T23:59:00Z"))
        .path("week.toml");
    browser.type_into("[type=file]", &week.to_string_lossy());
    browser.click("Verify and preview");
    browser.sees("h1", "Publish week.toml");
    browser.click("Confirm");
    browser.sees(".notice", "Adds the assignment");
    browser.click("Manage");
    browser.sees("h1", "Manage");
    browser.inspect("manage");
    browser.click("People");
    browser.click("Make a link");
    let link = browser.sees("#secret", "/join/");
    browser.inspect("invitation");
    browser.click("Log out");
    browser.sees("h1", "Log in");
    link
}

fn solve_a_problem(browser: &Browser) {
    browser.click("Predict the Winner");
    browser.sees(".cm-content", "todo!");
    browser.replace_code("fn predict_the_winner(nums: Vec<i32>) -> bool {\n    nums.len()\n}");
    browser.press([CONTROL, ENTER]);
    browser.sees("#output", "mismatched types");
    browser.sees(".cm-lintRange-error", "nums");
    browser.inspect("compile-error");
    browser.click("E0308");
    browser.sees("dialog", "Expected type did not match");
    browser.inspect("explanation");
    browser.click("Close");

    browser.replace_code(&known("greedy.rs"));
    let draft = browser.sees(".cm-content", "predict_the_winner");
    browser.reload();
    browser.sees(".cm-content", &draft);
    browser.type_into(".cm-content", "");
    browser.press([ESCAPE, TAB, TAB]);
    assert_eq!(
        browser.script("return document.activeElement.innerText"),
        "Submit"
    );
    browser.press([ENTER]);
    browser.sees(".headline", "wrong answer");
    browser.sees("#counterexample", "With best play");
    browser.inspect("problem");

    browser.click("Run it as my input");
    browser.sees(".headline", "Your input: wrong answer");

    browser.click("中文");
    browser.sees("h1", "预测赢家");
    browser.sees("#counterexample", "先手从");
    browser.inspect("problem-chinese");
    browser.click("题目");
    browser.sees("header", "提交记录");
    browser.click("English");
    browser.click("Predict the Winner");

    browser.replace_code(&known("table.rs"));
    browser.click("Submit");
    browser.sees(".headline", "Passed 100 of 100 tests");
}

/// Opens `path` as a new student.
fn log_in(site: &Site, path: &str) -> Browser {
    let browser = Browser::start();
    let _ = site.student("student");
    browser.open(&format!("{}{path}", site.url));
    browser.log_in_as("student");
    browser.sees("header", "Log out");
    browser
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn from_sign_up_to_the_gradebook() {
    let site = Site::start(Workspace::new(), &[]);
    let browser = Browser::start();
    browser.open(&set_up_the_course(&browser, &site));
    sign_up(&browser, "student");
    solve_a_problem(&browser);
    for (link, words, page) in [
        ("Problems", "10 of 10 points", "problems"),
        ("Submissions", "wrong answer", "submissions"),
        ("#1", "With best play", "submission"),
        ("student", "API tokens", "account"),
    ] {
        browser.click(link);
        browser.sees("main", words);
        browser.inspect(page);
    }
    browser.open(&format!("{}/teach/gradebook", site.url));
    browser.sees("main", "This is for instructors");
    browser.inspect("refusal");

    browser.click("Log out");
    browser.sees("h1", "Log in");
    browser.inspect("login");
    browser.log_in_as("teacher");
    browser.sees("h1", "Problems");
    browser.click("People");
    browser.inspect("people");
    browser.click("Password link");
    browser.open(&browser.sees("#secret", "/reset/"));
    browser.inspect("reset");
    browser.open(&format!("{}/submissions/1", site.url));
    browser.sees("#output", "students do not see this");
    browser.click("Gradebook");
    browser.sees("h1", "The whole term");
    browser.type_into("select", "Week");
    browser.click("Show");
    browser.sees("h1", "Week 1");
    assert_eq!(browser.sees("tbody .total", ""), "10");
    browser.inspect("gradebook");
    browser.click("Export");
    browser.click("Class report");
    browser.sees("body", "median");
    browser.inspect("class-report");
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_statement_shows_its_formulas_and_runs_nothing_and_forms_need_no_script() {
    let statement = r#"statement = '''
Print $\sum_{i=1}^{n} \frac{a_i}{2}$, where
$$f(x) = \begin{cases} x^2 & x \le 10^9 \\ \sqrt{x} & \text{otherwise} \end{cases}$$

<script>document.title = "taken"</script><img alt="" src="data:," onerror="document.title = 'taken'">
'''"#;
    let site = Site::teaching(
        &[(
            "odd.toml",
            &crate::rig::SUM.replace("statement = \"Return $a + b$.\"", statement),
        )],
        &[],
    );
    let browser = log_in(&site, "/problems/odd");
    browser.sees(".cm-content", "fn sum");
    let seen =
        "return [document.title, document.querySelectorAll('math mfrac, math msqrt').length]";
    assert_eq!(browser.script(seen), serde_json::json!(["Sum · rjudge", 2]));
    browser.inspect("formulas");

    browser.switch_scripts_off();
    browser.reload();
    browser.type_into("textarea[name=source]", &format!("{CONTROL}a"));
    browser.type_into("textarea[name=source]", RIGHT);
    browser.click("Run examples");
    browser.sees("h1", "Trial run");
    crate::support::eventually("the run is done", || {
        browser.reload();
        browser.sees(".headline", "").contains("Passed 1 of 1")
    });
    browser.click("Back to the problem");
    assert_eq!(
        browser.script("return document.querySelector('[name=source]').value"),
        RIGHT
    );
}
