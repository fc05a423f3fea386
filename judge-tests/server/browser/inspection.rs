//! Checks a page on a phone and a laptop, in light and dark, and keeps pictures of it.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use base64::Engine;
use serde_json::{Value, json};

use super::driver::{Browser, LAPTOP, Screen};

const AXE_PACKAGE: &str = "axe-core@4.14.1";

const PHONE: Screen = Screen {
    name: "phone",
    width: 375,
    height: 700,
    scheme: "light",
};
/// Each screen, and whether it is checked without `RJUDGE_ALL_SCREENS`. Two cover each size and scheme.
const SCREENS: [(Screen, bool); 4] = [
    (PHONE, true),
    (
        Screen {
            name: "phone-dark",
            scheme: "dark",
            ..PHONE
        },
        false,
    ),
    (
        Screen {
            name: "laptop-dark",
            scheme: "dark",
            ..LAPTOP
        },
        true,
    ),
    (LAPTOP, false),
];

const SERIOUS_FAULTS: &str = r#"
    const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
    const serious = violations.filter((it) => ["serious", "critical"].includes(it.impact));
    return serious.flatMap((it) => it.nodes.map((node) => `${it.id}: ${node.html.slice(0, 200)}`));
"#;

static AXE: LazyLock<String> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(AXE_PACKAGE);
    let script = folder.join("node_modules/axe-core/axe.min.js");
    if !script.exists() {
        let mut npm = Command::new("npm");
        npm.args([
            "install",
            "--ignore-scripts",
            "--no-audit",
            AXE_PACKAGE,
            "--prefix",
        ]);
        let output = npm.arg(folder).output().expect("npm is not installed");
        assert!(output.status.success(), "{output:?}");
    }
    std::fs::read_to_string(script).unwrap()
});

impl Browser {
    fn save_picture(&self, name: &str) {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("screenshots");
        std::fs::create_dir_all(&folder).unwrap();
        let clip = self.script(
            "return { x: 0, y: 0, scale: 1, width: innerWidth, height: document.documentElement.scrollHeight }",
        );
        let wishes =
            json!({ "clip": clip, "captureBeyondViewport": true, "optimizeForSpeed": true });
        let picture = self.devtools("Page.captureScreenshot", wishes);
        let picture =
            base64::engine::general_purpose::STANDARD.decode(picture["data"].as_str().unwrap());
        std::fs::write(folder.join(format!("{name}.png")), picture.unwrap()).unwrap();
    }

    #[track_caller]
    pub fn inspect(&self, page: &str) {
        self.devtools(
            "Runtime.evaluate",
            json!({ "expression": format!("{};0", *AXE) }),
        );
        let mut colours = Vec::new();
        let wants_all = std::env::var_os("RJUDGE_ALL_SCREENS").is_some();
        for (screen, _) in SCREENS
            .iter()
            .filter(|(_, is_usual)| *is_usual || wants_all)
        {
            self.pretend(screen);
            let name = format!("{page}-{}", screen.name);
            self.save_picture(&name);
            let width = self.script("return document.documentElement.scrollWidth");
            assert_eq!(width, screen.width, "{name} is too wide");
            assert_eq!(self.script(SERIOUS_FAULTS), json!([]), "{name}");
            colours.push(self.script("return getComputedStyle(document.body).backgroundColor"));
        }
        self.pretend(&LAPTOP);
        assert_ne!(colours[0], colours[1], "{page} has no dark form");
        // The console holds script errors, and what the content security policy has blocked.
        let console = self.call("se/log", json!({ "type": "browser" }));
        let is_refusal = |line: &&Value| {
            let message = line["message"].as_str().unwrap();
            message.contains("responded with a status of 4") || message.contains("net::ERR_")
        };
        let lines = console.as_array().unwrap().iter();
        let complaints: Vec<&Value> = lines.filter(|line| !is_refusal(line)).collect();
        assert!(complaints.is_empty(), "{page}: {complaints:?}");
    }
}
