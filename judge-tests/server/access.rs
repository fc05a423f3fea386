//! Who may use which route, and what keeps another site from acting for them.

use std::collections::BTreeSet;

use crate::rig::{Client, PASSWORD, RIGHT, Reply, SUM, Site, assignment};
use crate::support::{Workspace, repository};

/// Each route, a path that fits it, and the status for nobody, another student, the owner, an assistant
/// of another section, the owner's assistant and an instructor.
/// They ask in that order. A redirect of nobody leads to the login page.
#[rustfmt::skip]
const ROUTES: &[(&str, &str, &str, [u16; 6])] = &[
    ("GET", "/healthz", "", [200, 200, 200, 200, 200, 200]),
    ("GET", "/readyz", "", [200, 200, 200, 200, 200, 200]),
    ("GET", "/metrics", "", [401, 403, 403, 403, 403, 200]),
    ("GET", "/assets/{name}", "site.css", [200, 200, 200, 200, 200, 200]),
    ("GET", "/api/v1/openapi.json", "", [200, 200, 200, 200, 200, 200]),
    ("POST", "/api/v1/tokens", "", [401, 401, 401, 401, 401, 401]),
    ("GET", "/api/v1/me", "", [401, 200, 200, 200, 200, 200]),
    ("GET", "/api/v1/problems", "", [401, 200, 200, 200, 200, 200]),
    ("GET", "/api/v1/problems/{id}", "sum", [401, 200, 200, 200, 200, 200]),
    ("GET", "/api/v1/problems/{id}", "closed", [401, 404, 404, 404, 404, 200]),
    ("GET", "/api/v1/problems/{id}/statement", "sum", [401, 200, 200, 200, 200, 200]),
    ("GET", "/api/v1/problems/{id}/statement", "closed", [401, 404, 404, 404, 404, 200]),
    ("GET", "/api/v1/problems/{id}/handout", "sum", [401, 200, 200, 200, 200, 200]),
    ("GET", "/api/v1/problems/{id}/handout", "closed", [401, 404, 404, 404, 404, 200]),
    ("POST", "/api/v1/submissions", "", [401, 202, 202, 202, 202, 202]),
    ("GET", "/api/v1/submissions/{id}", "1", [401, 404, 200, 404, 200, 200]),
    ("GET", "/api/v1/assignments", "", [401, 200, 200, 200, 200, 200]),
    ("POST", "/api/v1/assignments/{id}/start", "week", [401, 200, 200, 200, 200, 200]),
    ("POST", "/api/v1/assignments/{id}/start", "later", [401, 404, 404, 404, 404, 200]),
    ("GET", "/api/v1/assignments/{id}/grades", "week", [401, 403, 403, 200, 200, 200]),
    ("GET", "/api/v1/assignments/{id}/grades", "later", [401, 403, 403, 404, 404, 200]),
    ("GET", "/login", "", [200, 303, 303, 303, 303, 303]),
    ("POST", "/login", "", [401, 401, 401, 401, 401, 401]),
    ("GET", "/join/{secret}", "guess", [404, 404, 404, 404, 404, 404]),
    ("POST", "/join/{secret}", "guess", [404, 404, 404, 404, 404, 404]),
    ("GET", "/reset/{secret}", "guess", [404, 404, 404, 404, 404, 404]),
    ("POST", "/reset/{secret}", "guess", [404, 404, 404, 404, 404, 404]),
    ("GET", "/", "", [303, 200, 200, 200, 200, 200]),
    ("GET", "/problems/{id}", "sum", [303, 200, 200, 200, 200, 200]),
    ("GET", "/problems/{id}", "sum?from=1", [303, 404, 200, 404, 200, 200]),
    ("GET", "/problems/{id}", "closed", [303, 404, 404, 404, 404, 200]),
    ("POST", "/problems/{id}", "sum", [401, 303, 303, 303, 303, 303]),
    ("POST", "/problems/{id}", "closed", [401, 404, 404, 404, 404, 303]),
    ("GET", "/problems/{id}/standing", "sum", [303, 200, 200, 200, 200, 200]),
    ("GET", "/problems/{id}/standing", "closed", [303, 404, 404, 404, 404, 200]),
    ("POST", "/problems/{id}/draft", "sum", [401, 200, 200, 200, 200, 200]),
    ("POST", "/problems/{id}/draft", "closed", [401, 404, 404, 404, 404, 200]),
    ("GET", "/problems/{id}/draft", "sum", [303, 200, 200, 200, 200, 200]),
    ("GET", "/problems/{id}/draft", "closed", [303, 404, 404, 404, 404, 200]),
    ("GET", "/problems/{id}/versions", "sum", [303, 200, 200, 200, 200, 200]),
    ("GET", "/problems/{id}/versions", "closed", [303, 404, 404, 404, 404, 200]),
    ("POST", "/problems/{id}/upload", "sum", [401, 200, 200, 200, 200, 200]),
    ("POST", "/problems/{id}/upload", "closed", [401, 404, 404, 404, 404, 200]),
    ("GET", "/problems/{id}/tests", "sum", [303, 200, 200, 200, 200, 200]),
    ("GET", "/problems/{id}/tests", "closed", [303, 404, 404, 404, 404, 200]),
    ("GET", "/problems/{id}/pictures/{position}", "sum", [303, 404, 404, 404, 404, 404]),
    ("GET", "/formats/{id}", "1", [303, 404, 200, 404, 404, 404]),
    ("GET", "/errors/{code}", "E0382", [303, 200, 200, 200, 200, 200]),
    ("GET", "/assignments/{id}", "week", [303, 200, 200, 200, 200, 200]),
    ("GET", "/assignments/{id}", "later", [303, 404, 404, 404, 404, 200]),
    ("POST", "/assignments/{id}/start", "week", [401, 303, 303, 303, 303, 303]),
    ("POST", "/assignments/{id}/start", "later", [401, 404, 404, 404, 404, 303]),
    ("GET", "/assignments/{id}/scoreboard", "week", [303, 200, 200, 200, 200, 200]),
    ("GET", "/assignments/{id}/scoreboard", "later", [303, 404, 404, 404, 404, 200]),
    ("GET", "/submissions", "", [303, 200, 200, 200, 200, 200]),
    ("GET", "/submissions/{id}", "1", [303, 404, 200, 404, 200, 200]),
    ("GET", "/submissions/{id}", "1?panel", [303, 404, 200, 404, 200, 200]),
    ("GET", "/trials/{id}", "1", [303, 404, 200, 404, 404, 404]),
    ("GET", "/account", "", [303, 200, 200, 200, 200, 200]),
    ("POST", "/account/password", "", [401, 400, 400, 400, 400, 400]),
    ("POST", "/account/tokens", "", [401, 200, 200, 200, 200, 200]),
    ("POST", "/account/tokens/{id}/revoke", "SPARE", [401, 404, 303, 404, 404, 404]),
    ("GET", "/teach/catalogue", "", [303, 403, 403, 403, 403, 200]),
    ("POST", "/teach/problems/{id}/rejudge", "sum", [401, 403, 403, 403, 403, 303]),
    ("POST", "/teach/submissions/{id}/rejudge", "1", [401, 403, 403, 403, 403, 303]),
    ("GET", "/teach/students/{id}", "1", [303, 403, 403, 404, 200, 200]),
    ("POST", "/teach/students/{id}", "1", [401, 403, 403, 404, 303, 303]),
    ("POST", "/teach/submissions/{id}/comments", "1", [401, 403, 403, 404, 303, 303]),
    ("POST", "/teach/submissions/{id}/comments/remove", "1", [401, 403, 403, 404, 303, 303]),
    ("GET", "/teach/gradebook/{file}", "grades.csv?assignment=later", [303, 403, 403, 404, 404, 200]),
    ("POST", "/teach/previews", "", [401, 403, 403, 403, 403, 303]),
    ("GET", "/teach/previews/{id}", "guess", [303, 403, 403, 403, 403, 404]),
    ("POST", "/teach/previews/{id}", "guess", [401, 403, 403, 403, 403, 404]),
    ("POST", "/teach/rosters", "", [401, 403, 403, 403, 403, 303]),
    ("GET", "/teach/rosters/{id}", "guess", [303, 403, 403, 403, 403, 404]),
    ("POST", "/teach/rosters/{id}", "guess", [401, 403, 403, 403, 403, 404]),
    ("GET", "/teach/rosters/{id}/links.csv", "guess", [303, 403, 403, 403, 403, 404]),
    ("POST", "/teach/problems/{id}/reserve", "another", [401, 403, 403, 403, 403, 303]),
    ("GET", "/teach/assignment-form", "", [303, 403, 403, 403, 403, 200]),
    ("POST", "/teach/assignment-form", "", [401, 403, 403, 403, 403, 400]),
    ("GET", "/teach/assignments/{id}", "later", [303, 403, 403, 403, 403, 200]),
    ("POST", "/teach/assignments/{id}", "later", [401, 403, 403, 403, 403, 303]),
    ("GET", "/teach/assignments/{id}/download", "later", [303, 403, 403, 403, 403, 200]),
    ("POST", "/teach/assignments/{id}/extensions", "week", [401, 403, 403, 403, 403, 303]),
    ("GET", "/teach/announcements", "", [303, 403, 403, 403, 403, 200]),
    ("POST", "/teach/announcements", "", [401, 403, 403, 403, 403, 303]),
    ("POST", "/teach/announcements/{id}/remove", "1", [401, 403, 403, 403, 403, 303]),
    ("GET", "/teach/log", "", [303, 403, 403, 403, 403, 200]),
    ("GET", "/teach/log/{id}", "1", [303, 403, 403, 403, 403, 200]),
    ("GET", "/teach/people/{id}", "1", [303, 403, 403, 403, 403, 200]),
    ("POST", "/teach/people/{id}", "3", [401, 403, 403, 403, 403, 303]),
    ("POST", "/teach/people/{id}/delete", "1", [401, 403, 403, 403, 403, 400]),
    ("GET", "/teach/marking", "", [303, 403, 403, 200, 200, 200]),
    ("GET", "/teach/marking/{assignment}/{problem}", "week/sum?student=1", [303, 403, 403, 404, 200, 200]),
    ("POST", "/teach/marking/{assignment}/{problem}", "week/sum?student=1", [401, 403, 403, 404, 409, 409]),
    ("GET", "/teach/marking/{assignment}/{problem}", "later/closed", [303, 403, 403, 404, 404, 200]),
    ("POST", "/teach/students/{id}/slip-days", "1", [401, 403, 403, 404, 400, 400]),
    ("POST", "/teach/slip-days", "", [401, 403, 403, 403, 403, 303]),
    ("POST", "/assignments/{id}/slip-days", "week", [401, 403, 403, 403, 403, 403]),
    ("POST", "/api/v1/assignments/{id}/slip-days", "week", [401, 400, 400, 400, 400, 400]),
    ("GET", "/assignments/{id}/opening", "later", [303, 200, 200, 200, 200, 303]),
    ("GET", "/teach/students/{id}/last-draft", "1", [303, 403, 403, 400, 400, 400]),
    ("POST", "/teach/students/{id}/last-draft", "1", [401, 403, 403, 404, 403, 403]),
    ("POST", "/teach/problems/{id}/withdraw", "another", [401, 403, 403, 403, 403, 303]),
    ("GET", "/teach/people", "", [303, 403, 403, 403, 403, 200]),
    ("POST", "/teach/people/{id}/reset", "1", [401, 403, 403, 403, 403, 200]),
    ("POST", "/teach/people/{id}/access", "1", [401, 403, 403, 403, 403, 303]),
    ("POST", "/teach/invitations", "", [401, 403, 403, 403, 403, 200]),
    ("POST", "/teach/invitations/{id}/revoke", "2", [401, 403, 403, 403, 403, 303]),
    ("GET", "/teach/gradebook", "", [303, 403, 403, 200, 200, 200]),
    ("GET", "/teach/gradebook/{file}", "grades.csv", [303, 403, 403, 200, 200, 200]),
    ("GET", "/teach/gradebook/{file}", "report.html", [303, 403, 403, 200, 200, 200]),
    ("GET", "/lti/jwks", "", [200, 200, 200, 200, 200, 200]),
    ("GET", "/lti/login", "", [400, 400, 400, 400, 400, 400]),
    ("POST", "/lti/login", "", [422, 422, 422, 422, 422, 422]),
    ("POST", "/lti/launch", "", [400, 400, 400, 400, 400, 400]),
    ("GET", "/lti/register/{secret}", "guess", [404, 404, 404, 404, 404, 404]),
    ("GET", "/login/sso", "", [404, 404, 404, 404, 404, 404]),
    ("GET", "/login/sso/callback", "", [400, 400, 400, 400, 400, 400]),
    ("GET", "/login/finish/{secret}", "guess", [404, 404, 404, 404, 404, 404]),
    ("POST", "/login/finish/{secret}", "guess", [404, 404, 404, 404, 404, 404]),
    ("POST", "/api/v1/logins", "", [201, 201, 201, 201, 201, 201]),
    ("POST", "/api/v1/logins/token", "", [401, 404, 404, 404, 404, 404]),
    ("GET", "/account/connections", "", [303, 200, 200, 200, 200, 200]),
    ("GET", "/terminal", "", [303, 200, 200, 200, 200, 200]),
    ("POST", "/terminal", "", [401, 400, 400, 400, 400, 400]),
    ("GET", "/teach/lms", "", [303, 403, 403, 403, 403, 200]),
    ("GET", "/teach/lms/new", "", [303, 403, 403, 403, 403, 200]),
    ("POST", "/teach/lms/new", "", [401, 403, 403, 403, 403, 400]),
    ("POST", "/teach/lms/links", "", [401, 403, 403, 403, 403, 400]),
    ("POST", "/teach/lms/platforms/{id}/course", "1", [401, 403, 403, 403, 403, 422]),
    ("POST", "/teach/lms/platforms/{id}/addresses", "1", [401, 403, 403, 403, 403, 303]),
    ("POST", "/teach/lms/platforms/{id}/sync", "1", [401, 403, 403, 403, 403, 404]),
    ("POST", "/teach/lms/platforms/{id}/retry", "1", [401, 403, 403, 403, 403, 303]),
    ("POST", "/teach/lms/platforms/{id}/columns", "1", [401, 403, 403, 403, 403, 404]),
    ("POST", "/teach/lms/platforms/{id}/remove", "1", [401, 403, 403, 403, 403, 303]),
    ("POST", "/teach/lms/columns/{id}", "1", [401, 403, 403, 403, 403, 404]),
    ("POST", "/teach/lms/columns/{id}/resend", "1", [401, 403, 403, 403, 403, 303]),
    ("GET", "/teach/sign-in", "", [303, 403, 403, 403, 403, 200]),
    ("POST", "/teach/sign-in/provider", "", [401, 403, 403, 403, 403, 400]),
    ("POST", "/teach/sign-in/provider/remove", "", [401, 403, 403, 403, 403, 303]),
    ("POST", "/teach/sign-in/passwords", "", [401, 403, 403, 403, 403, 303]),
    ("DELETE", "/api/v1/tokens/current", "", [401, 204, 204, 204, 204, 204]),
    ("POST", "/logout", "", [303, 303, 303, 303, 303, 303]),
];

