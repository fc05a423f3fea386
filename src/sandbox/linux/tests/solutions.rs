//! What every solution may do, and what it learns of the host's files.

use std::io::Write;

use super::support::{assert_succeeded, command, contents, guest, input, routes, run, text};
use crate::linux::Cell;
use crate::linux::calls::FORK;
use crate::private_folder::PrivateFolder;
use crate::{Access, Command, Ending, MemoryFile, Stream};

const FORBIDDEN: Ending = Ending::Signalled(libc::SIGSYS);

/// Returns a cell for each route and each kind of access that a solution can have.
async fn cells() -> Vec<Cell> {
    let scratch = Some(rjudge_base::Bytes::kib(1));
    let mut cells = Vec::new();
    for route in routes().await {
        for access in [
            Access::Nothing,
            Access::Folder(crate::Grants {
                scratch,
                ..Default::default()
            }),
        ] {
            cells.push(Cell::open(route, access, PrivateFolder::new().unwrap()).unwrap());
        }
    }
    cells
}

#[tokio::test]
async fn the_standard_streams_open_by_path_as_files_and_as_pipes() {
    let guest = guest();
    for mut cell in cells().await {
        let (pipe, mut writer) = std::io::pipe().unwrap();
        writer.write_all(b"input\n").unwrap();
        drop(writer);
        for stdin in [input("input\n"), Stream::File(pipe.into())] {
            let output = MemoryFile::empty().unwrap();
            let command = Command {
                streams: vec![stdin, Stream::shared(&output).unwrap(), Stream::Log],
                ..command(&guest, &["copy-by-path"])
            };
            let outcome = cell.run(command).await.unwrap();
            assert_eq!(outcome.log_text(), "logged");
            assert_eq!(contents(&output), "first\ninput\nlast\n");
            assert_eq!(outcome.refused_file, None);
        }
    }
}

#[tokio::test]
async fn the_size_of_the_input_is_known() {
    let guest = guest();
    for mut cell in cells().await {
        let mut command = command(&guest, &["input-size"]);
        command.streams[0] = input("1234567");
        assert_eq!(cell.run(command).await.unwrap().log_text(), "7 7 7");
    }
}

#[tokio::test]
async fn the_hosts_files_and_the_harnesss_descriptors_are_not_found() {
    let guest = guest();
    let outside = tempfile::NamedTempFile::new().unwrap();
    let beside = format!("../{}", outside.path().file_name().unwrap().display());
    let args = [
        "hidden",
        "input.txt",
        text(outside.path()),
        &beside,
        "/dev/fd/3",
        "/dev/fd/4",
        "/dev/fd/1/../4",
        "/proc/self/fd/4",
        "/proc/thread-self/fd/4",
    ];
    for mut cell in cells().await {
        let mut command = command(&guest, &args);
        command.streams.extend([input("cases"), Stream::Log]);
        assert_succeeded(&cell.run(command).await.unwrap());
    }
}

#[tokio::test]
async fn the_first_file_that_the_program_was_refused_is_reported() {
    let long = "éx".repeat(120);
    for route in routes().await {
        let mut cell = Cell::open(route, Access::Nothing, PrivateFolder::new().unwrap()).unwrap();
        for (args, expected) in [
            (&["open", "in.txt", "out.txt"][..], Some("in.txt".into())),
            (&["open", &long], Some("éx".repeat(100))),
            (&["pipes"], None),
        ] {
            assert_eq!(run(&mut cell, args).await.refused_file, expected);
        }
    }
}

#[tokio::test]
async fn pipes_and_socket_pairs_work_but_reach_no_address() {
    let outside = tempfile::tempdir().unwrap();
    let address = outside.path().join("socket");
    for mut cell in cells().await {
        assert_succeeded(&run(&mut cell, &["pipes"]).await);
        assert_eq!(run(&mut cell, &["datagram-pair"]).await.ending, FORBIDDEN);
        for call in ["bind", "connect", "sendto"] {
            let outcome = run(&mut cell, &["use-address", call, text(&address)]).await;
            assert_eq!(outcome.ending, FORBIDDEN, "{call}");
        }
    }
}

#[tokio::test]
async fn a_thread_can_abort_in_the_way_that_musl_does() {
    for mut cell in cells().await {
        let outcome = run(&mut cell, &["abort-as-musl", &libc::SYS_tkill.to_string()]).await;
        assert_eq!(outcome.ending, Ending::Signalled(libc::SIGABRT));
    }
}

#[tokio::test]
async fn the_kernels_version_is_known_as_an_older_glibc_requires() {
    for mut cell in cells().await {
        assert_succeeded(&run(&mut cell, &["kernel-version"]).await);
    }
}

#[tokio::test]
async fn the_calls_with_which_the_launcher_starts_a_program_are_forbidden() {
    let outside = tempfile::NamedTempFile::new().unwrap();
    for mut cell in cells().await {
        for call in [&[libc::SYS_execveat][..], &FORK.concat()].concat() {
            let args = ["call", &call.to_string(), text(outside.path())];
            assert_eq!(run(&mut cell, &args).await.ending, FORBIDDEN, "{call}");
        }
    }
}

#[tokio::test]
async fn the_files_that_a_backtrace_looks_for_are_not_reported() {
    let guest = guest();
    for mut cell in cells().await {
        let mut command = command(&guest, &["panic"]);
        command.env.push(("RUST_BACKTRACE", "full".into()));
        let outcome = cell.run(command).await.unwrap();
        assert!(outcome.log_text().contains("stack backtrace"));
        assert_eq!(outcome.refused_file, None);
    }
}
