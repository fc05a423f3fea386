//! What an instructor sets up: the registration, links to assignments, and the roster.

use serde_json::{Value, json};
use url::Url;

use super::peers::{Lms, click};
use super::surfer::Surfer;
use crate::rig::{Client, Site, assignment};
use crate::support::Workspace;

const LINKING: &str = "https://purl.imsglobal.org/spec/lti-dl/claim";

fn register_dynamically(site: &Site, lms: &Lms, teacher: &Client) {
    let offer = |link: &str| {
        let configuration = format!("{}/configuration", lms.url);
        let query = [
            ("openid_configuration", &*configuration),
            ("registration_token", "registration-token"),
        ];
        let address = Url::parse_with_params(link, query).unwrap();
        site.nobody().get(address.as_str())
    };
    let link_for = |lms: &str| teacher.post("/teach/lms/links", &[("lms", lms)]).secret();
    offer(&link_for(&site.url))
        .is(403)
        .shows("make a link for that address");
    assert_eq!(lms.state("requests"), json!(["configuration 200"]));

    // As with hosted Canvas, the link is for the school's site, and the issuer's has the configuration.
    let school = lms.url.replace("localhost", "127.0.0.1");
    let link = link_for(&school);
    lms.change(json!({ "is_down": true, "flavour": "canvas", "school": school }));
    offer(&link_for(&lms.url))
        .is(502)
        .hides("registration-token");
    lms.change(json!({ "is_down": false }));
    offer(&link).is(200).shows("Registered");
    offer(&link).is(404).shows("has been used");
    let tool = lms.state("registration");
    assert_eq!(
        tool["redirect_uris"],
        json!([format!("{}/lti/launch", site.url)])
    );
    let details = &tool["https://purl.imsglobal.org/spec/lti-tool-configuration"];
    assert_eq!(
        details["https://canvas.instructure.com/lti/privacy_level"],
        "name_only"
    );
    assert!(
        details["claims"]
            .as_array()
            .unwrap()
            .contains(&"name".into())
    );
    assert!(
        details["messages"][0]["placements"]
            .to_string()
            .contains("assignment_selection")
    );
}

fn accept_the_course(site: &Site, lms: &Lms, teacher: &Client) {
    for course in ["other", "rust"] {
        let mut surfer = Surfer::default();
        let link = lms.link(click("teacher", "staff", json!({ "course": course })));
        surfer.launch(&link).is(403).shows("accept this course");
        assert!(!surfer.has_session(site));
    }
    teacher
        .get("/teach/lms")
        .is(200)
        .shows("id other")
        .hides("<101>");
    let accept = |request| teacher.post("/teach/lms/platforms/1/course", &[("request", request)]);
    accept("2").is(303);
    accept("2").is(303);
    accept("1")
        .is(400)
        .shows("Another course has been accepted");
}

fn pick_an_assignment(site: &Site, lms: &Lms) {
    let picking = |role| lms.link(click("teacher", role, json!({ "pick": true })));
    Surfer::default()
        .launch(&picking("student"))
        .is(403)
        .hides("Week 1");
    let settings = json!({
        "deep_link_return_url": format!("{}/picked", lms.url),
        "accept_types": ["ltiResourceLink"],
        "data": "to be echoed",
    });
    let claims = json!({ format!("{LINKING}/deep_linking_settings"): settings });
    let link = lms.link(click(
        "teacher",
        "staff",
        json!({ "pick": true, "claims": claims }),
    ));
    let mut surfer = Surfer::default();
    let picker = surfer.launch(&link).is(200).shows("Week 1");
    assert!(!surfer.has_session(site));
    let policy = picker.header("content-security-policy");
    assert!(
        policy.contains(&format!("form-action 'self' {};", lms.url)),
        "{policy}"
    );
    let answer = picker.field("JWT");
    let reply = Client::new(&lms.url).post_as_is("/picked", &[("JWT", &answer)], &[]);
    reply.is(200).shows("Added 1");
    let picked = lms.state("picked");
    assert_eq!([&picked["iss"], &picked["aud"]], ["judge-client", &lms.url]);
    assert_eq!(picked[format!("{LINKING}/data")], "to be echoed");
    let item = &picked[format!("{LINKING}/content_items")][0];
    assert_eq!(item["lineItem"]["scoreMaximum"], 10.0);

    let details = json!({ "url": item["url"], "custom": item["custom"] });
    surfer.launch(&lms.link(click("student-1", "student", details)));
    assert!(surfer.address.ends_with("/assignments/week"));
}

