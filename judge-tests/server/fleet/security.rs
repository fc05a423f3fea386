//! A broker that wants a password, a certificate or a `.creds` file.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use nkeys::KeyPair;
use serde_json::{Value, json};

use crate::rig::{Broker, RIGHT, Site, Worker};
use crate::support::{Run, Workspace};

fn assert_refused(args: &[&str], status: i32, why: &str) {
    let mut worker = Worker::start(args);
    assert_eq!(worker.process.status(), Some(status), "{args:?}");
    assert!(
        worker.count(why) > 0 && worker.count("hunter") == 0,
        "{}",
        worker.process.log()
    );
}

fn assert_judges(args: &[&str]) {
    let site = Site::teaching(&[], &[args, &["--log-level", "debug"]].concat());
    let worker = Worker::start(args);
    assert_eq!(
        site.token_holder("student", "student").judged("sum", RIGHT)["verdict"],
        "accepted"
    );
    assert!(worker.count("hunter") == 0 && !site.server.log().contains("hunter"));
}

fn make_certificates(home: &Workspace) {
    let common = "req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:P-256";
    let signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1";
    for (name, extra) in [
        ("ca", ""),
        ("stranger", ""),
        ("broker", signed),
        ("client", signed),
    ] {
        let line = format!("{common} -subj /CN={name} -keyout {name}.key -out {name}.pem {extra}");
        Run::of(home.program("openssl").args(line.split_whitespace())).exits(0);
    }
}

#[test]
#[ignore = "needs nats-server and openssl"]
fn tls_with_a_password_and_a_client_certificate() {
    let home = Workspace::new();
    make_certificates(&home);
    let [ca, stranger, certificate, key] = ["ca.pem", "stranger.pem", "client.pem", "client.key"]
        .map(|name| home.path(name).display().to_string());
    let settings = "authorization { user: judge, password: \"hunter@2\" }\n\
                    tls { cert_file: broker.pem, key_file: broker.key, ca_file: ca.pem, verify: true }";
    let broker = Broker::with(home, settings);
    let [right, wrong] = ["hunter%402", "hunter3"]
        .map(|word| format!("tls://judge:{word}@127.0.0.1:{}", broker.port));
    let with = |url, ca| {
        [
            "--queue",
            url,
            "--queue-ca",
            ca,
            "--queue-cert",
            &certificate,
            "--queue-key",
            &key,
        ]
    };
    assert_judges(&with(&right, &ca));
    assert_refused(&with(&wrong, &ca), 3, "cannot join the broker");
    assert_refused(&with(&right, &stranger), 3, "certificate");
    assert_refused(&with(&right, &ca)[..4], 3, "cannot join the broker");
    assert_refused(&with(&right, "missing.pem"), 2, "cannot read missing.pem");
    assert_refused(
        &["--queue", &Broker::start().url(), "--queue-ca", &ca],
        3,
        "cannot join the broker",
    );
    assert_refused(
        &["--queue", "judge:hunter2@127.0.0.1"],
        2,
        "write --queue like",
    );
}

fn jwt(issuer: &KeyPair, subject: &KeyPair, mut nats: Value) -> String {
    nats["version"] = 2.into();
    let claims =
        json!({ "iat": 1, "iss": issuer.public_key(), "sub": subject.public_key(), "nats": nats });
    let parts = [json!({ "typ": "JWT", "alg": "ed25519-nkey" }), claims];
    let signed = parts
        .map(|part| URL_SAFE_NO_PAD.encode(part.to_string()))
        .join(".");
    format!(
        "{signed}.{}",
        URL_SAFE_NO_PAD.encode(issuer.sign(signed.as_bytes()).unwrap())
    )
}

fn credentials(account: &KeyPair) -> String {
    let user = KeyPair::new_user();
    let block = |name: &str, text: String| {
        format!("-----BEGIN {name}-----\n{text}\n------END {name}------\n\n")
    };
    let token = jwt(
        account,
        &user,
        json!({ "type": "user", "subs": -1, "data": -1, "payload": -1 }),
    );
    block("NATS USER JWT", token) + &block("USER NKEY SEED", user.seed().unwrap())
}

#[test]
#[ignore = "needs nats-server"]
fn a_creds_file() {
    let operator = KeyPair::new_operator();
    let system = KeyPair::new_account();
    let account = KeyPair::new_account();
    let limits = [
        "subs",
        "conn",
        "data",
        "payload",
        "imports",
        "exports",
        "disk_storage",
        "streams",
        "consumer",
    ];
    let limits: Value = limits.into_iter().map(|name| (name, -1)).collect();
    let settings = format!(
        "operator: \"{}\"\nsystem_account: {}\nresolver: MEMORY\nresolver_preload {{ {1}: \"{}\", {}: \"{}\" }}",
        jwt(&operator, &operator, json!({ "type": "operator" })),
        system.public_key(),
        jwt(&operator, &system, json!({ "type": "account" })),
        account.public_key(),
        jwt(
            &operator,
            &account,
            json!({ "type": "account", "limits": limits })
        ),
    );
    let broker = Broker::with(Workspace::new(), &settings);
    let files = [
        ("known", credentials(&account)),
        ("unknown", credentials(&KeyPair::new_account())),
        ("text", "?".into()),
    ];
    let [known, unknown, text] = files.map(|(name, text)| {
        broker
            .home
            .write(name, text)
            .path(name)
            .display()
            .to_string()
    });
    let url = broker.url();
    assert_judges(&["--queue", &url, "--queue-credentials", &known]);
    assert_refused(
        &["--queue", &url, "--queue-credentials", &unknown],
        3,
        "cannot join the broker",
    );
    assert_refused(
        &["--queue", &url, "--queue-credentials", &text],
        2,
        "not a NATS .creds file",
    );
    assert_refused(&["--queue", &url], 3, "cannot join the broker");
}
