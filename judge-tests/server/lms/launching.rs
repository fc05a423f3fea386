//! Launches: which are believed, and which account each gets.

use serde_json::{Value, json};

use super::peers::{CLAIM, Lms, click};
use super::surfer::{Launch, Surfer};
use crate::rig::{RIGHT, Site, assignment};

const MEMBERSHIP: &str = "http://purl.imsglobal.org/vocab/lis/v2/membership";

#[track_caller]
fn assert_refused(site: &Site, lms: &Lms, details: Value, status: u16, words: &str) {
    let mut surfer = Surfer::default();
    let link = lms.link(click("outsider", "staff", details));
    surfer.launch(&link).is(status).shows(words);
    assert!(!surfer.has_session(site));
}

fn an_instructor_accepts_the_course(site: &Site, lms: &Lms) {
    let early = lms.link(click("student-1", "student", json!({ "course": "other" })));
    let reply = Surfer::default().launch(&early);
    reply.is(403).shows("an instructor must open it first");
    assert_refused(site, lms, json!({}), 403, "accept this course");
    let host = site.member("host", "instructor");
    host.post("/teach/lms/platforms/1/course", &[("request", "1")])
        .is(303);
    host.get("/teach/log").shows("course: none → rust");
    assert_eq!(
        lms.enter("teacher", "staff", json!({})).account(site)[1],
        "instructor"
    );
    // Registering again keeps the course.
    lms.register(site, &[]);
    let context = format!("{CLAIM}/context");
    let deployment = format!("{CLAIM}/deployment_id");
    for details in [
        json!({ "course": "other" }),
        json!({ "course": "other", "pick": true }),
        json!({ "claims": { context: null } }),
        json!({ "claims": { deployment: "deployment-2" } }),
    ] {
        assert_refused(site, lms, details, 403, "another course");
    }
}

fn a_flawed_token_is_refused(site: &Site, lms: &Lms) {
    let now = jiff::Timestamp::now().as_second();
    for (claims, words) in [
        (json!({ "exp": now - 60 }), "it has expired"),
        (json!({ "nbf": now + 600 }), "it has expired"),
        (json!({ "exp": null }), "lacks a claim"),
        (json!({ "sub": null }), "lacks a claim"),
        (json!({ "iss": "https://lms.example" }), "another issuer"),
        (json!({ "aud": "other" }), "another client"),
        (json!({ "azp": "other" }), "another client"),
        (
            json!({ "aud": ["judge-client", "other"], "azp": null }),
            "another client",
        ),
        (json!({ "nonce": "guess" }), "another request"),
        (json!({ "nonce": null }), "another request"),
    ] {
        assert_refused(site, lms, json!({ "claims": claims }), 401, words);
    }
    for (details, words) in [
        (json!({ "signer": "forger" }), "not signed with a key"),
        (json!({ "algorithm": "HS256" }), "not signed with a key"),
        (json!({ "algorithm": "none" }), "malformed"),
    ] {
        assert_refused(site, lms, details, 401, words);
    }
    for (claim, value) in [
        ("version", json!("1.1")),
        ("message_type", json!("LtiStartProctoring")),
        ("resource_link", Value::Null),
    ] {
        let details = json!({ "claims": { format!("{CLAIM}/{claim}"): value } });
        assert_refused(site, lms, details, 400, "no LTI 1.3 launch");
    }
    let roles = ["http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"];
    let details = json!({ "claims": { format!("{CLAIM}/roles"): roles } });
    assert_refused(site, lms, details, 403, "students and staff of this course");
    let outsiders = "SELECT count(*) FROM identities WHERE subject = 'outsider'";
    assert_eq!(site.database().number(outsiders), 0);
}

