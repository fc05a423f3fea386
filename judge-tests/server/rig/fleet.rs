//! A real NATS broker, and workers.

use super::{Daemon, Site, free_port};
use crate::support::{Workspace, eventually};

pub struct Broker {
    pub process: Daemon,
    pub home: Workspace,
    pub port: u16,
}

impl Broker {
    /// `settings` is in nats-server's own format, and may name files in `home`.
    pub fn with(home: Workspace, settings: &str) -> Self {
        let port = free_port();
        home.write(
            "nats.conf",
            format!("listen: 127.0.0.1:{port}\njetstream {{ store_dir: store }}\n{settings}"),
        );
        Self {
            process: Self::launch(&home),
            home,
            port,
        }
    }

    pub fn start() -> Self {
        Self::with(Workspace::new(), "")
    }

    /// The members of a cluster.
    pub fn cluster() -> [Self; 3] {
        let ports = [free_port(), free_port(), free_port()];
        let routes = ports
            .map(|port| format!("nats://127.0.0.1:{port}"))
            .join(", ");
        ports.map(|port| {
            let cluster = format!("name: test, listen: 127.0.0.1:{port}, routes: [{routes}]");
            let settings = format!("server_name: member-{port}\ncluster {{ {cluster} }}");
            Self::with(Workspace::new(), &settings)
        })
    }

    pub fn launch(home: &Workspace) -> Daemon {
        let mut process = Daemon::start(
            home,
            home.program("nats-server").args(["-js", "-c", "nats.conf"]),
        );
        process.wait_until_it_says("Server is ready");
        process
    }

    pub fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    pub fn site(&self, files: &[(&str, &str)]) -> Site {
        Site::teaching(files, &["--queue", &self.url()])
    }

    pub fn worker(&self) -> Worker {
        Worker::start(&["--queue", &self.url(), "--jobs", "1"])
    }
}

/// It has a folder and a `TMPDIR` of its own.
pub struct Worker {
    pub process: Daemon,
    pub home: Workspace,
}

impl Worker {
    pub fn start(args: &[&str]) -> Self {
        let home = Workspace::new();
        Self {
            process: Daemon::start(&home, home.command(&["worker"]).args(args)),
            home,
        }
    }

    pub fn count(&self, words: &str) -> usize {
        self.process.log().matches(words).count()
    }

    pub fn wait_until_busy(&self) {
        eventually("the worker has a job", || {
            self.count("took a job") > self.count("finished a job")
        });
    }
}
