//! Getting an account, getting back in, and being kept out.

use serde_json::json;

use crate::rig::{PASSWORD, Reply, Site};
use crate::support::Workspace;

fn join(site: &Site, link: &str, name: &str) -> Reply {
    site.nobody()
        .post(link, &[("name", name), ("password", PASSWORD)])
}

#[test]
fn the_first_link_makes_one_instructor() {
    let mut site = Site::start(Workspace::new(), &[]);
    let stale = site.first_link();
    site.restart();
    join(&site, &stale, "intruder").is(404);
    let link = site.first_link();
    let teacher = site.nobody();
    teacher
        .post(&link, &[("name", "teacher"), ("password", "short")])
        .is(400)
        .shows("8 to 256 characters");
    teacher
        .post(&link, &[("name", "teacher"), ("password", PASSWORD)])
        .is(303);
    teacher
        .get("/teach/catalogue")
        .is(200)
        .shows("predict-the-winner");
    join(&site, &link, "second").is(404).shows("has been used");
    site.restart();
    assert!(!site.server.log().contains("/join/"));
    teacher.get("/teach/people").is(200);
}

#[test]
fn an_invitation_ends_by_use_by_time_or_by_request() {
    let site = Site::start(Workspace::new(), &[]);
    let teacher = site.instructor();
    let link = teacher.invite("student", 2);
    join(&site, &link, "Zoë").is(303);
    join(&site, &link, " ZOE\u{308}").is(400).shows("is taken");
    join(&site, &link, "two\nlines").is(400).shows("one line");
    join(&site, &link, "second").is(303);
    join(&site, &link, "third").is(404);
    let student = site.nobody();
    student.log_in("zoë ", PASSWORD).is(303);
    student.get("/teach/people").is(403);

    let link = teacher.invite("instructor", 100);
    join(&site, &link, "colleague").is(303);
    join(&site, &link, "another").is(404);

    let link = teacher.invite("student", 5);
    let id = teacher
        .get("/teach/people")
        .between("action=\"/teach/invitations/", "/");
    teacher
        .post(&format!("/teach/invitations/{id}/revoke"), &[])
        .is(303);
    join(&site, &link, "revoked").is(404);

    let link = teacher.invite("student", 5);
    site.database()
        .execute("UPDATE invitations SET expires = 1; UPDATE credentials SET expires = 1");
    join(&site, &link, "late").is(404);
    student.get("/").is(303);
}

#[test]
fn a_roster_gives_each_student_a_link_however_it_was_saved() {
    let site = Site::start(Workspace::new(), &[]);
    let teacher = site.instructor();
    let roster = "id,name,email\ns1,Émile One,one@example.edu\ns2,=Two,two@example.edu\n";
    let links = teacher.enrol(roster);
    assert!(
        links
            .text
            .starts_with("\u{feff}student,name,email,link\ns1,Émile One,one@example.edu,http"),
        "{}",
        links.text
    );
    let link = links.shows("s2,'=Two,").between("one@example.edu,", "\n");
    let student = site.nobody();
    student.post(&link, &[("password", PASSWORD)]).is(303);
    student.get("/account").is(200).shows("Émile One");
    student.post(&link, &[("password", PASSWORD)]).is(404);
    teacher
        .get("/teach/people?find=%C3%A9mile")
        .shows(">s1<")
        .hides(">s2<");

    let again = teacher
        .enrol(roster)
        .shows("one@example.edu,has an account")
        .text;
    let windows = format!(
        "\u{feff}{}\r\n;;\r\n",
        roster
            .replace(',', ";")
            .replace('\n', "\r\n")
            .replace("id;", "ID;")
    );
    let utf16: Vec<u8> = windows
        .replace(';', "\t")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for contents in [windows.into_bytes(), utf16] {
        let reply = teacher.enrol(contents);
        assert_eq!(
            reply.between("s1,", "\n"),
            "Émile One,one@example.edu,has an account",
            "{again}"
        );
    }
    teacher.enrol("id,name\ns2,\"Two\tParts\"\n");
    teacher
        .upload("/teach/rosters", "class.csv", "a,b\n1,2\n")
        .is(400)
        .shows(">class.csv has no header");
    teacher
        .upload("/teach/rosters", "class.xlsx", b"PK\x03\x04\xff")
        .is(400)
        .shows("workbook");
    teacher
        .upload(
            "/teach/rosters",
            "class.csv",
            format!("id\ns3\n{}\n", "x".repeat(200)),
        )
        .is(400);
    assert_eq!(
        site.admin(&["users", "--format", "json"])
            .json()
            .as_array()
            .unwrap()
            .len(),
        3
    );
}