fn a_launch_works_once_and_in_one_browser(site: &Site, lms: &Lms) {
    let link = lms.link(click("student-1", "student", json!({})));
    let mut surfer = Surfer::default();
    let first = surfer.prepare(&link);
    let second = surfer.prepare(&link);
    let third = surfer.prepare(&link);
    let mut before = surfer.clone();
    surfer.send(&first).is(200);
    before.send(&first).is(401).shows("has been used");
    let old_token = Launch {
        id_token: first.id_token.clone(),
        ..second
    };
    before.send(&old_token).is(401).shows("another request");
    let mut stranger = Surfer::default();
    stranger.send(&third).is(401).shows("another browser");
    assert!(surfer.has_session(site) && !before.has_session(site) && !stranger.has_session(site));
    assert!(!site.server.log().contains(&first.id_token));

    // An LMS on the same site gets the cookie sent with its form, and the session starts at once.
    let launch = before.prepare(&link);
    let reply = before
        .client(&site.url)
        .post_as_is("/lti/launch", &launch.fields(), &[]);
    assert!(reply.is(303).header("set-cookie").starts_with("rjudge="));
}

fn only_the_launch_may_be_framed(site: &Site, lms: &Lms) {
    let link = lms.link(click("student-1", "student", json!({})));
    let mut surfer = lms.enter("student-1", "student", json!({}));
    let login = surfer.step(&link).header("location").to_owned();
    let client = surfer.client(&site.url);
    let framed = client.send("GET", &login, &[("sec-fetch-dest", "iframe")], b"");
    let framed = framed.is(200).shows("target=\"_blank\"").hides("csrf");
    assert!(
        framed
            .header("content-security-policy")
            .ends_with("frame-ancestors *")
    );
    assert_eq!(framed.header("x-frame-options"), "");
    let home = client.get("/").is(200);
    assert!(
        home.header("content-security-policy")
            .ends_with("frame-ancestors 'none'")
    );
    assert_eq!(home.header("x-frame-options"), "DENY");
}

#[test]
#[ignore = "needs Open edX's LTI code; .ci/lms installs it"]
fn only_a_fresh_and_signed_launch_from_the_course_is_believed() {
    let site = Site::teaching(&[], &["--log-level", "debug"]);
    let lms = Lms::start(&site);
    let unknown = lms.link(click("teacher", "staff", json!({})));
    Surfer::default()
        .open(&unknown)
        .is(400)
        .shows("No LMS is registered");
    lms.register(&site, &[]);
    an_instructor_accepts_the_course(&site, &lms);
    a_flawed_token_is_refused(&site, &lms);
    a_launch_works_once_and_in_one_browser(&site, &lms);
    only_the_launch_may_be_framed(&site, &lms);

    let fetches = || lms.state("requests").to_string().matches("jwks").count();
    let before = fetches();
    lms.enter(
        "student-1",
        "student",
        json!({ "claims": { "aud": ["judge-client", "other"] } }),
    );
    assert_eq!(fetches(), before, "the keys are kept");
    lms.change(json!({ "key": "rotated" }));
    lms.enter("student-1", "student", json!({}));
    assert_refused(
        &site,
        &lms,
        json!({ "signer": "first" }),
        401,
        "not signed with a key",
    );
}

fn a_name_or_an_email_joins_nothing(site: &Site, lms: &Lms) {
    let namesake = json!({ "name": "Listed One", "email": "one@example.edu" });
    let [name, role] = lms
        .enter("student-1", "student", namesake.clone())
        .account(site);
    assert!(
        name.starts_with("listed-one-") && role == "student",
        "{name}"
    );
    assert_eq!(
        lms.enter("student-1", "student", namesake).account(site)[0],
        name
    );
    // The first account has chosen its own name, and the second is an instructor's.
    for (user, number) in [("student-2", "chosen"), ("student-3", "teacher")] {
        let [name, role] = lms
            .enter(user, "student", json!({ "number": number }))
            .account(site);
        assert!(
            name.starts_with(&format!("{number}-")) && role == "student",
            "{name}"
        );
    }
}

fn the_rosters_id_joins_once(site: &Site, lms: &Lms) {
    let listed = json!({ "number": "001001" });
    assert_eq!(
        lms.enter("student-4", "student", listed.clone())
            .account(site)[0],
        "1001"
    );
    let second = Surfer::default().launch(&lms.link(click("student-5", "student", listed)));
    second.is(403).shows("student id belongs to an account");
    let without_number = json!({ "number": "$Person.sourcedId" });
    assert!(
        lms.enter("student-6", "student", without_number)
            .account(site)[0]
            .starts_with("user-")
    );
}

