//! Crates with programs, a loopback, several crates or unsafe code, from import to grading.

use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};

use crate::host::without;
use crate::support::{Run, Workspace, repository};

const HEAD: &str = "format = 1\ntitle = 'T'\nstatement = 'S'\ncrate.name = 'tool'\n";

fn package(name: &str, rest: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n{rest}")
}

fn score(workspace: &Workspace, problem: &str, solution: &str) -> f64 {
    let run = workspace.run(&["run", problem, solution, "--format=json"]);
    run.json()["score"].as_f64().unwrap()
}

fn cargo_test(workspace: &Workspace, folder: &str) -> Run {
    let mut cargo = workspace.program(env!("CARGO"));
    cargo.args(["test", "--offline", "--workspace"]);
    Run::of(cargo.current_dir(workspace.path(folder)))
}

#[test]
#[ignore = "needs user namespaces"]
fn a_loopback_does_not_reach_the_hosts_listeners() {
    let workspace = Workspace::new();
    let stream = TcpListener::bind("127.0.0.1:0").unwrap();
    let datagram = UdpSocket::bind("127.0.0.1:0").unwrap();
    let by_path = UnixListener::bind(workspace.path("socket")).unwrap();
    let name = workspace.path("abstract").display().to_string();
    let by_name = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let tests = format!(
        "use std::net::*; use std::os::{{linux::net::*, unix::net::{{SocketAddr, UnixStream}}}};
        #[test] fn stream() {{ TcpStream::connect(\"{}\").unwrap_err(); }}
        #[test] fn datagram() {{ UdpSocket::bind(\"127.0.0.1:0\").unwrap().send_to(b\"x\", \"{}\").unwrap(); }}
        #[test] fn by_path() {{ UnixStream::connect({:?}).unwrap_err(); }}
        #[test] fn by_name() {{ UnixStream::connect_addr(&SocketAddr::from_abstract_name({name:?}).unwrap()).unwrap_err(); }}",
        stream.local_addr().unwrap(),
        datagram.local_addr().unwrap(),
        workspace.path("socket"),
    );
    let keys = "limits.network = 'loopback'\nexamples = [{ rust.file = 'tests.rs' }]";
    workspace
        .write("p.toml", format!("{HEAD}{keys}"))
        .write("tests.rs", tests)
        .write("mine.rs", "");
    workspace.run(&["run", "p.toml", "mine.rs"]).exits(0);

    stream.set_nonblocking(true).unwrap();
    datagram.set_nonblocking(true).unwrap();
    by_path.set_nonblocking(true).unwrap();
    by_name.set_nonblocking(true).unwrap();
    let errors = [
        stream.accept().unwrap_err(),
        datagram.recv(&mut [0]).unwrap_err(),
        by_path.accept().unwrap_err(),
        by_name.accept().unwrap_err(),
    ];
    assert_eq!(errors.map(|it| it.kind()), [ErrorKind::WouldBlock; 4]);
}

