//! Starts the stand-in LMS and the provider.

use std::path::Path;

use serde_json::{Value, json};
use url::Url;

use super::surfer::Surfer;
use crate::rig::{Client, Daemon, Site, free_port};
use crate::support::{eventually, repository};

pub const CLAIM: &str = "https://purl.imsglobal.org/spec/lti/claim";

/// Returns the running peer and its address.
pub fn start(site: &Site, program: &str, script: &str) -> (Daemon, String) {
    let installed = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers");
    assert!(installed.exists(), "run .ci/lms first");
    let port = free_port();
    let mut command = site.workspace.program(program);
    command
        .arg(repository("judge-tests/server/lms/peers").join(script))
        .args([&port.to_string(), &site.url])
        .env("PEERS", &installed)
        .env("PYTHONPATH", installed.join("python"))
        .env("PYTHONPYCACHEPREFIX", installed.join("compiled"))
        .env_remove("PYTHONDONTWRITEBYTECODE")
        .env("no_proxy", "*");
    let mut peer = Daemon::start(&site.workspace, &mut command);
    peer.wait_until_it_says("listening");
    (peer, format!("http://localhost:{port}"))
}

/// Describes a click by `user`, whose role is one of Open edX's. `lms.py` reads the `details`.
pub fn click(user: &str, role: &str, mut details: Value) -> Value {
    details["user"] = user.into();
    details["role"] = role.into();
    details
}

pub struct Lms {
    pub url: String,
    _peer: Daemon,
}

impl Lms {
    pub fn start(site: &Site) -> Self {
        let (peer, url) = start(site, "python3", "lms.py");
        Self { url, _peer: peer }
    }

    pub fn register(&self, site: &Site, flags: &[&str]) {
        let url = &self.url;
        let fixed = format!(
            "add-platform --issuer {url} --client-id judge-client --auth-url {url}/auth \
             --token-url {url}/token --jwks-url {url}/jwks"
        );
        let args: Vec<&str> = fixed.split(' ').chain(flags.iter().copied()).collect();
        site.admin(&args).exits(0);
    }

    pub fn link(&self, click: Value) -> String {
        let query = [("click", click.to_string())];
        Url::parse_with_params(&format!("{}/course", self.url), query)
            .unwrap()
            .into()
    }

    /// Returns a new browser, in which the user has launched with success.
    #[track_caller]
    pub fn enter(&self, user: &str, role: &str, details: Value) -> Surfer {
        let mut surfer = Surfer::default();
        surfer
            .launch(&self.link(click(user, role, details)))
            .is(200);
        surfer
    }

    pub fn change(&self, changes: Value) -> Value {
        let client = Client::new(&self.url);
        client.post_json("/state", changes).is(200).json()
    }

    pub fn state(&self, name: &str) -> Value {
        self.change(json!({}))[name].take()
    }

    /// Lists the scores that the LMS has taken for `user`, oldest first.
    pub fn scores(&self, user: &str) -> Vec<f64> {
        let scores = self.state("scores");
        let own = scores.as_array().unwrap().iter();
        own.filter(|score| score["userId"] == user)
            .filter_map(|score| score["scoreGiven"].as_f64())
            .collect()
    }

    /// The grade that a column of the LMS holds for `user` now.
    pub fn held(&self, item: &str, user: &str) -> Option<f64> {
        let scores = self.state("scores");
        let mut all = scores.as_array().unwrap().iter();
        all.rfind(|it| it["item"] == item && it["userId"] == user)?["scoreGiven"].as_f64()
    }

    #[track_caller]
    pub fn wait_for_score(&self, user: &str, points: f64) {
        eventually(&format!("{user} has {points} in the LMS"), || {
            std::thread::sleep(std::time::Duration::from_millis(50));
            self.scores(user).last() == Some(&points)
        });
    }
}