/// Enough for every form.
const FIELDS: &[(&str, &str)] = &[
    ("name", "owner"),
    ("password", "not the password"),
    ("current", "not the password"),
    ("action", "submit"),
    ("source", RIGHT),
    ("role", "instructor"),
    ("uses", "1"),
    ("days", "1"),
    ("disabled", "false"),
    ("assignment", "week"),
    ("problem", "sum"),
    ("points", "5"),
    ("reason", "Neat"),
    ("text", "Neat"),
    ("comment", "1"),
    ("reserved", "true"),
    ("step", "retire"),
    ("student", "owner"),
    ("extra-time", "5m"),
];

fn path_for(pattern: &str, value: &str) -> String {
    match pattern.split_once('{') {
        Some((start, rest)) => {
            // A value with a slash fills in two parts.
            let rest = if value.contains('/') {
                rest.rsplit_once('}')
            } else {
                rest.split_once('}')
            };
            format!("{start}{value}{}", rest.unwrap().1)
        }
        None => pattern.to_owned(),
    }
}

fn ask(client: &Client, method: &str, path: &str, form_token: &str) -> Reply {
    let proxied = [("x-forwarded-for", "192.0.2.1")];
    match (method, path) {
        ("POST", "/teach/previews") => {
            client.upload_with(form_token, path, "another.toml", SUM.as_bytes())
        }
        ("POST", "/teach/rosters") => {
            client.upload_with(form_token, path, "class.csv", b"id\nnewcomer\n")
        }
        // The failed logins of all routes together would exceed the limit for one name.
        ("POST", "/api/v1/tokens") => client.post_json(
            path,
            serde_json::json!({ "name": "other", "password": "not it" }),
        ),
        ("POST", _) if path.ends_with("/upload") => {
            client.upload_with(form_token, path, "mine.rs", RIGHT.as_bytes())
        }
        ("POST", _) if path.ends_with("/draft") => {
            let fields = [("source", RIGHT), ("csrf", form_token)];
            client.post_as_is(&format!("{path}?writer=tab&sequence=1"), &fields, &[])
        }
        ("POST", _) if path.starts_with("/api/") => {
            client.post_json(path, FIELDS.iter().copied().collect())
        }
        ("POST", _) => client.post_as_is(path, &[FIELDS, &[("csrf", form_token)]].concat(), &[]),
        _ => client.send(method, path, &proxied, b""),
    }
}

