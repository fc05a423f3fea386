//! A timed exam, sat in Chinese.

use super::log_in;
use crate::rig::{Site, WRONG, assignment};

const EXAM: &str = "closes = 2099-03-01T12:00:00Z\nduration = '90m'\nattempts = 2\n\
                    feedback = 'examples'\nscoreboard = true";

#[test]
#[ignore = "needs chromium and chromedriver"]
fn the_problem_page_has_the_clock_and_the_attempts_but_no_withheld_result() {
    let site = Site::teaching(&[("exam.toml", &assignment("sum", EXAM))], &[]);
    let browser = log_in(&site, "/assignments/exam");
    browser.click("中文");
    browser.sees("main", "你有 90 分钟");
    browser.inspect("assignment-chinese");
    browser.click("开始作答");
    browser.answer(None);
    browser.sees("main", "未提交");
    browser.click("Sum");
    let time = browser.sees("[role=timer]", "1:2");
    crate::support::eventually("the clock runs", || {
        browser.sees("[role=timer]", "") != time
    });
    browser.replace_code(WRONG);
    browser.script("document.querySelector('[value=submit]').click()");
    browser.sees(".headline", "示例通过");
    let bar = browser.sees("#standing", "还可提交 1 次");
    assert!(
        bar.contains("#1 已提交") && bar.contains("满分 10 分"),
        "{bar}"
    );
    assert!(!browser.sees("main", "").contains("答案错误"));
    browser.inspect("exam-chinese");

    for path in [
        "",
        "submissions",
        "submissions/1",
        "assignments/exam/scoreboard",
        "account",
    ] {
        browser.open(&format!("{}/{path}", site.url));
        let text = browser.sees("body", "退出登录");
        let english = [" the ", " is ", "Submi", "points", "Problem", "assword"];
        assert!(!english.iter().any(|word| text.contains(word)), "{text}");
        if path.ends_with("scoreboard") {
            browser.inspect("scoreboard-chinese");
        }
    }
}
