//! Faults of the host give the right verdict or exit 3 with a cure, and the judge leaves nothing
//! behind.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::support::{RJUDGE, Run, Workspace, eventually};

const JUDGE: [&str; 4] = ["run", "p.toml", "mine.rs", "--format=json"];
const NOBODY: u32 = 65534;

/// A workspace with a problem and a solution whose body is `body`. It is right if that gives `n`.
fn judging(body: &str) -> Workspace {
    let workspace = Workspace::new();
    let problem = "format = 1\ntitle = 'T'\nstatement = 'S'\n\
        signature = 'fn same(n: u8) -> u8'\nlimits.time = '600s'\n\
        constraints.n = '1..=20'\nreference.source = 'fn same(n: u8) -> u8 { n + 0 }'";
    workspace
        .write("p.toml", problem)
        .write("mine.rs", format!("fn same(n: u8) -> u8 {{ {body} }}"));
    workspace
}

/// With a cache of its own, so that it has to compile.
fn cold(workspace: &Workspace, mut command: Command) -> Command {
    command.env("RJUDGE_CACHE_DIR", workspace.path("cache"));
    command
}

/// Runs `script`, in which `"$@"` judges.
fn in_shell(workspace: &Workspace, launcher: &[&str], script: &str) -> Run {
    let words = [launcher, &["sh", "-c", script, "sh", RJUDGE], &JUDGE].concat();
    Run::of(cold(workspace, workspace.program(words[0])).args(&words[1..]))
}

#[track_caller]
fn is_right_or_a_host_fault(run: Run) {
    assert!(
        run.status == Some(0) || (run.status == Some(3) && run.stderr.contains("error:")),
        "{}",
        run.text()
    );
}

/// The ids and first arguments of the processes that work in this workspace's `TMPDIR`.
pub fn launchers_in(workspace: &Workspace) -> Vec<(Pid, String)> {
    let describe = |process: PathBuf| {
        fs::read_link(process.join("cwd"))
            .ok()
            .filter(|folder| folder.starts_with(workspace.root().join("tmp")))?;
        let name = fs::read_to_string(process.join("cmdline"))
            .ok()?
            .split('\0')
            .next()?
            .to_owned();
        Some((
            Pid::from_raw(process.file_name()?.to_str()?.parse().ok()?)?,
            name,
        ))
    };
    fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| describe(entry.path()))
        .collect()
}

fn start_endless() -> (Workspace, Child) {
    let workspace = judging("loop { std::thread::park() }");
    let judge = workspace
        .command(&JUDGE)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually("a solution runs", || {
        launchers_in(&workspace)
            .iter()
            .any(|(_, name)| name == "solution")
    });
    (workspace, judge)
}

#[test]
fn an_interrupted_or_killed_judge_leaves_no_process() {
    for signal in [Signal::INT, Signal::KILL] {
        let (workspace, mut judge) = start_endless();
        kill_process(Pid::from_child(&judge), signal).unwrap();
        let status = judge.wait().unwrap();
        eventually("its processes are gone", || {
            launchers_in(&workspace).is_empty()
        });
        if signal == Signal::INT {
            assert_eq!(
                (status.code(), workspace.temporary_files()),
                (Some(130), Vec::new())
            );
        }
    }
}

#[test]
fn a_killed_launcher_is_no_verdict() {
    let (workspace, judge) = start_endless();
    for (launcher, _) in launchers_in(&workspace)
        .into_iter()
        .filter(|(_, name)| name == "rjudge-launcher")
    {
        let _ = kill_process(launcher, Signal::KILL);
    }
    let output = judge.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(
        String::from_utf8(output.stdout)
            .unwrap()
            .contains("judge-error")
    );
    eventually("its processes are gone", || {
        launchers_in(&workspace).is_empty()
    });
}