#[test]
fn the_table_has_every_route() {
    let router = std::fs::read_to_string(repository("src/server/web/routes.rs")).unwrap();
    let routes = router.split(".route(").skip(1).flat_map(|rest| {
        let rest = rest.trim_start().strip_prefix('"').unwrap();
        let (pattern, handlers) = rest.split_once('"').unwrap();
        let handlers = handlers.split(';').next().unwrap();
        let methods = ["GET", "POST", "DELETE", "PUT", "PATCH"].into_iter();
        methods
            .filter(|method| handlers.contains(&format!("{}(", method.to_lowercase())))
            .map(move |it| (it, pattern))
    });
    assert_eq!(
        routes.collect::<BTreeSet<_>>(),
        ROUTES.iter().map(|route| (route.0, route.1)).collect()
    );
}

#[test]
fn every_route_checks_the_role_and_the_owner() {
    let week = assignment("sum", "due = 2999-01-01T00:00:00Z\nscoreboard = true");
    let site = Site::teaching(&[("week.toml", &week)], &[]);
    let owner = site.student("owner");
    let other = site.student("other");
    let teacher = site.instructor();
    let assistant = site.member("assistant", "assistant");
    let stranger = site.member("stranger", "assistant");
    let sections = [("role", "assistant"), ("assists", "B")];
    teacher.post("/teach/people/5", &sections).is(303);
    let later = assignment("closed", "opens = 2999-01-01T00:00:00Z\nscoreboard = true");
    teacher.publish(
        "week.zip",
        crate::rig::zip(&[("closed.toml", SUM), ("later.toml", &later)]),
    );
    teacher.publish("another.toml", SUM);
    owner.judged("sum", RIGHT);
    owner.trial("sum", RIGHT, None).is(200);
    owner.post("/account/tokens", &[("label", "spare")]).is(200);
    let spare = site
        .database()
        .number("SELECT id FROM credentials WHERE label = 'spare'")
        .to_string();
    other
        .get("/submissions?name=owner")
        .is(200)
        .shows("There are none");

    let clients = [site.nobody(), other, owner, stranger, assistant, teacher];
    let callers = clients
        .each_ref()
        .map(|client| (client, client.form_token()));
    for (method, pattern, value, expected) in ROUTES {
        let path = path_for(pattern, &value.replace("SPARE", &spare)).replace("{position}", "0");
        let replies = callers
            .each_ref()
            .map(|(client, form_token)| ask(client, method, &path, form_token));
        assert_eq!(
            replies.each_ref().map(|reply| reply.status),
            *expected,
            "{method} {path}"
        );
        assert!(
            replies[0].status != 303 || replies[0].header("location").starts_with("/login"),
            "{path}"
        );
        for reply in &replies {
            let policy = reply.header("content-security-policy");
            assert!(
                policy.contains("script-src 'self';") || policy.starts_with("sandbox"),
                "{path}: {policy}"
            );
            assert_eq!(reply.header("x-content-type-options"), "nosniff", "{path}");
        }
    }
    clients[5].get("/").is(303);
    clients[5].get("/api/v1/me").is(401);
}

