//! OpenID Connect, students without passwords, and `rjudge login` for them.

use serde_json::{Value, json};
use url::Url;

use super::peers;
use super::surfer::Surfer;
use crate::rig::{Daemon, PASSWORD, Reply, Site};
use crate::support::Workspace;

const SECRET: &str = "a secret: with + signs";

/// Goes to the provider's login page, and returns the address that logs in as `claims`.
fn begin(site: &Site, surfer: &mut Surfer, claims: &Value) -> String {
    let page = surfer.open(&format!("{}/login/sso?next=/account", site.url));
    page.is(200).shows("Who are you?");
    let address = Url::parse_with_params(&surfer.address, [("who", claims.to_string())]);
    address.unwrap().into()
}

fn sign_in(site: &Site, mut surfer: Surfer, claims: Value) -> (Surfer, Reply) {
    let address = begin(site, &mut surfer, &claims);
    let reply = surfer.open(&address);
    (surfer, reply)
}

/// Returns the name of the account that `claims` lead to, if any.
fn account_for(site: &Site, claims: Value) -> Option<String> {
    let (surfer, reply) = sign_in(site, Surfer::default(), claims);
    if reply.status == 403 {
        reply.shows("ask your instructor");
        assert!(!surfer.has_session(site));
        return None;
    }
    assert!(surfer.address.ends_with("/account"), "{}", reply.text);
    Some(surfer.account(site)[0].clone())
}

fn with_email(subject: &str, email: &str, is_verified: bool) -> Value {
    json!({ "sub": subject, "email": email, "email_verified": is_verified })
}

fn a_code_works_once_and_in_one_browser(site: &Site) {
    let mut surfer = Surfer::default();
    let mut address = begin(site, &mut surfer, &json!({ "sub": "a" }));
    while !address.starts_with(&site.url) {
        address = surfer.step(&address).header("location").to_owned();
    }
    Surfer::default()
        .open(&address)
        .is(401)
        .shows("another browser");
    let mut before = surfer.clone();
    surfer.open(&address).is(200);
    before.open(&address).is(401).shows("has been used");
    let (_, denied) = sign_in(site, Surfer::default(), Value::Null);
    denied.is(401).shows("access_denied");
}

#[test]
#[ignore = "needs oidc-provider; .ci/lms installs it"]
fn a_provider_lets_in_the_roster_or_a_domain() {
    let site = Site::start(Workspace::new(), &["--log-level", "debug"]);
    let (_provider, issuer) = peers::start(&site, "node", "provider.mjs");
    let teacher = site.instructor();
    let roster = "id,name,email\n1001,One,one@example.edu\n1002,Two,two@example.edu\n";
    teacher.enrol(roster);
    let save = |issuer: &str, secret: &str| {
        let fields = [
            ("label", "Example University"),
            ("issuer", issuer),
            ("client_id", "judge"),
            ("client_secret", secret),
            ("id_claim", "student_number"),
        ];
        teacher.post("/teach/sign-in/provider", &fields)
    };
    save(&site.url, SECRET).is(502).hides(SECRET);
    save(&issuer, "wrong").is(303);
    let (_, refused) = sign_in(&site, Surfer::default(), json!({ "sub": "a" }));
    refused.is(502).shows("invalid_client");
    save(&format!("{issuer}/"), SECRET).is(303);
    save(&issuer, "").is(303);
    teacher.get("/teach/sign-in").is(200).hides(SECRET);
    site.nobody().get("/login").shows("Example University");
    teacher
        .get("/teach/log")
        .shows("client secret: set → a new one")
        .hides(SECRET);

    for (claims, expected) in [
        (json!({ "sub": "a", "student_number": 1001 }), Some("1001")),
        (json!({ "sub": "a" }), Some("1001")),
        (json!({ "sub": "b", "student_number": "1001" }), None),
        (json!({ "sub": "1002", "name": "Two" }), None),
        (json!({ "sub": "b", "student_number": "teacher" }), None),
        (with_email("b", "two@example.edu", false), None),
        (with_email("b", "Two@Example.edu", true), Some("1002")),
        (with_email("c", "three@example.edu", true), None),
    ] {
        assert_eq!(
            account_for(&site, claims.clone()).as_deref(),
            expected,
            "{claims}"
        );
    }
    a_code_works_once_and_in_one_browser(&site);

    let (mut surfer, _) = sign_in(
        &site,
        Surfer::logged_in(&site, &teacher),
        json!({ "sub": "t" }),
    );
    surfer.answer(&[("connect", "true")]).is(200);
    assert_eq!(
        account_for(&site, json!({ "sub": "t" })).unwrap(),
        "teacher"
    );

    // This client has no secret, and its tokens are signed with an elliptic curve.
    let flags = ["--client-id", "public-judge", "--domain", "@Example.edu"];
    site.admin(&[&["set-provider", "--issuer", &issuer], &flags[..]].concat())
        .exits(0);
    for (claims, expected) in [
        (with_email("c", "three@example.edu", false), None),
        (with_email("c", "three@not-example.edu", true), None),
        (
            with_email("c", "three@example.edu", true),
            Some("three@example.edu"),
        ),
    ] {
        assert_eq!(
            account_for(&site, claims.clone()).as_deref(),
            expected,
            "{claims}"
        );
    }
    let log = site.server.log();
    assert!(!log.contains(SECRET) && !log.contains("eyJ"), "{log}");
    site.admin(&["remove-provider"]).exits(0);
    site.nobody().get("/login/sso").is(404);
}

#[test]
fn without_passwords_a_student_logs_a_terminal_in_through_the_browser() {
    let site = Site::start(Workspace::new(), &[]);
    let teacher = site.instructor();
    let student = site.student("student");
    let invitation = teacher.invite("student", 1);
    let reset = ["reset-password", "student", "--public-url", &site.url];
    let reset = site.admin(&reset).exits(0).stdout;
    site.admin(&["student-passwords", "off"]).exits(0);
    let details = [("name", "student"), ("password", PASSWORD)];
    for path in ["/login", &invitation, reset.trim()] {
        site.nobody()
            .post(path, &details)
            .is(403)
            .shows("no passwords here");
    }
    site.nobody()
        .post_json("/api/v1/tokens", details.into_iter().collect())
        .is(403);
    site.nobody().log_in("teacher", PASSWORD).is(303);

    let mut command = site.workspace.command(&["login", &site.url, "--browser"]);
    command.env("XDG_CONFIG_HOME", site.workspace.path("config"));
    let mut terminal = Daemon::start(&site.workspace, &mut command);
    terminal.wait_until_it_says("\n");
    let code = terminal
        .log()
        .trim()
        .rsplit(' ')
        .next()
        .unwrap()
        .to_lowercase();
    let guesser = site.nobody().with_token(&code);
    student
        .post("/terminal", &[("code", "BBBBB-BBBBB")])
        .is(400);
    student.post("/terminal", &[("code", &code)]).is(303);
    teacher.post("/terminal", &[("code", &code)]).is(400);
    guesser
        .post_json("/api/v1/logins/token", Value::Null)
        .is(404);
    assert_eq!(terminal.status(), Some(0));
    assert!(terminal.log().contains("as student."), "{}", terminal.log());
    student.post("/terminal", &[("code", &code)]).is(303);

    teacher
        .post("/teach/sign-in/passwords", &[("on", "true")])
        .is(303);
    site.nobody().log_in("student", PASSWORD).is(303);
}