#[test]
fn a_cache_is_private_shared_by_judges_and_mended() {
    let workspace = judging("n");
    let judge = || Run::of(&mut cold(&workspace, workspace.command(&JUDGE))).exits(0);
    std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(judge))));
    let folder = workspace.path("cache/entries");
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o077, 0);
    let entries: Vec<PathBuf> = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(entries.len() >= 4, "{entries:?}");
    for (position, entry) in entries.iter().enumerate() {
        let mut bytes = fs::read(entry).unwrap();
        let middle = bytes.len() / 2;
        if position % 2 == 0 {
            bytes[middle] ^= 1
        } else {
            bytes.truncate(middle)
        }
        fs::write(entry, bytes).unwrap();
    }
    judge();
}

#[test]
fn a_cache_stays_near_its_limit() {
    let workspace = judging("n");
    for round in 0..6 {
        workspace.write(
            "mine.rs",
            format!("fn same(n: u8) -> u8 {{ n.max({round}) }}"),
        );
        is_judged(Run::of(
            cold(&workspace, workspace.command(&JUDGE)).env("RJUDGE_CACHE_LIMIT", "3MiB"),
        ));
    }
    let sizes = workspace
        .path("cache/entries")
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().metadata().unwrap().len());
    assert!((1 << 20..=3 << 20).contains(&sizes.sum::<u64>()));
}

fn is_judged(run: Run) {
    assert!(matches!(run.status, Some(0 | 1)), "{}", run.text());
}

#[test]
fn a_changed_reference_or_test_file_is_noticed() {
    let workspace = Workspace::new();
    workspace.write(
        "p.toml",
        "format = 1\ntitle = 'T'\nstatement = 'S'\ntests = [{ files = '1.in' }]",
    );
    workspace
        .write("mine.rs", "fn main() { print!(\"a\") }")
        .write("1.in", "");
    workspace.write("1.ans", "a").run(&JUDGE).exits(0);
    workspace.write("1.ans", "b").run(&JUDGE).exits(1);
    workspace.write(
        "p.toml",
        workspace.read("p.toml") + "\nreference.file = 'r.rs'",
    );
    workspace
        .write("r.rs", "fn main() { print!(\"b\") }")
        .run(&JUDGE)
        .exits(1);
    workspace
        .write("r.rs", "fn main() { print!(\"c\") }")
        .run(&JUDGE)
        .exits(2);
}

fn sysroot() -> PathBuf {
    Run::of(Command::new("rustc").arg("--print=sysroot"))
        .stdout
        .trim()
        .into()
}

fn path_with(folder: &Path) -> String {
    format!("{}:/usr/bin:/bin", folder.display())
}

#[test]
fn no_home_and_no_usable_cache_still_judge() {
    let workspace = judging("n");
    let mut bare = workspace.command(&JUDGE);
    Run::of(
        bare.env_clear()
            .env("PATH", path_with(&sysroot().join("bin"))),
    )
    .exits(0);
    Run::of(
        workspace
            .command(&JUDGE)
            .env("RJUDGE_CACHE_DIR", workspace.path("mine.rs/cache")),
    )
    .exits(0);
}

#[test]
fn a_missing_tool_or_folder_names_its_cure() {
    let workspace = judging("n");
    let without_linker =
        |args: &[&str]| Run::of(workspace.command(args).env("PATH", sysroot().join("bin")));
    without_linker(&JUDGE)
        .exits(3)
        .says("build-essential")
        .says("judge-error");
    without_linker(&["doctor"]).exits(3).says("build-essential");
    workspace.write_script("bin/cc", "#!/bin/sh\nexit 1");
    let path = format!(
        "{}:{}",
        workspace.path("bin").display(),
        path_with(&sysroot().join("bin"))
    );
    Run::of(workspace.command(&JUDGE).env("PATH", path))
        .exits(3)
        .says("build-essential");
    Run::of(
        workspace
            .command(&JUDGE)
            .env("PATH", "/none")
            .env("CARGO_HOME", "/none"),
    )
    .exits(3)
    .says("rustup.rs");
    Run::of(workspace.command(&JUDGE).env("TMPDIR", "/none/such"))
        .exits(3)
        .says("TMPDIR");
    workspace.run(&["doctor"]).exits(0).says("Ready to judge");
}