#[test]
fn no_form_works_without_its_token() {
    let site = Site::with_sum();
    let teacher = site.instructor();
    let student = site.student("student");
    for (_, pattern, ..) in ROUTES
        .iter()
        .filter(|route| route.0 == "POST" && !route.1.starts_with("/api/"))
        // An LMS posts to these from its own site, and they act with no session.
        .filter(|route| !route.1.starts_with("/lti/"))
    {
        for token in ["", &student.form_token()] {
            ask(&teacher, "POST", &path_for(pattern, "1"), token)
                .is(403)
                .shows("from another site");
        }
    }
    let fields = [("csrf", &*teacher.form_token())];
    teacher
        .post_as_is(
            "/account/tokens",
            &fields,
            &[("sec-fetch-site", "same-site")],
        )
        .is(403);
    teacher
        .post_as_is(
            "/account/tokens",
            &fields,
            &[("sec-fetch-site", "same-origin")],
        )
        .is(200);
}

#[test]
fn a_secret_of_one_kind_is_no_good_as_another() {
    let site = Site::with_sum();
    let teacher = site.instructor();
    let cookie = teacher.cookie.lock().unwrap().clone().unwrap();
    let token = teacher.token.clone().unwrap();
    site.nobody()
        .send("GET", "/api/v1/me", &[("cookie", &cookie)], b"")
        .is(401);
    site.nobody()
        .with_token(cookie.split_once('=').unwrap().1)
        .get("/api/v1/me")
        .is(401);
    site.nobody()
        .send(
            "GET",
            "/account",
            &[("cookie", &format!("rjudge={token}"))],
            b"",
        )
        .is(303);
    site.nobody().get(&format!("/reset/{token}")).is(404);
}

