//! A form acts once, and a page speaks its reader's language.

use crate::rig::{Client, PASSWORD, RIGHT, Reply, Site};

/// Sends a form of `page` twice at once, and then again, as a double click and a reload do.
/// Returns the reply, which must be the same each time.
#[track_caller]
fn send_thrice(client: &Client, page: &str, path: &str, fields: &[(&str, &str)]) -> Reply {
    let page = client.get(page).is(200);
    let [csrf, once] = ["csrf", "once"].map(|name| page.field(name));
    let fields = [fields, &[("csrf", &csrf), ("once", &once)]].concat();
    let old_cookie = client.cookie.lock().unwrap().clone();
    let send = || client.post_as_is(path, &fields, &[]);
    let mut replies = Vec::from(std::thread::scope(|scope| {
        [scope.spawn(send), scope.spawn(send)].map(|it| it.join().unwrap())
    }));
    replies.push(send());
    // A browser that gave up on the first reply still has the old cookie.
    *client.cookie.lock().unwrap() = old_cookie;
    let last = send();
    for reply in replies {
        assert_eq!((reply.status, &reply.text), (last.status, &last.text));
        assert_eq!(reply.header("location"), last.header("location"));
    }
    last
}

#[test]
fn a_form_that_is_sent_again_acts_once_and_reports_the_truth() {
    let site = Site::with_sum();
    let teacher = site.instructor();
    let invitation = [("role", "student"), ("uses", "1"), ("days", "1")];
    let before = site.count("invitations");
    let link = send_thrice(&teacher, "/teach/people", "/teach/invitations", &invitation).secret();
    assert_eq!(site.count("invitations"), before + 1);

    let student = site.nobody();
    let details = [("name", "student"), ("password", PASSWORD)];
    send_thrice(&student, &link, &link, &details).is(303);
    let change = [("current", PASSWORD), ("password", "another password")];
    send_thrice(&student, "/account", "/account/password", &change).is(303);
    let solution = [("action", "submit"), ("source", RIGHT)];
    for made in [1, 2] {
        send_thrice(&student, "/account", "/account/tokens", &[("label", "ci")]).secret();
        assert_eq!(site.count("credentials WHERE label = 'ci'"), made);
        send_thrice(&student, "/problems/sum", "/problems/sum", &solution).is(303);
        assert_eq!(site.count("submissions"), made);
    }
    let link = site.admin(&["reset-password", "student", "--public-url", &site.url]);
    let link = link.stdout.trim();
    send_thrice(&student, link, link, &[("password", PASSWORD)]).is(303);

    // The reply to one session's form is not given to another.
    let fields = [("csrf", &*student.form_token()), ("once", "1")];
    student.post_as_is("/account/tokens", &fields, &[]).secret();
    teacher.post_as_is("/account/tokens", &fields, &[]).is(403);
    for (form, page) in [
        ("/account/tokens", "/account"),
        ("/teach/previews", "/teach/catalogue"),
        ("/teach/people/1/reset", "/teach/people"),
        ("/logout", "/"),
    ] {
        assert_eq!(teacher.get(form).is(303).header("location"), page);
    }
    student.get("/nowhere").is(404).shows("Submissions</a>");
    let malformed = student.get("/submissions/first").is(400);
    malformed.shows("go back, and try again").shows("Log out");
}

#[test]
fn the_language_follows_the_choice_and_then_the_browser_but_the_api_is_english() {
    let site = Site::with_sum();
    let get = |path: &str, headers: &[(&str, &str)]| site.nobody().send("GET", path, headers, b"");
    let chinese = ("accept-language", "fr, zh-CN;q=0.9, en;q=0.8");
    get("/login", &[]).shows("<h1>Log in");
    get("/login?next=/account", &[chinese])
        .shows("<h1>登录")
        .shows("lang=en\"");
    get("/join/guess", &[chinese]).shows("这个链接已被使用");
    get("/api/v1/nowhere", &[chinese]).shows("there is nothing at this address");
    let choice = get("/healthz?lang=en", &[chinese]);
    let (cookie, _) = choice.header("set-cookie").split_once(';').unwrap();
    get("/login", &[chinese, ("cookie", cookie)]).shows("<h1>Log in");
}