#[test]
fn a_linker_reads_its_own_sysroot_and_nothing_else_beside_it() {
    let workspace = judging("n");
    let sysroot_file = format!(
        "conda/{}-conda-linux-gnu/sysroot/libc.a",
        std::env::consts::ARCH
    );
    let linker = format!(
        "#!/bin/sh\ncat '{}' && ! cat '{}' && exec /usr/bin/cc \"$@\"",
        workspace.path(&sysroot_file).display(),
        workspace.path("conda/course/secret").display(),
    );
    workspace
        .write(&sysroot_file, "")
        .write("conda/course/secret", "")
        .write_script("conda/bin/cc", &linker);
    let path = format!(
        "{}:{}",
        workspace.path("conda/bin").display(),
        path_with(&sysroot().join("bin"))
    );
    Run::of(workspace.command(&JUDGE).env("PATH", path)).exits(0);
}

#[test]
#[ignore = "needs both sandbox routes, and fetches and builds crates"]
fn tokio_runs_with_all_its_features() {
    let problem = "format = 1\ntitle = 'T'\nstatement = 'S'\n\
        examples = [{ input = '', output = 'ok ok' }]\n\
        build.crates.tokio = { version = '1.55.0', features = ['full'] }";
    let source = r#"
        use tokio::io::{AsyncReadExt, AsyncWriteExt};
        use tokio::runtime::Builder;
        fn main() {
            for mut builder in [Builder::new_current_thread(), Builder::new_multi_thread()] {
                builder.enable_all().build().unwrap().block_on(async {
                    let (mut near, mut far) = tokio::net::UnixStream::pair().unwrap();
                    tokio::spawn(async move {
                        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
                        near.write_all(b"ok").await.unwrap();
                    });
                    let mut text = String::new();
                    far.read_to_string(&mut text).await.unwrap();
                    tokio::task::spawn_blocking(move || print!("{text} ")).await.unwrap();
                });
            }
        }"#;
    let workspace = Workspace::new();
    workspace.write("p.toml", problem).write("mine.rs", source);
    for route in ["landlock", "namespaces"] {
        workspace
            .run(&[&JUDGE[..], &["--sandbox", route]].concat())
            .exits(0);
    }
}

#[test]
fn low_limits_never_give_a_wrong_verdict() {
    for limit in [
        "-n 12",
        "-n 18",
        "-n 24",
        "-n 32",
        "-f 100",
        "-f 3000",
        "-v 1000000",
        "-s 1000",
    ] {
        is_right_or_a_host_fault(in_shell(
            &judging("n"),
            &[],
            &format!("ulimit {limit}; exec \"$@\""),
        ));
    }
}

#[test]
fn a_closed_stdout_keeps_the_exit_status() {
    let workspace = judging("n");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(
        Run::of(workspace.command(&JUDGE).stdout(writer))
            .exits(0)
            .stderr,
        ""
    );
    Run::of(
        workspace
            .command(&JUDGE)
            .stdout(fs::File::create("/dev/full").unwrap()),
    )
    .exits(3)
    .says("cannot write");
}

#[test]
#[ignore = "needs user namespaces, to mount small and noexec folders"]
fn full_read_only_and_noexec_folders() {
    let mounted = |options: &str, folder: &str| {
        let script = format!(
            "mkdir -p {folder} && mount -t tmpfs -o {options} none {folder} && exec \"$@\""
        );
        in_shell(
            &judging("n"),
            &["unshare", "--user", "--map-root-user", "--mount"],
            &script,
        )
    };
    mounted("noexec", "$TMPDIR").exits(0);
    mounted("ro", "cache").exits(0);
    mounted("size=8k", "cache").exits(0);
    for size in [
        "size=4k",
        "size=40k",
        "size=400k",
        "size=900k",
        "nr_inodes=4",
        "nr_inodes=12",
    ] {
        is_right_or_a_host_fault(mounted(size, "$TMPDIR"));
    }
    mounted("size=4k", "$TMPDIR").exits(3).says("TMPDIR");
}

