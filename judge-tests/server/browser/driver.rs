//! The few WebDriver commands that the journey needs.

use std::path::{Path, PathBuf};

use base64::Engine;
use serde_json::{Value, json};

use crate::rig::{Client, Daemon, free_port};
use crate::support::{Workspace, eventually};

pub const ENTER: char = '\u{e007}';
pub const TAB: char = '\u{e004}';
pub const ESCAPE: char = '\u{e00c}';
pub const CONTROL: char = '\u{e009}';

/// A name, a width, a height and a colour scheme.
const SCREENS: [(&str, u32, u32, &str); 3] = [
    ("phone", 375, 700, "light"),
    ("dark", 1200, 760, "dark"),
    ("desktop", 1200, 760, "light"),
];

/// What would trouble someone on a phone or with a screen reader.
const FLAWS: &str = r#"
    const isNameless = (it) => it.checkVisibility() && !(it.labels?.length || it.ariaLabel || it.innerText.trim());
    const flaws = [...document.querySelectorAll("a, button, input, select, textarea")].filter(isNameless);
    const { scrollWidth, clientWidth } = document.documentElement;
    return [...flaws.map((it) => it.outerHTML), ...(scrollWidth > clientWidth ? [`${scrollWidth} wide`] : [])];
"#;

pub struct Browser {
    client: Client,
    session: String,
    _driver: Daemon,
    _home: Workspace,
}

pub fn screenshots() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("screenshots")
}

impl Browser {
    pub fn start() -> Self {
        let home = Workspace::new();
        let port = free_port();
        let mut driver = Daemon::start(
            &home,
            home.program("chromedriver").arg(format!("--port={port}")),
        );
        driver.wait_until_it_says("started successfully");
        let flags = "--headless --disable-gpu --disable-quic --disable-dev-shm-usage --disable-background-networking \
                     --disable-component-update --disable-sync --no-first-run --no-proxy-server --hide-scrollbars";
        let as_root = rustix::process::geteuid()
            .is_root()
            .then_some("--no-sandbox");
        let options = json!({ "args": flags.split(' ').chain(as_root).collect::<Vec<_>>() });
        let wishes =
            json!({ "goog:chromeOptions": options, "goog:loggingPrefs": { "browser": "WARNING" } });
        let client = Client::new(&format!("http://127.0.0.1:{port}"));
        let opened = client
            .post_json(
                "/session",
                json!({ "capabilities": { "alwaysMatch": wishes } }),
            )
            .is(200)
            .json();
        let session = format!(
            "/session/{}",
            opened["value"]["sessionId"].as_str().unwrap()
        );
        let browser = Self {
            client,
            session,
            _driver: driver,
            _home: home,
        };
        browser.pretend(SCREENS[2]);
        browser
    }

    #[track_caller]
    fn call(&self, command: &str, body: Value) -> Value {
        self.client
            .post_json(&format!("{}/{command}", self.session), body)
            .is(200)
            .json()["value"]
            .take()
    }

    fn devtools(&self, command: &str, params: Value) -> Value {
        self.call(
            "goog/cdp/execute",
            json!({ "cmd": command, "params": params }),
        )
    }

    #[track_caller]
    pub fn script(&self, body: &str) -> Value {
        self.call("execute/sync", json!({ "script": body, "args": [] }))
    }

    pub fn open(&self, url: &str) {
        self.call("url", json!({ "url": url }));
    }

    /// Turns to the frame with this index, or back to the whole page.
    pub fn enter_frame(&self, index: Option<u32>) {
        self.call("frame", json!({ "id": index }));
    }

    /// Waits until a link has opened a second window, and turns to that.
    pub fn enter_new_window(&self) {
        let ask =
            |what| self.client.get(&format!("{}/{what}", self.session)).json()["value"].take();
        let current = ask("window");
        let mut other = None;
        eventually("a window opens", || {
            let all = ask("window/handles");
            other = all
                .as_array()
                .unwrap()
                .iter()
                .find(|it| **it != current)
                .cloned();
            other.is_some()
        });
        self.call("window", json!({ "handle": other }));
    }

    pub fn reload(&self) {
        self.call("refresh", json!({}));
    }