#[test]
#[ignore = "needs user namespaces"]
fn no_process_outlives_its_test() {
    let workspace = Workspace::new();
    let marker = workspace.path("marker").display().to_string();
    // Each test needs the port, which a process that an earlier test left would still hold.
    let test = format!(
        "{{ std::net::TcpListener::bind(\"127.0.0.1:7000\").unwrap();
        Command::new(env!(\"CARGO_BIN_EXE_tool\")).arg({marker:?}).status().unwrap();
        while std::net::TcpStream::connect(\"127.0.0.1:7000\").is_err() {{}} }}"
    );
    let program = "use std::{env::args, os::unix::process::CommandExt, process::Command};
        fn main() {
            if args().len() == 2 {
                let mut again = Command::new(args().next().unwrap());
                again.args(args()).process_group(0).spawn().unwrap();
            } else {
                std::net::TcpListener::bind(\"127.0.0.1:7000\").unwrap().incoming().count();
            }
        }";
    let keys = "limits = { network = 'loopback', processes = 3 }\nreference.file = 'mine.rs'\n\
        examples = [{ rust.file = 'tests.rs' }]";
    workspace
        .write("p.toml", format!("{HEAD}{keys}"))
        .write("mine.rs", program)
        .write(
            "tests.rs",
            format!("use std::process::Command; #[test] fn a() {test} #[test] fn b() {test}"),
        );
    workspace
        .run(&["run", "p.toml", "mine.rs", "--jobs=1"])
        .exits(0);
    let commands = glob::glob("/proc/*/cmdline").unwrap().flatten();
    let mut commands = commands.filter_map(|it| std::fs::read_to_string(it).ok());
    assert_eq!(commands.find(|it| it.contains(&marker)), None);
}

#[test]
#[ignore = "needs a host with both sandbox routes"]
fn a_host_without_namespaces_gives_the_cure_and_no_verdict() {
    let workspace = Workspace::new();
    let reference = repository("problems/nim-server/reference.rs");
    let judge = ["run", "nim-server", reference.to_str().unwrap()];
    let on_that_host = |args: &[&str]| without(&[libc::SYS_unshare], &workspace, args);
    on_that_host(&judge).exits(3).says("sysctl");
    on_that_host(&["doctor"])
        .exits(0)
        .says("Only a problem with `limits.processes` or `limits.network` needs this");
    on_that_host(&["start", "rust-by-games"]).exits(0);
    let on_landlock = [&judge[..], &["--sandbox=landlock"]].concat();
    workspace.run(&on_landlock).exits(3).says("leave out");
}

#[test]
#[ignore = "needs user namespaces"]
fn a_program_is_imported_started_packed_and_graded() {
    let test = "use std::process::Command;
        #[test] fn doubles() {
            let output = Command::new(env!(\"CARGO_BIN_EXE_tool\")).arg(\"4\").output().unwrap();
            assert_eq!(output.stdout, b\"8\\n\");
        }
        #[test] fn listens() {
            std::net::TcpListener::bind(\"127.0.0.1:0\").unwrap();
            assert_eq!(tool::double(21), 42, \"MARKER\");
        }";
    let library = "pub fn double(n: u8) -> u8 { n * 2 }";
    let program = "fn main() {
        println!(\"{}\", tool::double(std::env::args().nth(1).unwrap().parse().unwrap()));
    }";
    let workspace = Workspace::new();
    workspace
        .write("tool/Cargo.toml", package("tool", ""))
        .write("tool/src/lib.rs", library)
        .write("tool/src/main.rs", "fn main() { todo!() }")
        .write("tool/solution/src/main.rs", program)
        .write("tool/tests/cli.rs", test);
    workspace
        .run(&["import", "tool", "--hide=listens", "--out=made"])
        .exits(0);
    assert_eq!(score(&workspace, "made", "tool"), 50.0);

    workspace.run(&["pack", "made", "--out=handout"]).exits(0);
    assert!(!workspace.read_all("handout").contains("MARKER"));
    for student in ["class/done", "class/idle"] {
        workspace
            .run(&["start", "handout/made", "--out", student])
            .exits(0);
    }
    workspace.write("class/done/src/main.rs", program);
    cargo_test(&workspace, "class/done").exits(0);
    workspace
        .run(&["run", "handout/made", "class/done"])
        .exits(0);
    workspace
        .run(&["run", "handout/made", "class/idle"])
        .exits(1);

    let assignment = "format = 1\ntitle = 'W'\nproblems = [{ problem = 'made', points = 10 }]";
    workspace.write("week.toml", assignment);
    workspace
        .run(&["check", "week.toml", "class/idle"])
        .says("5/10");
    workspace
        .run(&["grade", "week.toml", "class", "--out=results"])
        .exits(0);
    let grades = workspace.read("results/grades.csv");
    let total_of = |id: &str| {
        let row = grades.lines().find(|it| it.starts_with(id)).unwrap();
        row.split(',').find_map(|it| it.parse::<u8>().ok())
    };
    assert_eq!([total_of("done"), total_of("idle")], [Some(10), Some(5)]);
}

#[test]
fn a_crate_of_a_workspace_is_judged_with_the_students_other_crate() {
    let workspace = Workspace::new();
    let price = "pub fn price(item: &str) -> usize { item.len() }";
    let bill = "pub fn bill(item: &str) -> usize { 2 * store::price(item) }";
    let needs_store = "[dependencies]\nstore = { path = '../store' }";
    for (folder, price, bill) in [
        (
            "course",
            price.replace("item.len()", "todo!()"),
            bill.replace("2 *", "0 *"),
        ),
        ("solved", price.to_owned(), bill.to_owned()),
    ] {
        let write = |name: &str, text: &str| {
            workspace.write(&format!("{folder}/{name}"), text);
        };
        write("Cargo.toml", "[workspace]\nmembers = ['store', 'app']");
        write("store/Cargo.toml", &package("store", ""));
        write("store/src/lib.rs", &price);
        write(
            "store/tests/it.rs",
            "#[test] fn tea() { assert_eq!(store::price(\"tea\"), 3); }",
        );
        write("app/Cargo.toml", &package("app", needs_store));
        write("app/src/lib.rs", &bill);
        write(
            "app/tests/it.rs",
            "#[test] fn tea() { assert_eq!(app::bill(\"tea\"), 6); }",
        );
    }
    workspace
        .run(&["import", "course", "--solution=solved", "--out=made"])
        .exits(0);
    workspace.run(&["start", "made/app", "--out=mine"]).exits(0);
    workspace.write("mine/src/lib.rs", bill);
    assert_eq!(score(&workspace, "made/app", "mine"), 0.0);
    workspace.write("mine/crates/store/src/lib.rs", price);
    assert_eq!(score(&workspace, "made/app", "mine"), 100.0);
    cargo_test(&workspace, "mine").exits(0);
}

#[test]
fn a_solution_with_unsafe_code_turns_the_sanitizer_on() {
    let solved = "pub fn one() -> u8 { unsafe { *Box::from_raw(Box::into_raw(Box::new(1))) } }";
    let workspace = Workspace::new();
    workspace
        .write("raw/Cargo.toml", package("raw", ""))
        .write("raw/src/lib.rs", "pub fn one() -> u8 { todo!() }")
        .write("raw/solution/src/lib.rs", solved)
        .write(
            "raw/tests/it.rs",
            "#[test] fn one() { assert_eq!(raw::one(), 1); }",
        )
        .write("leaks.rs", solved.replace("Box::from_raw", ""));
    workspace.run(&["import", "raw", "--out=made"]).exits(0);
    workspace
        .run(&["run", "made", "leaks.rs"])
        .exits(1)
        .says("a leak");
}

#[test]
fn one_week_is_imported_with_a_solution_that_has_only_that_week() {
    let starter = "pub fn first() -> u8 { todo!() }\npub fn second() -> u8 { todo!() }";
    let tests = "mod week1 { #[test] fn t() { assert_eq!(term::first(), 1); } }
        mod week2 { #[test] fn t() { assert_eq!(term::second(), term::not_yet_written()); } }";
    let workspace = Workspace::new();
    workspace
        .write("term/Cargo.toml", package("term", ""))
        .write("term/src/lib.rs", starter)
        .write(
            "term/solution/src/lib.rs",
            starter.replacen("todo!()", "1", 1),
        )
        .write("term/tests/weeks.rs", tests);
    workspace
        .run(&["import", "term", "--only=week1::*", "--out=made"])
        .exits(0)
        .says("1 public test");
    assert_eq!(score(&workspace, "made", "term/solution"), 100.0);
    assert_eq!(score(&workspace, "made", "term"), 0.0);
}