#[test]
fn a_script_enrols_a_roster_while_the_server_runs() {
    let site = Site::start(Workspace::new(), &[]);
    let teacher = site.instructor();
    let roster = "ID;Name\r\ns1;Student One\r\ns2;Student Two\r\n";
    site.workspace.write("class.csv", roster);
    let links = site
        .admin(&["roster", "class.csv", "--format", "json"])
        .json();
    let link = links[0]["link"].as_str().unwrap();
    let path = &link[link.find("/reset/").unwrap()..];
    site.nobody().post(path, &[("password", PASSWORD)]).is(303);
    teacher.get("/teach/people").shows("Student Two");

    site.workspace.write("class.csv", "id\ns1\n");
    let again = site.admin(&["roster", "class.csv", "--mark-leavers"]);
    assert_eq!(
        again.stdout,
        "student,name,email,link\ns1,Student One,,has an account\n"
    );
    assert_eq!(site.count("users WHERE has_left"), 1);
}

#[test]
fn a_roster_sent_again_leaves_the_links_that_were_sent() {
    let site = Site::start(Workspace::new(), &[]);
    let teacher = site.instructor();
    let enrol = || {
        teacher
            .enrol("id\ns1\nteacher\n")
            .shows("teacher,,,has an account")
    };
    let [sent, spare] = [enrol(), enrol()].map(|links| links.between("s1,,,", "\n"));
    site.nobody().get(&spare).is(200);
    site.nobody().post(&sent, &[("password", PASSWORD)]).is(303);
    site.nobody().get(&spare).is(404);
    enrol().shows("s1,,,has an account");
}

#[test]
fn a_new_password_ends_the_old_ways_in() {
    let site = Site::start(Workspace::new(), &[]);
    let student = site.student("student");
    let teacher = site.instructor();
    let owner = site.nobody();
    owner
        .post(
            &teacher.post("/teach/people/1/reset", &[]).secret(),
            &[("password", "a second one")],
        )
        .is(303);
    student.get("/").is(303);
    student.get("/api/v1/me").is(401);
    student.log_in("student", PASSWORD).is(401);
    student.log_in("student", "a second one").is(303);

    owner
        .post(
            "/account/password",
            &[("current", PASSWORD), ("password", "a third one")],
        )
        .is(400);
    owner
        .post(
            "/account/password",
            &[("current", "a second one"), ("password", "a third one")],
        )
        .is(303);
    owner.get("/").is(200);
    student.get("/").is(303);
}

#[test]
fn tokens_are_revoked_and_accounts_disabled() {
    let site = Site::start(Workspace::new(), &[]);
    let student = site.student("student");
    let teacher = site.instructor();
    let script = site
        .nobody()
        .with_token(&student.post("/account/tokens", &[("label", "CI")]).secret());
    assert_eq!(
        script.get("/api/v1/me").json(),
        json!({ "name": "student", "role": "student" })
    );
    site.admin(&["revoke-tokens", "STUDENT"])
        .exits(0)
        .says("Revoked 2 tokens");
    script.get("/api/v1/me").is(401);

    teacher
        .post("/teach/people/1/access", &[("disabled", "true")])
        .is(303);
    student.get("/").is(303);
    student.log_in("student", PASSWORD).is(401);
    teacher
        .post("/teach/people/1/access", &[("disabled", "false")])
        .is(303);
    student.log_in("student", PASSWORD).is(303);
    teacher
        .post("/teach/people/2/access", &[("disabled", "true")])
        .is(400)
        .shows("your own account");
}

#[test]
fn guessing_a_password_is_stopped_without_locking_its_owner_out() {
    let site = Site::start(Workspace::new(), &[]);
    site.student("student");
    let attempt = |from: &str, password: &str| {
        let body = json!({ "name": "student", "password": password }).to_string();
        site.nobody().send(
            "POST",
            "/api/v1/tokens",
            &[("x-forwarded-for", from)],
            body.as_bytes(),
        )
    };
    for _ in 0..10 {
        attempt("192.0.2.1", "a wrong guess").is(401);
    }
    let refusal = attempt("192.0.2.7, 192.0.2.1", PASSWORD)
        .is(429)
        .shows("try again in");
    assert!(refusal.header("retry-after").parse::<u32>().unwrap() <= 61);
    for _ in 0..11 {
        attempt("192.0.2.2", PASSWORD).is(201);
    }
}

#[test]
fn admin_names_its_mistakes() {
    let workspace = Workspace::new();
    workspace
        .run(&["admin", "--data", "typo", "users"])
        .exits(2)
        .says("typo holds no rjudge.db");
    workspace
        .run(&[
            "admin",
            "--data",
            "d",
            "add-user",
            "a",
            "--role",
            "Instructor",
        ])
        .exits(0);
    workspace
        .run(&["admin", "--data", "d", "add-user", "A"])
        .exits(2)
        .says("is taken");
    workspace
        .run(&["admin", "--data", "d", "add-user", "\u{1b}[31m"])
        .exits(2)
        .never_says("\u{1b}");
    workspace
        .run(&["admin", "--data", "d", "add-token", "b"])
        .exits(2)
        .says("no account `b`");
    workspace
        .run(&["admin", "--data", "d", "users"])
        .exits(0)
        .says("instructor");
}