#[test]
fn behind_tls_the_cookie_is_secure_and_a_login_leads_nowhere_else() {
    let site = Site::start(
        Workspace::new(),
        &["--public-url", "https://Judge.example.edu/"],
    );
    assert!(
        site.first_link()
            .starts_with("https://judge.example.edu/join/")
    );
    site.student("student");
    for (next, location) in [
        ("/account", "/account"),
        ("//example.com", "/"),
        ("/\\example.com", "/"),
        ("x:y", "/"),
    ] {
        let visitor = site.nobody();
        let before = visitor.get("/login").header("set-cookie").to_owned();
        let reply = visitor
            .post(
                "/login",
                &[("name", "student"), ("password", PASSWORD), ("next", next)],
            )
            .is(303);
        assert_eq!(reply.header("location"), location);
        let cookie = reply.header("set-cookie");
        assert!(
            ["__Host-rjudge=", "HttpOnly", "SameSite=Lax", "Secure"]
                .iter()
                .all(|part| cookie.contains(part))
        );
        assert!(
            cookie != before
                && reply
                    .header("strict-transport-security")
                    .starts_with("max-age=")
        );
    }
}

#[test]
fn neither_the_database_nor_the_log_holds_a_secret() {
    let site = Site::start(
        Workspace::new(),
        &["--log-level", "debug", "--format", "json"],
    );
    let teacher = site.instructor();
    let link = teacher.invite("student", 2);
    site.nobody()
        .post(&link, &[("name", "student"), ("password", PASSWORD)])
        .is(303);
    let cookie = teacher.cookie.lock().unwrap().clone().unwrap();
    let files =
        ["rjudge.db", "rjudge.db-wal"].map(|name| site.workspace.path("rjudge-data").join(name));
    let stored = String::from_utf8_lossy(&files.map(|file| std::fs::read(file).unwrap()).concat())
        .into_owned();
    let log = site.server.log();
    assert!(stored.contains("$argon2id$") && log.contains(r#""route":"/join/{secret}""#));
    assert!(
        log.lines()
            .all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()),
        "{log}"
    );
    for secret in [
        PASSWORD,
        teacher.token.as_ref().unwrap(),
        cookie.split_once('=').unwrap().1,
        link.rsplit('/').next().unwrap(),
    ] {
        assert!(!stored.contains(secret) && !log.contains(secret));
    }
}