fn a_logged_in_user_is_asked(site: &Site, lms: &Lms) {
    let link = |user: &str| lms.link(click(user, "student", json!({ "name": "<b>Guest</b>" })));
    let mut shared_computer = Surfer::logged_in(site, &site.student("forgetful"));
    let question = shared_computer.launch(&link("student-7")).is(200);
    question.shows("Is this your account?").hides("<b>");
    shared_computer.answer(&[("connect", "false")]).is(200);
    assert_ne!(shared_computer.account(site)[0], "forgetful");

    // The account that a launch has made can be given up, but only while it holds no work.
    let mut owner = Surfer::logged_in(site, &site.student("owner"));
    let worker = lms.enter("student-8", "student", json!({})).member(site);
    worker.submit("sum", RIGHT);
    let mut other = Surfer::logged_in(site, &site.student("other"));
    other
        .launch(&link("student-8"))
        .is(200)
        .hides("Is this your account?");
    owner.launch(&link("student-7")).is(200);
    owner.answer(&[("connect", "true")]).is(200);
    assert_eq!(
        lms.enter("student-7", "student", json!({})).account(site)[0],
        "owner"
    );
    assert!(!shared_computer.has_session(site));

    site.admin(&["disconnect", "owner"]).exits(0);
    assert!(!owner.has_session(site));
    assert_ne!(
        lms.enter("student-7", "student", json!({})).account(site)[0],
        "owner"
    );
}

#[test]
#[ignore = "needs Open edX's LTI code; .ci/lms installs it"]
fn a_launch_finds_the_account_and_opens_the_assignment() {
    let site = Site::teaching(&[("week.toml", &assignment("sum", ""))], &[]);
    let lms = Lms::start(&site);
    lms.register(
        &site,
        &["--deployment-id", "deployment-1", "--context", "rust"],
    );
    let teacher = site.instructor();
    let invitation = teacher.invite("student", 1);
    site.nobody()
        .post(
            &invitation,
            &[("name", "chosen"), ("password", crate::rig::PASSWORD)],
        )
        .is(303);
    let roster = "id,name,email\n1001,Listed One,one@example.edu\n";
    teacher.enrol(roster);
    a_name_or_an_email_joins_nothing(&site, &lms);
    the_rosters_id_joins_once(&site, &lms);
    a_logged_in_user_is_asked(&site, &lms);

    let target = |path: &str| format!("{}{path}", site.url);
    for (details, landing) in [
        (
            json!({ "custom": { "assignment": "week" }, "item": "" }),
            "/assignments/week",
        ),
        (
            json!({ "url": target("/lti/launch?assignment=week") }),
            "/assignments/week",
        ),
        // The column remembers its assignment.
        (json!({}), "/assignments/week"),
        (
            json!({ "url": target("/assignments/week"), "item": "" }),
            "/assignments/week",
        ),
        (
            json!({ "custom": { "assignment": "//lms.example" }, "item": "" }),
            "/",
        ),
    ] {
        let mut surfer = Surfer::default();
        surfer
            .launch(&lms.link(click("student-1", "student", details)))
            .is(200);
        assert_eq!(surfer.address, target(landing));
    }

    let roles = [
        format!("{MEMBERSHIP}#Instructor"),
        format!("{MEMBERSHIP}/Instructor#TeachingAssistant"),
    ];
    let assistant = json!({ "claims": { format!("{CLAIM}/roles"): roles }, "item": "" });
    let helper = lms.enter("helper", "staff", json!({ "item": "" }));
    assert_eq!(helper.account(&site)[1], "instructor");
    lms.enter("helper", "staff", assistant);
    assert_eq!(helper.account(&site)[1], "assistant");

    let id = site
        .database()
        .number("SELECT id FROM users WHERE name = '1001'");
    let access = format!("/teach/people/{id}/access");
    teacher.post(&access, &[("disabled", "true")]).is(303);
    let link = lms.link(click("student-4", "student", json!({})));
    Surfer::default().launch(&link).is(403).shows("disabled");
}
