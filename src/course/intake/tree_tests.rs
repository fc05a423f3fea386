//! Seeded fuzzing of the archive reader.

use std::io::{Cursor, Write};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use zip::write::SimpleFileOptions;

use super::tree::{Kind, Node, Owner, Trouble, Unzipping};
use crate::base::Bytes;

const TEXT: &[u8] = b"fn main() {} // fn main() {} // fn main() {}";
const LIMIT: Bytes = Bytes::kib(4);

fn archive(names: impl IntoIterator<Item = impl ToString>) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in names {
        writer
            .start_file(name.to_string(), SimpleFileOptions::default())
            .unwrap();
        writer.write_all(TEXT).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Each file of a student's archive, under its whole path.
fn files(bytes: &[u8]) -> Result<Vec<Node>, Trouble> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let how = Unzipping {
        owner: Owner::Student,
        max_size: Bytes::mib(1),
        max_entries: 10,
        encoding: None,
    };
    let mut pending = Node::at(file.path()).unwrap().unzip(how)?.nodes;
    let mut files = Vec::new();
    while let Some(node) = pending.pop() {
        let within = |child: Node| Node {
            name: format!("{}/{}", node.name, child.name),
            ..child
        };
        pending.extend(node.children(None)?.into_iter().map(within));
        files.extend((!node.is_folder()).then_some(node));
    }
    Ok(files)
}

proptest! {
    #![proptest_config(Config {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn every_entry_is_listed_and_none_that_can_be_read_leaves_its_folder(
        names in prop::collection::btree_set("(\\.\\.|\\.|/|\\\\|C:|a|é){0,8}x", 1..5),
    ) {
        let files = files(&archive(&names)).unwrap();
        prop_assert_eq!(files.len(), names.len());
        for file in files.iter().filter(|file| !matches!(file.kind, Kind::Refused(_))) {
            prop_assert!(file.name.split(['/', '\\']).all(|part| !["", ".", ".."].contains(&part)), "{}", file.name);
        }
    }

    #[test]
    fn damage_is_never_blamed_on_the_host_and_never_changes_a_source(
        changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..5),
        cut in prop_oneof![9 => Just(0_usize), 1 => 0_usize..200],
    ) {
        let mut bytes = archive(["a/one.rs", "two.rs"]);
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        let reads = files(&bytes[..bytes.len() - cut])
            .map_or_else(|trouble| vec![Err(trouble)], |files| files.iter().map(|file| file.read(LIMIT)).collect());
        for read in reads {
            prop_assert!(matches!(read.as_deref(), Ok(TEXT) | Err(Trouble::Refused(_))), "{:?}", read);
        }
    }
}
