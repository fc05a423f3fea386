//! Asks git when files were committed.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use rjudge_base::{Bytes, Mistake, shorten};
use rjudge_engine::build::toolchain::{on_path, paths_for};
use rjudge_sandbox::{Access, Cell, Command, Program, RunLimits, Sandbox};

/// Files are followed back through at most this many commits that only moved them.
const MAX_MOVES: usize = 20;
/// A note quotes this much of git's error.
const MAX_QUOTED_CHARS: usize = 200;
const GIT_LIMITS: RunLimits = RunLimits {
    cpu: Duration::from_secs(10),
    idle: Duration::from_secs(10),
    memory: Bytes::mib(1024),
    file_size: Bytes::mib(1),
};

pub struct Repository<'a> {
    pub sandbox: Sandbox,
    pub git_folder: &'a Path,
}

struct Commit {
    time: Timestamp,
    id: String,
}

impl Repository<'_> {
    pub async fn time_of_head(&self) -> Result<Timestamp, Mistake> {
        Ok(self.last_commit("HEAD", &[]).await?.time)
    }

    /// When the text of any of `paths` last changed. It looks no further back than to the first
    /// commit that is not late.
    pub async fn time_of_change(
        &self,
        mut paths: Vec<String>,
        is_late: impl Fn(Timestamp) -> bool,
    ) -> Result<Timestamp, Mistake> {
        let mut commit = self.last_commit("HEAD", &paths).await?;
        for _ in 0..MAX_MOVES {
            if !is_late(commit.time) {
                break;
            }
            let parents = self
                .run(&["rev-parse", &format!("{}^@", commit.id)])
                .await?;
            let parents: Vec<&str> = parents.lines().collect();
            if parents.is_empty() && self.git_folder.join("shallow").is_file() {
                return Err("it is a shallow clone; run `git fetch --unshallow` in it".into());
            }
            let [parent] = parents[..] else { break };
            let compare = [
                "diff-tree",
                "-r",
                "-z",
                "--raw",
                "-M100%",
                parent,
                &commit.id,
            ];
            let Some(earlier) = paths_before(&self.run(&compare).await?, &paths) else {
                break;
            };
            paths = earlier;
            commit = self.last_commit(parent, &paths).await?;
        }
        Ok(commit.time)
    }

    /// The last commit up to `start` that touched any of `paths`.
    async fn last_commit(&self, start: &str, paths: &[String]) -> Result<Commit, Mistake> {
        let mut arguments = vec!["rev-list", "--max-count=1", "--timestamp", start, "--"];
        arguments.extend(paths.iter().map(String::as_str));
        let log = self.run(&arguments).await?;
        let found = log.lines().last().and_then(|line| {
            let (seconds, id) = line.split_once(' ')?;
            Some((Timestamp::from_second(seconds.parse().ok()?).ok()?, id))
        });
        let (time, id) = found.ok_or_else(|| match log.lines().next() {
            Some(line) => shorten(line, MAX_QUOTED_CHARS),
            None => "it is in no commit".to_owned(),
        })?;
        Ok(Commit {
            time,
            id: id.to_owned(),
        })
    }

    /// Git runs in the sandbox, because it obeys settings that a student may have written.
    async fn run(&self, arguments: &[&str]) -> Result<String, Mistake> {
        let git = on_path("git").next().ok_or("git is not on PATH")?;
        let readable = [paths_for(&git), vec![self.git_folder.to_owned()]].concat();
        let mut cell = Cell::open(self.sandbox, Access::Tool(readable)).map_err(|error| error.0)?;
        let env = vec![
            ("GIT_DIR", self.git_folder.into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            ("GIT_LITERAL_PATHSPECS", "1".into()),
            ("GIT_NO_LAZY_FETCH", "1".into()),
            ("GIT_ALLOW_PROTOCOL", "none".into()),
        ];
        let command = Command {
            args: arguments.iter().map(OsString::from).collect(),
            env,
            ..Command::new(Program::Path(&git), GIT_LIMITS)
        };
        Ok(cell.run(command).await.map_err(|error| error.0)?.log_text())
    }
}

/// Reads the output of `diff-tree --raw -z`, and returns where `paths` were before that commit.
/// Returns `None` unless the commit touched some of them, and changed the text of none.
fn paths_before(changes: &str, paths: &[String]) -> Option<Vec<String>> {
    let mut earlier = paths.to_vec();
    let mut touches_one = false;
    let mut fields = changes.split_terminator('\0');
    while let Some(header) = fields.next() {
        let [_, _, old_text, new_text, status] = Vec::from_iter(header.split(' '))[..] else {
            return None;
        };
        let from = fields.next()?;
        let to = if status.starts_with('R') {
            fields.next()?
        } else {
            from
        };
        if let Some(at) = paths.iter().position(|path| path == to) {
            if old_text != new_text {
                return None;
            }
            from.clone_into(&mut earlier[at]);
            touches_one = true;
        }
    }
    touches_one.then_some(earlier)
}