    /// Waits until the element shows `words`, and returns all that it shows.
    #[track_caller]
    pub fn sees(&self, selector: &str, words: &str) -> String {
        let ask = json!({ "script": "return document.querySelector(arguments[0])?.innerText", "args": [selector] });
        let mut text = None;
        eventually(&format!("{selector} shows {words:?}"), || {
            std::thread::sleep(std::time::Duration::from_millis(30));
            let answer = self
                .client
                .post_json(&format!("{}/execute/sync", self.session), ask.clone())
                .json();
            text = answer["value"]
                .as_str()
                .filter(|text| text.contains(words))
                .map(str::to_owned);
            text.is_some()
        });
        text.unwrap()
    }

    #[track_caller]
    fn element(&self, using: &str, value: &str) -> String {
        let found = self.call("element", json!({ "using": using, "value": value }));
        format!(
            "element/{}",
            found
                .as_object()
                .unwrap()
                .values()
                .next()
                .unwrap()
                .as_str()
                .unwrap()
        )
    }

    /// Clicks the first link, button or summary that has these words.
    #[track_caller]
    pub fn click(&self, words: &str) {
        let path = format!("//*[self::a or self::button or self::summary][contains(., '{words}')]");
        self.call(
            &format!("{}/click", self.element("xpath", &path)),
            json!({}),
        );
    }

    #[track_caller]
    pub fn type_into(&self, selector: &str, text: &str) {
        self.call(
            &format!("{}/value", self.element("css selector", selector)),
            json!({ "text": text }),
        );
    }

    /// Types wherever the focus is. [`CONTROL`] is held until the end.
    pub fn press(&self, keys: impl IntoIterator<Item = char>) {
        let strokes = keys.into_iter().flat_map(|key| {
            let kinds = if key == CONTROL {
                &["keyDown"][..]
            } else {
                &["keyDown", "keyUp"]
            };
            kinds
                .iter()
                .map(move |kind| json!({ "type": kind, "value": key }))
        });
        let strokes: Vec<Value> = strokes
            .chain([json!({ "type": "keyUp", "value": CONTROL })])
            .collect();
        self.call(
            "actions",
            json!({ "actions": [{ "type": "key", "id": "keyboard", "actions": strokes }] }),
        );
    }

    pub fn replace_code(&self, source: &str) {
        self.type_into(".cm-content", &format!("{CONTROL}a"));
        self.devtools("Input.insertText", json!({ "text": source }));
    }

    pub fn switch_scripts_off(&self) {
        self.devtools(
            "Emulation.setScriptExecutionDisabled",
            json!({ "value": true }),
        );
    }

    fn pretend(&self, (_, width, height, scheme): (&str, u32, u32, &str)) {
        let screen =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.devtools("Emulation.setDeviceMetricsOverride", screen);
        let features = json!([{ "name": "prefers-color-scheme", "value": scheme }]);
        self.devtools(
            "Emulation.setEmulatedMedia",
            json!({ "features": features }),
        );
    }

    /// Checks the page on each screen, and saves a picture of each in [`screenshots`].
    #[track_caller]
    pub fn inspect(&self, page: &str) {
        std::fs::create_dir_all(screenshots()).unwrap();
        let colours = SCREENS.map(|screen| {
            self.pretend(screen);
            let clip = self.script(
                "return { x: 0, y: 0, scale: 1, width: innerWidth, height: document.documentElement.scrollHeight }",
            );
            let picture =
                self.devtools("Page.captureScreenshot", json!({ "clip": clip, "captureBeyondViewport": true }));
            let picture = base64::engine::general_purpose::STANDARD.decode(picture["data"].as_str().unwrap()).unwrap();
            std::fs::write(screenshots().join(format!("{page}-{}.png", screen.0)), picture).unwrap();
            assert_eq!(self.script(FLAWS), json!([]), "{page} on the {}", screen.0);
            self.script("return getComputedStyle(document.body).backgroundColor")
        });
        assert_ne!(colours[1], colours[2], "{page} has no dark form");
        // The console holds script errors, and what the content security policy has blocked.
        let console = self.call("se/log", json!({ "type": "browser" }));
        let is_refusal = |line: &&Value| {
            line["message"]
                .as_str()
                .unwrap()
                .contains("responded with a status of 4")
        };
        let complaints: Vec<&Value> = console
            .as_array()
            .unwrap()
            .iter()
            .filter(|line| !is_refusal(line))
            .collect();
        assert!(complaints.is_empty(), "{page}: {complaints:?}");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.client.try_send("DELETE", &self.session, &[], b"");
    }
}
