//! An exam and a correction in headless Chromium, from the first click to the last.

use super::in_hours;
use crate::browser::driver::{Browser, ENTER, TAB};
use crate::rig::{RIGHT, SUM, Site, WRONG, assignment};

const ROSTER: &str = "id,name,email,section\ns1,Student One,one@example.edu,A\ns2,Student Two,two@example.edu,B\n\
                      s3,Student Three,three@example.edu,B\nTotal,3,,\n";

pub fn log_in(browser: &Browser, site: &Site, name: &str) {
    browser.open(&format!("{}/login", site.url));
    browser.log_in_as(name);
    browser.sees("h1", "Problems");
}

fn switch_to(browser: &Browser, site: &Site, name: &str) {
    browser.click("Log out");
    browser.sees("h1", "Log in");
    log_in(browser, site, name);
}

/// Clicks, and waits for the page with this heading.
#[track_caller]
pub fn go(browser: &Browser, link: &str, heading: &str) {
    browser.script("window.confirm = () => true");
    browser.click(link);
    browser.sees("h1", heading);
}

fn upload(browser: &Browser, site: &Site, name: &str, text: &str) {
    let file = site.workspace.write(name, text).path(name);
    browser.type_into("[type=file]", &file.to_string_lossy());
}

fn set_the_exam(browser: &Browser, site: &Site) {
    go(browser, "Manage", "Manage");
    upload(
        browser,
        site,
        "question.toml",
        &SUM.replace("\"Sum\"", "\"Question\""),
    );
    go(browser, "Verify and preview", "Publish question.toml");
    browser.inspect("preview");
    go(browser, "Publish, and keep closed", "Change");
    go(browser, "Manage", "Manage");
    go(browser, "New assignment", "New assignment");
    for (field, text) in [
        ("title", "Midterm"),
        ("time-zone", "UTC"),
        ("problem", "Question"),
        ("duration", "45m"),
        ("attempts", "2"),
    ] {
        browser.type_into(&format!("[name={field}]"), text);
    }
    browser.type_into("[name=withholds]", " ");
    browser.type_into("[name=scoreboard]", " ");
    browser.inspect("assignment-form");
    go(browser, "Save", "Save Midterm");
    go(browser, "Confirm", "Change");
    go(browser, "Manage", "Manage");
    go(browser, "Announcements", "Announcements");
    browser.type_into("textarea", "Good luck!");
    browser.click("Announce");
    browser.sees(".notice", "Good luck!");
    browser.inspect("announcements");
    go(browser, "Manage", "Manage");
    go(browser, "Midterm", "Midterm");
    browser.type_into(
        "[name=student]",
        &format!("s1{TAB}{TAB}{TAB}15m{TAB}{TAB}A letter from the office{ENTER}"),
    );
    browser.sees(".notice", "Gave s1 15m of extra time");
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_timed_exam_from_its_start_to_the_release() {
    let site = Site::teaching(&[], &[]);
    let _accounts = [site.student("s1"), site.instructor()];
    let browser = Browser::start();
    log_in(&browser, &site, "teacher");
    set_the_exam(&browser, &site);

    switch_to(&browser, &site, "s1");
    assert!(
        !browser
            .sees("main", "You have 1h from when you start")
            .contains("Question")
    );
    browser.inspect("exam-before");
    go(&browser, "Start", "Midterm");
    browser.sees("main", "Your time ends");
    go(&browser, "Question", "Question");
    browser.sees(".cm-content", "fn sum");
    browser.replace_code(WRONG);
    browser.click("Submit");
    browser.sees("#output", "Its results are withheld");
    assert!(!browser.sees(".headline", "Passed 1 of 1").contains("wrong"));
    browser.inspect("exam-problem");
    site.pass_minutes(61);
    browser.sees("#submit-terms", "Your time is over, so you cannot submit");
    assert_eq!(
        browser.script("return document.querySelector('[value=submit]').disabled"),
        true
    );
    go(&browser, "Problems", "Problems");
    browser.sees("main", "Your time is over");
    browser.inspect("exam-over");

    switch_to(&browser, &site, "teacher");
    go(&browser, "Manage", "Manage");
    go(&browser, "Midterm", "Midterm");
    browser.inspect("assignment-settings");
    go(
        &browser,
        "Release the results",
        "Release the results of Midterm",
    );
    go(&browser, "Confirm", "Change");
    switch_to(&browser, &site, "s1");
    browser.sees("main", "wrong answer");
    go(&browser, "Midterm", "Midterm");
    go(&browser, "Scoreboard", "Scoreboard");
    browser.sees("main", "Nobody has points yet");
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_correction_from_the_rejudge_to_the_list_of_moved_grades() {
    let week = assignment(
        "sum",
        &format!(
            "opens = {}\ndue = {}\nlate.percent-per-day = 10\nscoreboard = true",
            in_hours(-9),
            in_hours(-1)
        ),
    );
    let site = Site::teaching(
        &[
            ("sum.toml", &SUM.replace("918273640", "5")),
            ("week.toml", &week),
        ],
        &[],
    );
    site.student("s1").judged("sum", WRONG);
    site.token_holder("s2", "student").judged("sum", RIGHT);
    let _teacher = site.instructor();
    site.edit("sum.toml", Some(SUM));
    let browser = Browser::start();
    log_in(&browser, &site, "teacher");
    go(&browser, "People", "People");
    upload(&browser, &site, "class.csv", ROSTER);
    go(&browser, "Preview the roster", "Roster");
    browser.inspect("roster");
    browser.click("Apply the roster");
    browser.sees("main", "The roster is applied");
    go(&browser, "People", "People");
    go(&browser, "s1", "s1");
    browser.inspect("person");

    go(&browser, "Gradebook", "The whole term");
    browser.sees(".notice", "2 results from an older version");
    browser.inspect("gradebook-term");
    go(&browser, "Rejudge", "Rejudge sum");
    go(&browser, "Confirm", "Change");
    let moves = browser.sees("main:not(:has([data-pending])) #moves", "1 grade moved");
    assert!(
        moves.contains("Week 1\tSum\t9\t0") && !moves.contains("s2"),
        "{moves}"
    );
    browser.inspect("moved-grades");

    go(&browser, "s1", "s1");
    browser.type_into(
        "[name=change]",
        &format!("4{TAB}The test was added late{ENTER}"),
    );
    browser.sees("main", "changed these points from 0");
    browser.inspect("student-grades");
    go(&browser, "#1", "Submission 1");
    browser.type_into("[name=text]", &format!("This returns only a.{TAB}1{ENTER}"));
    browser.sees(".comment", "This returns only a.");
    browser.inspect("comments");
    go(&browser, "Log", "Log");
    browser.inspect("log");

    switch_to(&browser, &site, "s1");
    go(&browser, "Week 1", "Week 1");
    browser.sees("main", "It was judged again");
    browser.inspect("assignment");
    go(&browser, "Scoreboard", "Scoreboard");
    browser.inspect("scoreboard");
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_correction_and_an_outage_reach_an_open_editor_during_an_exam() {
    let keys = format!(
        "opens = {}\ncloses = {}\nduration = '1h'\nattempts = 1",
        in_hours(-1),
        in_hours(4)
    );
    let mut site = Site::teaching(&[("exam.toml", &assignment("sum", &keys))], &[]);
    let _student = site.student("s1");
    let teacher = site.instructor();
    let [editor, desk] = [Browser::start(), Browser::start()];
    log_in(&desk, &site, "teacher");
    log_in(&editor, &site, "s1");
    go(&editor, "Start", "Week 1");
    go(&editor, "Sum", "Sum");
    editor.sees(".cm-content", "fn sum");
    editor.replace_code(WRONG);
    editor.click("Submit");
    editor.sees("#standing", "0 attempts left");

    site.edit("sum.toml", Some(&SUM.replace("Return", "Please return")));
    let long = format!(
        "{}That is all.",
        "The numbers may be large, and may be negative too. ".repeat(12)
    );
    for text in ["Read the problem again.", &long] {
        teacher
            .post("/teach/announcements", &[("text", text)])
            .is(303);
    }
    go(&desk, "Gradebook", "The whole term");
    go(&desk, "Rejudge", "Rejudge sum");
    desk.type_into("[name=return-attempts]", " ");
    desk.inspect("rejudge-preview");
    go(&desk, "Confirm", "Change");
    desk.sees("main", "s1, sum: 0 left → 1 left");
    let bar = editor.sees("#standing", "1 attempt left");
    for words in [
        "has changed since you opened it",
        "Read the problem again.",
        "That is all.",
    ] {
        assert!(bar.contains(words), "{bar}");
    }
    assert_eq!(editor.script("const news = document.querySelector('.news'); return news.scrollHeight <= news.clientHeight"), true);
    editor.inspect("exam-news");

    site.pass_minutes(50);
    site.be_down_for(30);
    editor.sees("[role=timer]", "0:09:");
    editor.replace_code(RIGHT);
    crate::support::eventually("the draft is saved", || {
        site.count("drafts WHERE code NOT LIKE '%eprintln%' AND code LIKE '%a + b }%'") > 0
    });
    site.pass_minutes(20);

    go(&desk, "Log", "Log");
    desk.sees("main", "The server was down for 30m");
    go(&desk, "Gradebook", "The whole term");
    go(&desk, "s1", "s1");
    go(&desk, "Last draft", "Last draft of s1");
    desk.inspect("last-draft");
    go(&desk, "Count this draft", "Submission 2");
    desk.sees(".headline", "accepted");
    go(&desk, "Manage", "Manage");
    go(&desk, "Week 1", "Week 1");
    desk.type_into("[name=student]", &format!("s1{TAB}{TAB}{TAB}5m{ENTER}"));
    desk.sees("main", "Lets 1 student hand in again");
    desk.inspect("more-time-preview");
    go(&desk, "Confirm", "Change");
    editor.sees("[role=timer]", "0:04:");
}