/// Runs the judge from a thread on which `calls` fail, as they do on a host that lacks them.
pub fn without(calls: &[i64], workspace: &Workspace, args: &[&str]) -> Run {
    let rules = calls.iter().map(|call| (*call, Vec::new())).collect();
    let arch = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        SeccompAction::Errno(libc::ENOSYS as u32),
        arch,
    );
    let filter = BpfProgram::try_from(filter.unwrap()).unwrap();
    let run = || {
        seccompiler::apply_filter(&filter)
            .map(|()| Run::of(&mut cold(workspace, workspace.command(args))))
    };
    std::thread::scope(|scope| scope.spawn(run).join().unwrap().unwrap())
}

const LANDLOCK: i64 = libc::SYS_landlock_create_ruleset;

#[test]
#[ignore = "needs a host with both sandbox routes"]
fn either_route_serves_alone() {
    assert_eq!(
        without(&[libc::SYS_unshare], &judging("n"), &JUDGE)
            .exits(0)
            .json()["sandbox"],
        "landlock"
    );
    assert_eq!(
        without(&[LANDLOCK], &judging("n"), &JUDGE).exits(0).json()["sandbox"],
        "namespaces"
    );
}

#[test]
fn with_neither_route_it_refuses_unless_told() {
    let workspace = judging("n");
    let calls = [LANDLOCK, libc::SYS_unshare];
    without(&calls, &workspace, &JUDGE)
        .exits(3)
        .says("Linux 5.13")
        .says("user namespaces")
        .says("--sandbox none");
    without(&calls, &workspace, &["doctor"])
        .exits(3)
        .says("cannot judge yet");
    let unfenced = without(
        &calls,
        &workspace,
        &[&JUDGE[..], &["--sandbox=none"]].concat(),
    );
    assert_eq!(unfenced.exits(0).json()["sandbox"], "none");
}

/// A copy of the toolchain that any user can read, by links where the file system allows.
fn copy_toolchain(to: &Path) {
    fs::create_dir_all(to.join("bin")).unwrap();
    fs::copy(sysroot().join("bin/rustc"), to.join("bin/rustc")).unwrap();
    let copied = |flags: &str| {
        Command::new("cp")
            .arg(flags)
            .arg(sysroot().join("lib"))
            .arg(to)
            .output()
            .unwrap()
    };
    assert!(copied("-al").status.success() || copied("-a").status.success());
}

#[test]
#[ignore = "copies the toolchain"]
fn a_toolchain_that_changes_is_not_served_from_the_cache() {
    let workspace = judging("n");
    copy_toolchain(&workspace.path("toolchain"));
    let judge = || {
        Run::of(
            cold(&workspace, workspace.command(&JUDGE))
                .env("PATH", path_with(&workspace.path("toolchain/bin"))),
        )
    };
    let entries = || workspace.path("cache/entries").read_dir().unwrap().count();
    judge().exits(0);
    let before = entries();
    fs::File::open(workspace.path("toolchain/bin/rustc"))
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    judge().exits(0);
    assert_eq!(entries(), 2 * before);
}

#[test]
#[ignore = "needs both sandbox routes, and copies the toolchain"]
fn an_ordinary_user_is_contained_on_both_routes() {
    let shared = Workspace::new();
    copy_toolchain(&shared.path("toolchain"));
    fs::copy(RJUDGE, shared.path("rjudge")).unwrap();
    symlink(shared.path("toolchain/bin/rustc"), shared.path("rustc")).unwrap();
    let run = |workspace: &Workspace, args: &[&str]| {
        let mut command = workspace.program(shared.path("rjudge"));
        command
            .args(args)
            .env("PATH", path_with(&shared.path("")))
            .env("RJUDGE_CACHE_DIR", shared.root().join("tmp"));
        if rustix::process::geteuid().is_root() {
            let owned = [workspace.root(), shared.root(), &shared.root().join("tmp")];
            Run::of(Command::new("chown").arg(NOBODY.to_string()).args(owned)).exits(0);
            Run::of(
                Command::new("chown")
                    .args(["-R", &NOBODY.to_string()])
                    .arg(workspace.root()),
            )
            .exits(0);
            command.uid(NOBODY).gid(NOBODY);
        }
        Run::of(&mut command)
    };
    for route in ["landlock", "namespaces"] {
        for name in ["containment", "limits"] {
            crate::cases::check_with(name, route, &run);
        }
    }
}
