//! A running `rjudge serve`, and its database.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection};
use sqlx::{AssertSqlSafe, ConnectOptions};

use super::{Client, Daemon, PASSWORD, SUM, free_port};
use crate::support::{Run, Workspace};

pub struct Site {
    pub server: Daemon,
    pub workspace: Workspace,
    pub url: String,
    args: Vec<String>,
}

fn serve(workspace: &Workspace, args: &[String]) -> Daemon {
    let mut command = workspace.command(&["serve"]);
    command
        .args(args)
        .env("RJUDGE_CLOCK_FILE", workspace.root().join("clock"));
    // A test may put a toolchain of its own there.
    let usual = std::env::var("PATH").unwrap();
    command.env(
        "PATH",
        format!("{}:{usual}", workspace.path("tools/bin").display()),
    );
    let mut server = Daemon::start(workspace, &mut command);
    server.wait_until_it_says(if args.iter().any(|arg| arg == "json") {
        "\"url\""
    } else {
        "The judge is at"
    });
    server
}

impl Site {
    pub fn start(workspace: Workspace, args: &[&str]) -> Self {
        let address = format!("127.0.0.1:{}", free_port());
        let args: Vec<String> = ["--listen", &address]
            .iter()
            .chain(args)
            .map(ToString::to_string)
            .collect();
        Self {
            server: serve(&workspace, &args),
            workspace,
            url: format!("http://{address}"),
            args,
        }
    }

    /// With a folder `course` that holds [`SUM`] and `files`.
    pub fn teaching(files: &[(&str, &str)], args: &[&str]) -> Self {
        let workspace = Workspace::new();
        for (name, text) in [("sum.toml", SUM)].iter().chain(files) {
            workspace.write(&format!("course/{name}"), text);
        }
        let site = Self::start(
            workspace,
            &[&["--problems", "course", "--no-bundled"], args].concat(),
        );
        site.wait_for_folder(0);
        site
    }

    pub fn with_sum() -> Self {
        Self::teaching(&[], &[])
    }

    /// Kills the server if it still runs.
    pub fn restart(&mut self) {
        self.server.kill();
        self.server = serve(&self.workspace, &self.args);
    }

    /// The same, with other flags than `--listen`.
    pub fn restart_with(&mut self, args: &[&str]) {
        self.args.splice(2.., args.iter().map(ToString::to_string));
        self.restart();
    }

    fn clock_offset(&self) -> SignedDuration {
        let text = std::fs::read_to_string(self.workspace.root().join("clock"));
        SignedDuration::from_millis(text.map_or(0, |text| text.parse().unwrap()))
    }

    /// The time on the server's clock.
    pub fn now(&self) -> Timestamp {
        Timestamp::now() + self.clock_offset()
    }

    /// Moves the server's clock, which then runs on.
    pub fn pass_minutes(&self, minutes: i64) {
        let offset = self.clock_offset() + SignedDuration::from_mins(minutes);
        let next = self.workspace.root().join("clock.next");
        std::fs::write(&next, offset.as_millis().to_string()).unwrap();
        std::fs::rename(next, self.workspace.root().join("clock")).unwrap();
    }

    /// Stops the server in order, and starts it again so many minutes later.
    pub fn be_down_for(&mut self, minutes: i64) {
        self.server.end(rustix::process::Signal::TERM);
        self.pass_minutes(minutes);
        self.restart();
    }

    fn readings(&self) -> usize {
        self.server.log().matches("read the folder").count()
    }

    fn wait_for_folder(&self, earlier_readings: usize) {
        crate::support::eventually("the folder is read", || self.readings() > earlier_readings);
    }

    /// Writes or removes a file of the folder, and waits until the server has looked at it.
    pub fn edit(&self, name: &str, text: Option<&str>) {
        let earlier = self.readings();
        let name = format!("course/{name}");
        match text {
            Some(text) => _ = self.workspace.write(&name, text),
            None => std::fs::remove_file(self.workspace.path(&name)).unwrap(),
        }
        self.wait_for_folder(earlier);
    }

    pub fn admin(&self, args: &[&str]) -> Run {
        Run::of(self.workspace.command(&["admin"]).args(args))
    }

    pub fn first_link(&self) -> String {
        self.server
            .log()
            .lines()
            .find(|line| line.contains("/join/"))
            .unwrap()
            .to_owned()
    }

    pub fn nobody(&self) -> Client {
        Client::new(&self.url)
    }

    /// A new account, with only a token.
    pub fn token_holder(&self, name: &str, role: &str) -> Client {
        let added = self.admin(&["add-user", name, "--role", role]).exits(0);
        self.nobody()
            .with_token(added.stdout.lines().last().unwrap())
    }

    /// A new account, with a token, [`PASSWORD`] and a session.
    pub fn member(&self, name: &str, role: &str) -> Client {
        let client = self.token_holder(name, role);
        let link = self
            .admin(&["reset-password", name, "--public-url", &self.url])
            .exits(0)
            .stdout;
        client.post(link.trim(), &[("password", PASSWORD)]).is(303);
        client
    }

    pub fn student(&self, name: &str) -> Client {
        self.member(name, "student")
    }

    pub fn instructor(&self) -> Client {
        self.member("teacher", "instructor")
    }

    pub fn unfinished_jobs(&self) -> u64 {
        let metrics = self.nobody().get("/metrics").is(200).text;
        let gauges = metrics
            .lines()
            .filter(|line| line.starts_with("rjudge_jobs{"));
        gauges
            .map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap())
            .sum()
    }

    #[track_caller]
    pub fn metric(&self, name: &str) -> u64 {
        let metrics = self.nobody().get("/metrics").is(200);
        metrics
            .between(&format!("\n{name} "), "\n")
            .parse()
            .unwrap()
    }

    #[track_caller]
    pub fn wait_until_readiness_says(&self, words: &str) {
        let nobody = self.nobody();
        crate::support::eventually(words, || {
            std::thread::sleep(std::time::Duration::from_millis(200));
            nobody.get("/readyz").text.contains(words)
        });
    }

    /// Counts the `rows` of the database: a table, perhaps with a `WHERE`.
    pub fn count(&self, rows: &str) -> i64 {
        self.database()
            .number(&format!("SELECT count(*) FROM {rows}"))
    }

    pub fn database(&self) -> Database {
        Database::open(&self.workspace.path("rjudge-data/rjudge.db"))
    }
}

pub struct Database {
    connection: SqliteConnection,
    runtime: tokio::runtime::Runtime,
}

impl Database {
    pub fn open(file: &Path) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        Self {
            connection: runtime
                .block_on(SqliteConnectOptions::new().filename(file).connect())
                .unwrap(),
            runtime,
        }
    }

    pub fn execute(&mut self, sql: &str) {
        self.runtime
            .block_on(sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut self.connection))
            .unwrap();
    }

    pub fn number(&mut self, sql: &str) -> i64 {
        self.runtime
            .block_on(sqlx::query_scalar(AssertSqlSafe(sql)).fetch_one(&mut self.connection))
            .unwrap()
    }
}
