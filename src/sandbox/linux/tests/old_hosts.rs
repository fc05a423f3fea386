//! Hosts with an older Landlock, or without seccomp user notification.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use super::support::{LIMITS, assert_succeeded, command, guest, routes, run, text};
use crate::linux::Cell;
use crate::linux::probe::choose;
use crate::linux::protocol::KernelFeatures;
use crate::{Access, Command, Program, Sandbox};

const NO_BROKER: KernelFeatures = KernelFeatures {
    user_notification: false,
    ..KernelFeatures::ALL
};

/// Returns a tool's cell for each version of Landlock.
async fn tool_cells(readable: &[PathBuf]) -> Vec<Cell> {
    let open = |newest_landlock| {
        let features = KernelFeatures {
            newest_landlock,
            ..KernelFeatures::ALL
        };
        Cell::open_with(Sandbox::Landlock, Access::Tool(readable.into()), features).unwrap()
    };
    assert!(routes().await.contains(&Sandbox::Landlock));
    (1..=KernelFeatures::ALL.newest_landlock)
        .map(open)
        .collect()
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn rustc_builds_a_library_on_every_version_of_landlock() {
    let printed = std::process::Command::new("rustc")
        .arg("--print=sysroot")
        .output();
    let sysroot = PathBuf::from(String::from_utf8(printed.unwrap().stdout).unwrap().trim());
    let rustc = sysroot.join("bin/rustc");
    let system = ["/usr", "/lib", "/lib64", "/etc/ld.so.cache"].map(PathBuf::from);
    for mut cell in tool_cells(&[&system[..], &[sysroot]].concat()).await {
        fs::write(cell.folder().join("a.rs"), "pub fn f() {}").unwrap();
        let command = Command {
            args: ["a.rs", "--crate-type=rlib", "--emit=link,metadata"]
                .map(Into::into)
                .into(),
            ..Command::new(Program::Path(&rustc), LIMITS)
        };
        assert_succeeded(&cell.run(command).await.unwrap());
        assert!(cell.folder().join("liba.rlib").is_file());
    }
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn a_tool_cannot_empty_or_move_a_readable_file_on_any_version_of_landlock() {
    let outside = tempfile::tempdir().unwrap();
    let file = outside.path().join("file");
    fs::write(&file, "kept").unwrap();
    for mut cell in tool_cells(&[outside.path().to_owned()]).await {
        fs::write(cell.folder().join("own"), "").unwrap();
        symlink(outside.path(), cell.folder().join("link")).unwrap();
        assert_succeeded(&run(&mut cell, &["truncate", text(&file)]).await);
        for [from, to] in [
            [text(&file), "taken"],
            ["link/file", "taken"],
            ["own", "link/file"],
        ] {
            assert!(!run(&mut cell, &["rename", from, to]).await.succeeded());
        }
        assert_eq!(fs::read(&file).unwrap(), b"kept");
    }
}

#[tokio::test]
#[ignore = "needs both sandbox routes"]
async fn auto_falls_back_only_where_landlock_cannot_build() {
    for (newest_landlock, user_notification, expected) in [
        (1, true, Sandbox::Landlock),
        (1, false, Sandbox::Namespaces),
        (2, false, Sandbox::Landlock),
    ] {
        let features = KernelFeatures {
            newest_landlock,
            user_notification,
        };
        assert_eq!(choose(None, &[], features).await.unwrap().0, expected);
    }
}

#[tokio::test]
async fn without_the_broker_no_path_is_found() {
    let outside = tempfile::NamedTempFile::new().unwrap();
    for route in routes().await {
        let mut cell = Cell::open_with(route, Access::Nothing, NO_BROKER).unwrap();
        let args = ["hidden", "input.txt", "/dev/stdin", text(outside.path())];
        assert_succeeded(&run(&mut cell, &args).await);
    }
}

#[tokio::test]
#[ignore = "needs Landlock"]
async fn without_the_broker_landlock_refuses_to_share_a_folder() {
    let access = Access::Folder(crate::Grants::default());
    let mut cell = Cell::open_with(Sandbox::Landlock, access, NO_BROKER).unwrap();
    let error = cell.run(command(&guest(), &["open"])).await.unwrap_err();
    assert!(error.0.contains("--sandbox namespaces"), "{error}");
}
