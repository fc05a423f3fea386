//! Grades on their way back to the LMS.

use serde_json::{Value, json};

use super::peers::{CLAIM, Lms, click};
use super::surfer::Surfer;
use crate::rig::{Client, RIGHT, Site, WRONG, assignment};
use crate::support::eventually;

fn course(flavour: &str, schedule: &str) -> (Site, Lms, Client) {
    let site = Site::teaching(&[("week.toml", &assignment("sum", schedule))], &[]);
    let lms = Lms::start(&site);
    lms.register(&site, &["--context", "rust"]);
    lms.change(json!({ "flavour": flavour }));
    let teacher = site.instructor();
    (site, lms, teacher)
}

fn student(site: &Site, lms: &Lms, user: &str, mut details: Value) -> Client {
    details["custom"] = json!({ "assignment": "week" });
    details["number"] = user.into();
    lms.enter(user, "student", details).member(site)
}

#[track_caller]
fn wait_until_the_page_shows(teacher: &Client, words: &str) {
    eventually(&format!("the LMS page shows {words:?}"), || {
        std::thread::sleep(std::time::Duration::from_millis(50));
        teacher.get("/teach/lms").is(200).text.contains(words)
    });
}

#[test]
#[ignore = "needs Open edX's LTI code; .ci/lms installs it"]
fn the_final_grade_arrives_after_an_outage_and_a_kill() {
    let (mut site, lms, teacher) = course("edx", "");
    let idle = student(&site, &lms, "student-idle", json!({}));
    let worker = student(&site, &lms, "student-1", json!({}));
    lms.change(json!({ "is_down": true }));
    assert_eq!(worker.judged("sum", WRONG)["verdict"], "wrong-answer");
    wait_until_the_page_shows(&teacher, "cannot reach");
    worker.submit("sum", RIGHT);
    site.restart();
    wait_until_the_page_shows(&teacher, "10/10");
    site.server.kill();
    lms.change(json!({ "is_down": false }));
    site.restart();
    lms.wait_for_score("student-1", 10.0);
    assert_eq!(lms.scores("student-1"), [10.0]);
    assert_eq!(lms.state("scores")[0]["scoreMaximum"], 10.0);

    // A grade that has arrived is not sent again, and no work is not a zero.
    eventually("the delivery is recorded", || {
        !teacher.get("/teach/lms").text.contains("Not delivered")
    });
    site.restart();
    assert!(lms.scores("student-idle").is_empty());
    idle.judged("sum", WRONG);
    lms.wait_for_score("student-idle", 0.0);
    assert_eq!(lms.scores("student-1"), [10.0]);

    // A corrected problem and a rejudge move both grades.
    let corrected = crate::rig::SUM.replace("{ a + b }", "{ if a > 9 { a } else { a + b } }");
    site.edit("sum.toml", Some(&corrected));
    teacher.carry_out("/teach/problems/sum/rejudge", &[]);
    lms.wait_for_score("student-idle", 10.0);
}

#[test]
#[ignore = "needs Open edX's LTI code; .ci/lms installs it"]
fn moodle_gets_each_grade_in_a_later_second() {
    let (site, lms, teacher) = course("moodle", "");
    student(&site, &lms, "student-1", json!({})).submit("sum", RIGHT);
    for count in 1..=3 {
        eventually("the grade arrives again", || {
            let is_recorded = !teacher.get("/teach/lms").text.contains("Not delivered");
            lms.scores("student-1").len() >= count && is_recorded
        });
        teacher.post("/teach/lms/columns/1/resend", &[]).is(303);
    }
    assert!(!lms.state("requests").to_string().contains("409"));
    assert_eq!(
        lms.state("tokens").as_array().unwrap().len(),
        2,
        "the tokens for scores and for results are kept"
    );

    // The LMS changes its key, so the token is void, and it has just changed the grade itself.
    lms.change(json!({ "key": "rotated", "failures": [409] }));
    student(&site, &lms, "student-2", json!({})).submit("sum", RIGHT);
    lms.wait_for_score("student-2", 10.0);
}

#[test]
#[ignore = "needs Open edX's LTI code; .ci/lms installs it"]
fn what_canvas_refuses_is_shown_and_can_be_sent_again() {
    let (site, lms, teacher) = course("canvas", "");
    lms.change(json!({ "failures": [429, 404] }));
    student(&site, &lms, "student-1", json!({})).submit("sum", RIGHT);
    wait_until_the_page_shows(&teacher, "404 Not Found: Not now");
    let page = teacher.get("/teach/lms").shows(">refused<");
    let token = lms.state("tokens")[0].as_str().unwrap()[..100].to_owned();
    assert!(!page.text.contains(&token) && !site.server.log().contains(&token));
    teacher.post("/teach/lms/platforms/1/retry", &[]).is(303);
    lms.wait_for_score("student-1", 10.0);

    // One person's refusal holds nobody else up.
    student(&site, &lms, "auditor", json!({})).judged("sum", RIGHT);
    wait_until_the_page_shows(&teacher, "422 Unprocessable");

    // A school's Canvas takes grades at an address of its own, which must be registered.
    let school = lms.url.replace("localhost", "127.0.0.1");
    student(
        &site,
        &lms,
        "student-1",
        json!({ "services": school, "item": "2" }),
    );
    wait_until_the_page_shows(&teacher, "is not a registered address");
    assert_eq!(lms.scores("student-1").len(), 1);
    let addresses = [("service_urls", &*school)];
    teacher
        .post("/teach/lms/platforms/1/addresses", &addresses)
        .is(303);
    eventually("the second column has it", || {
        lms.scores("student-1").len() == 2
    });

    for _ in 0..2 {
        let week = [("assignment", "week")];
        teacher
            .post("/teach/lms/platforms/1/columns", &week)
            .is(303);
    }
    assert_eq!(lms.state("items").as_array().unwrap().len(), 1);
    eventually("the new column has it", || {
        lms.scores("student-1").len() == 3
    });
}