fn member(id: &str, role: &str, extra: Value) -> Value {
    json!({ "external_id": id, "roles": [role], "name": id, "extra": extra })
}

fn sync_the_roster(site: &Site, lms: &Lms, teacher: &Client) {
    let sync = || teacher.post("/teach/lms/platforms/1/sync", &[]);
    teacher.enrol("id\n1002\n");
    lms.change(json!({ "denied_scope": "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly" }));
    sync().is(502).shows("does not grant");
    lms.change(json!({ "denied_scope": null }));
    sync().is(502).shows("lists nobody");
    teacher.get("/teach/lms").shows("has not named: 1002.");

    let mut members = vec![
        member("student-1", "student", json!({})),
        member(
            "student-2",
            "student",
            json!({ "lis_person_sourcedid": "1002" }),
        ),
        member("colleague", "staff", json!({})),
        member("dropped", "student", json!({ "status": "Inactive" })),
        // This is how Moodle writes a member.
        member(
            "student-3",
            "student",
            json!({ "user_id": 3, "roles": ["Learner"] }),
        ),
    ];
    lms.change(json!({ "members": members }));
    sync().is(303);
    teacher
        .get("/teach/lms")
        .shows("had 4 members")
        .shows("New accounts (2)")
        .shows("roster (1): 1002")
        .hides("has not named");
    let colleague = lms.enter("colleague", "staff", json!({ "item": "" }));
    assert_eq!(
        lms.enter("student-2", "student", json!({ "item": "" }))
            .account(site)[0],
        "1002"
    );
    let again = site.admin(&["sync-roster"]).exits(0).stdout;
    assert!(again.contains("4 members: 0 new accounts"), "{again}");

    members.remove(2);
    lms.change(json!({ "members": members }));
    sync().is(303);
    teacher
        .get("/teach/lms")
        .shows("Left the course (1): colleague");
    colleague.client(&site.url).get("/teach/lms").is(403);
    let graded = teacher.get("/api/v1/assignments/week/grades").is(200);
    graded.shows("1002").hides("colleague");
}

#[test]
#[ignore = "needs Open edX's LTI code; .ci/lms installs it"]
fn an_instructor_registers_picks_and_syncs() {
    let site = Site::teaching(&[("week.toml", &assignment("sum", ""))], &[]);
    let lms = Lms::start(&site);
    let teacher = site.instructor();
    register_dynamically(&site, &lms, &teacher);
    accept_the_course(&site, &lms, &teacher);
    pick_an_assignment(&site, &lms);
    sync_the_roster(&site, &lms, &teacher);
    teacher.post("/teach/lms/platforms/1/remove", &[]).is(303);
    let link = lms.link(click("student-1", "student", json!({})));
    Surfer::default().open(&link).is(400);
}

#[test]
fn a_registration_needs_tls_and_the_key_survives_a_restart() {
    let mut site = Site::start(Workspace::new(), &[]);
    let add = |issuer: &str, token_url: &str| {
        let line = format!(
            "add-platform --issuer {issuer} --client-id 7 --auth-url {0}/auth --jwks-url {0}/jwks \
             --token-url {token_url}",
            site.url
        );
        site.admin(&line.split(' ').collect::<Vec<_>>())
    };
    for refused in [
        add(&site.url, "http://lms.example/token"),
        add("http://lms.example", &site.url),
    ] {
        assert!(refused.exits(2).stderr.contains("must be https"));
    }
    add(&site.url, &site.url).exits(0);
    add(&site.url, &site.url).exits(0);
    assert_eq!(
        site.admin(&["platforms"]).exits(0).stdout.lines().count(),
        1
    );
    site.admin(&["remove-platform", "2"]).exits(2);
    site.admin(&["remove-platform", "1"]).exits(0);

    let teacher = site.instructor();
    let enter = |token_url: &str| {
        let own = ["issuer", "auth_url", "jwks_url"].map(|name| (name, &*site.url));
        let others = [("client_id", "by-hand"), ("token_url", token_url)];
        teacher.post("/teach/lms/new", &[&own[..], &others].concat())
    };
    enter("http://lms.example")
        .is(400)
        .shows("The token URL: ")
        .shows("by-hand");
    enter(&site.url).is(303);
    teacher.get("/teach/lms").shows("accept the course");

    let keys = site.nobody().get("/lti/jwks").is(200).json();
    assert_eq!(keys["keys"][0]["alg"], "RS256");
    assert!(keys["keys"][0].get("d").is_none());
    site.restart();
    assert_eq!(site.nobody().get("/lti/jwks").json(), keys);
}
