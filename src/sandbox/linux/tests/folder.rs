//! Fixture files and scratch folders.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use rjudge_base::Bytes;

use super::support::{assert_succeeded, command, guest, routes, run, text};
use crate::linux::Cell;
use crate::linux::protocol::KernelFeatures;
use crate::private_folder::PrivateFolder;
use crate::{Access, Ending, MAX_SCRATCH_ENTRIES, Sandbox, Stop};

const SCRATCH: Option<Bytes> = Some(Bytes(1000));
const TOO_FULL: Ending = Ending::Stopped(Stop::Scratch);

/// Returns a cell with fixtures for each route, and one in which the kernel alone guards the files.
async fn cells(scratch: Option<Bytes>) -> Vec<Cell> {
    let access = Access::Folder(crate::Grants {
        scratch,
        ..Default::default()
    });
    let mut cells = Vec::new();
    for route in routes().await {
        cells.push(Cell::open(route, access.clone(), PrivateFolder::new().unwrap()).unwrap());
        if route == Sandbox::Namespaces {
            let features = KernelFeatures {
                user_notification: false,
                ..KernelFeatures::ALL
            };
            cells.push(Cell::open_with(route, access.clone(), features).unwrap());
        }
    }
    for cell in &cells {
        fs::create_dir(cell.folder().join("data")).unwrap();
        for (name, contents) in [("poem.txt", "roses"), ("data/n.txt", "12")] {
            let path = cell.folder().join(name);
            fs::write(&path, contents).unwrap();
            fs::set_permissions(path, Permissions::from_mode(0o444)).unwrap();
        }
    }
    cells
}

#[tokio::test]
async fn fixtures_can_be_read_and_listed_but_not_changed() {
    for mut cell in cells(None).await {
        assert_succeeded(&run(&mut cell, &["read-only"]).await);
        let outcome = run(&mut cell, &["read-fixtures"]).await;
        assert_succeeded(&outcome);
        assert_eq!(outcome.refused_file, None);
    }
}

#[tokio::test]
async fn a_scratch_folder_takes_ordinary_file_operations() {
    for mut cell in cells(SCRATCH).await {
        assert_succeeded(&run(&mut cell, &["read-fixtures"]).await);
        assert_succeeded(&run(&mut cell, &["change-files"]).await);
        assert_eq!(fs::read(cell.folder().join("kept")).unwrap(), b"one t");
    }
}

#[tokio::test]
async fn nothing_leads_out_of_a_scratch_folder() {
    let outside = tempfile::tempdir().unwrap();
    let secret = outside.path().join("secret");
    fs::write(&secret, "").unwrap();
    for mut cell in cells(SCRATCH).await {
        assert_succeeded(&run(&mut cell, &["escape", text(outside.path())]).await);
        assert_succeeded(&run(&mut cell, &["hidden", text(&secret)]).await);
    }
}

#[tokio::test]
async fn a_link_among_the_fixtures_is_refused() {
    for mut cell in cells(None).await {
        symlink("poem.txt", cell.folder().join("link")).unwrap();
        let error = cell.run(command(&guest(), &["open"])).await.unwrap_err();
        assert!(error.0.contains("not a plain file"), "{error}");
    }
}

#[tokio::test]
async fn a_scratch_folder_may_reach_its_limits_but_not_pass_them() {
    let most = MAX_SCRATCH_ENTRIES.to_string();
    let too_many = (MAX_SCRATCH_ENTRIES + 1).to_string();
    for (args, expected) in [
        (&["write", &most, "1"][..], Ending::Exited(0)),
        (&["write", &too_many, "0"], TOO_FULL),
        (&["write", "7", "143"], TOO_FULL),
        (&["write", "1000000000", "1"], TOO_FULL),
        (&["hold-deleted"], TOO_FULL),
    ] {
        for mut cell in cells(SCRATCH).await {
            assert_eq!(run(&mut cell, args).await.ending, expected, "{args:?}");
        }
    }
}

#[tokio::test]
async fn a_scratch_file_may_be_larger_than_the_output_limit() {
    let guest = guest();
    for mut cell in cells(SCRATCH).await {
        let mut command = command(&guest, &["write", "1", "1000"]);
        command.limits.file_size = Bytes(10);
        assert_succeeded(&cell.run(command).await.unwrap());
    }
}

#[tokio::test]
async fn a_locked_and_very_deep_folder_is_removed() {
    for mut cell in cells(SCRATCH).await {
        assert_eq!(run(&mut cell, &["nest"]).await.ending, TOO_FULL);
        let folder = cell.folder().to_owned();
        drop(cell);
        assert!(!folder.exists());
    }
}