#[test]
#[ignore = "needs Open edX's LTI code; .ci/lms installs it"]
fn an_exam_is_sent_only_after_its_release_and_then_follows_adjustments() {
    let exam = |release: &str| {
        assignment(
            "sum",
            &format!("feedback = \"examples\"\nrelease = {release}"),
        )
    };
    let (site, lms, teacher) = course("canvas", "");
    let sitter = student(&site, &lms, "student-1", json!({}));

    sitter.judged("sum", RIGHT);
    lms.wait_for_score("student-1", 10.0);
    let release = site.now() + jiff::SignedDuration::from_mins(30);
    site.edit("week.toml", Some(&exam(&format!("{release:.0}"))));
    student(&site, &lms, "student-2", json!({})).judged("sum", RIGHT);
    eventually("the grade is taken back", || {
        lms.held("1", "student-1").is_none()
    });
    assert!(lms.scores("student-2").is_empty());

    site.pass_minutes(31);
    eventually("both are released", || {
        ["student-1", "student-2"].map(|user| lms.held("1", user)) == [Some(10.0); 2]
    });
    let id = site
        .database()
        .number("SELECT id FROM users WHERE name = 'student-1'");
    let fields = [
        ("assignment", "week"),
        ("problem", "sum"),
        ("points", "7.5"),
        ("reason", "Style"),
    ];
    teacher
        .post(&format!("/teach/students/{id}"), &fields)
        .is(303);
    lms.wait_for_score("student-1", 7.5);
    let scores = lms.state("scores");
    let own = scores
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["userId"] == "student-1");
    let are_new =
        own.map(|it| &it["https://canvas.instructure.com/lti/submission"]["new_submission"]);
    assert!(are_new.eq(&[true, false, false, false].map(Value::from)));

    // Work from before the opening does not count.
    let opens = site.now() + jiff::SignedDuration::from_mins(1);
    site.pass_minutes(5);
    site.edit(
        "week.toml",
        Some(&assignment("sum", &format!("opens = {opens:.0}"))),
    );
    lms.wait_for_score("student-2", 0.0);
}

#[test]
#[ignore = "needs Open edX's LTI code; .ci/lms installs it"]
fn a_grade_that_moodle_has_locked_or_overridden_is_shown_and_holds_nobody_up() {
    let (site, lms, teacher) = course("moodle", "");
    lms.change(json!({ "locked": ["student-1"], "overridden": { "student-2": 4 } }));
    for user in ["student-1", "student-2", "student-3"] {
        student(&site, &lms, user, json!({})).judged("sum", RIGHT);
    }
    lms.wait_for_score("student-3", 10.0);
    wait_until_the_page_shows(&teacher, "when a grade is locked");
    wait_until_the_page_shows(&teacher, "Moodle keeps 4 instead");

    // A teacher who cannot edit is a learner on Moodle's roster.
    let colleague = lms.enter("colleague", "staff", json!({})).member(&site);
    let listed = json!({ "external_id": "colleague", "roles": ["student"], "name": "Colleague" });
    lms.change(json!({ "members": [listed] }));
    teacher.post("/teach/lms/platforms/1/sync", &[]).is(303);
    colleague
        .get("/teach/lms")
        .is(200)
        .shows("Still staff here");
}

#[test]
#[ignore = "needs Open edX's LTI code; .ci/lms installs it"]
fn canvass_test_student_is_told_of_the_opening_and_is_no_part_of_the_class() {
    let (site, lms, teacher) = course("canvas", "opens = 2999-01-01T00:00:00Z");
    let roles = [
        "http://purl.imsglobal.org/vocab/lis/v2/membership#Learner",
        "http://purl.imsglobal.org/vocab/lti/system/person#TestUser",
    ];
    let details = json!({ "custom": { "assignment": "week" }, "number": "viewer", "claims": { format!("{CLAIM}/roles"): roles } });
    let link = lms.link(click("student-view", "student", details));
    Surfer::default()
        .launch(&link)
        .is(200)
        .shows("not open yet")
        .shows("2999-01-01");
    assert!(site.admin(&["users"]).exits(0).stdout.contains("viewer"));
    teacher
        .get("/teach/gradebook/grades.csv?assignment=week")
        .hides("viewer");
}
