//! Marking, slip days and the workbench's warnings in headless Chromium.

use serde_json::json;

use super::browser::{go, log_in};
use super::in_hours;
use super::marking::with_rubric;
use crate::browser::driver::{Browser, CONTROL, ENTER};
use crate::rig::{RIGHT, SUM, Site, WRONG, assignment};
use crate::support::Workspace;

const LONGER: &str = "/// Adds two numbers.
fn sum(a: i64, b: i64) -> i64 {
    let x = vec![a, b];
    let y = x.clone();
    let unused = 0;
    y.iter().sum()
}
";

/// Drags the pointer from one line of the code to another.
fn drag(browser: &Browser, lines: [u32; 2]) {
    let [from, to] = lines.map(|line| {
        browser.script(&format!(
            "return document.querySelector('[data-line=\"{line}\"] code')"
        ))
    });
    let steps = json!([
        { "type": "pointerMove", "origin": from, "x": 0, "y": 0 },
        { "type": "pointerDown", "button": 0 },
        { "type": "pointerMove", "origin": to, "x": 0, "y": 0 },
        { "type": "pointerUp", "button": 0 },
    ]);
    browser.call(
        "actions",
        json!({ "actions": [{ "type": "pointer", "id": "mouse", "actions": steps }] }),
    );
}

/// Presses keys one after the other.
fn keys(browser: &Browser, text: &str) {
    for key in text.chars() {
        browser.press([key]);
    }
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn two_assistants_mark_one_class_at_once_and_a_student_reads_the_result() {
    let site = Site::start(Workspace::new(), &[]);
    let students = ["s1", "s2", "s3"].map(|name| site.student(name));
    let teacher = site.instructor();
    let _assistants = ["left", "right"].map(|name| site.member(name, "assistant"));
    teacher.enrol("id,name\ns1,Student One\ns2,Student Two\ns3,Student Three\n");
    teacher.publish("sum.toml", SUM);
    let keys_of_week = format!(
        "due = {}\nlate = {{ percent-per-day = 10, slip-days = 2 }}",
        in_hours(-1)
    );
    teacher.publish("week.toml", with_rubric(&keys_of_week));
    teacher.publish(
        "next.toml",
        assignment("stone-game", &format!("due = {}", in_hours(50))).replace("Week 1", "Week 2"),
    );
    site.admin(&["slip-days", "3"]).exits(0);
    for (student, source) in students.iter().zip([LONGER, WRONG, WRONG]) {
        student.judged("sum", source);
    }
    let [left, right] = ["left", "right"].map(|name| {
        let browser = Browser::start();
        log_in(&browser, &site, name);
        go(&browser, "Marking", "Marking");
        browser
    });
    left.inspect("marking-list");
    for (browser, student) in [(&left, "Student One"), (&right, "Student Two")] {
        browser.script("document.querySelector('.mark .primary').click()");
        browser.sees("h1", student);
    }

    keys(&left, "2");
    drag(&left, [3, 4]);
    keys(&left, "This `clone` is not needed.");
    left.script("document.querySelector('[name=save]').click()");
    left.press([CONTROL, ENTER]);
    left.sees("[data-line='4'] .comment", "This clone is not needed.");
    left.inspect("marking");
    left.script("document.querySelectorAll('[data-most]')[1].focus()");
    keys(&left, "0.5\u{e004}1");
    left.sees("#rubric-sum", "3.5");

    // A student with three items takes four key presses.
    keys(&right, &format!("121{ENTER}"));
    right.sees("h1", "Student Three");
    keys(&left, &ENTER.to_string());
    left.sees("h1", "Nobody else to mark");
    keys(&right, &format!("000{ENTER}"));
    right.sees("h1", "All marked");
    assert_eq!(teacher.totals("week"), ["s1 12.15", "s2 3.6", "s3 0.0"]);
    go(&right, "Gradebook", "The whole term");
    right.script("document.querySelector('[aria-label=\"Sort by total\"]').click()");
    right.sees("tbody tr", "Student Three");
    right.script("document.querySelector('.menu').open = true");
    right.inspect("gradebook-sorted");

    teacher.carry_out("/teach/assignments/week", &[("step", "show-marks")]);
    left.click("Log out");
    left.sees("h1", "Log in");
    log_in(&left, &site, "s1");
    left.sees("#new-feedback", "Sum");
    left.inspect("home");
    left.script("document.querySelector('#new-feedback a').click()");
    left.sees("[data-line='4'] .comment", "solution.rs:3–4");
    left.sees(".marks-by-hand", "No clones\t0.5/2");
    left.inspect("marked-submission");
    go(&left, "Week 1", "Week 1");
    left.sees("#slip-days", "It wins back 1.35");
    left.inspect("slip-days");
    left.click("Spend a slip day");
    left.sees("main", "13.5 of 15 points");
    for (path, name) in [
        ("assignments/week", "slip-days"),
        ("submissions/1", "marked-submission"),
        ("", "home"),
    ] {
        left.open(&format!("{}/{path}?lang=zh", site.url));
        left.sees("main", "人工评分");
        left.inspect(&format!("{name}-chinese"));
    }
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn the_workbench_says_whose_result_it_shows_and_what_submitting_would_earn() {
    let week = assignment(
        "sum",
        &format!("due = {}\nlate.percent-per-day = 30", in_hours(-1)),
    );
    let site = Site::teaching(&[("week.toml", &week)], &[]);
    site.student("s1").judged("sum", RIGHT);
    let browser = Browser::start();
    log_in(&browser, &site, "s1");
    go(&browser, "Sum", "Sum");
    browser.sees("#submit-terms", "It can earn 7 of 10 points");
    browser.sees("#other-code", "other code than the editor holds");
    browser.inspect("workbench-other-code");

    browser.open(&format!("{}/problems/sum?from=1", site.url));
    browser.sees(".cm-content", "a + b");
    browser.sees(".headline", "accepted");
    assert_eq!(
        browser.script("return document.getElementById('other-code').textContent"),
        ""
    );
    assert_eq!(
        browser.script("return document.querySelector('header [lang=zh]').search"),
        "?lang=zh"
    );
    browser.replace_code(WRONG);
    browser.sees("#other-code", "other code");
    browser.click("Run examples");
    browser.sees("#output details[open]", "Yours\n7");

    browser.click("Run an input of your own");
    browser.type_into("[name=input]", "1");
    browser.type_into("#statement-width", "\u{e014}\u{e014}");
    browser.reload();
    browser.sees(".cm-content", "eprintln");
    assert_eq!(
        browser.script("return document.querySelector('[name=input]').value.trim().endsWith('1')"),
        true
    );
    assert_eq!(
        browser.script("return document.getElementById('statement-width').ariaValueNow"),
        "50"
    );
    assert!(browser.is_in_view("[name=input]"));

    let files = ["helper.rs", "mine.rs"].map(|name| {
        site.workspace
            .write(name, RIGHT)
            .path(name)
            .display()
            .to_string()
    });
    browser.script("document.getElementById('upload-file').hidden = false");
    browser.type_into("#upload-file", &files.join("\n"));
    browser.sees("#question", "nothing uses it until a mod line");
    browser.script("document.getElementById('upload-file').hidden = true");
    browser.inspect("workbench-upload");
}
