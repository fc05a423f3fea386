//! Seeded fuzzing of the archive readers.

use std::io::{Cursor, Write};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rjudge_base::Bytes;
use zip::write::SimpleFileOptions;

use super::archive;
use super::listing::Opening;
use super::node::{Kind, Node};
use super::read_error::{Owner, ReadError};

const TEXT: &[u8] = b"fn main() {} // fn main() {} // fn main() {}";
const LIMIT: Bytes = Bytes::kib(4);

fn zip(names: &[&str]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in names {
        writer
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        writer.write_all(TEXT).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn tar_gz(names: &[&str]) -> Vec<u8> {
    let mut builder = tar::Builder::new(flate2::write::GzEncoder::new(
        Vec::new(),
        Default::default(),
    ));
    for name in names {
        let mut header = tar::Header::new_gnu();
        // The builder's own setter refuses the paths that these tests are about.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(TEXT.len() as u64);
        header.set_cksum();
        builder.append(&header, TEXT).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

fn seven_zip(names: &[&str]) -> Vec<u8> {
    let mut writer = sevenz_rust2::ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    writer.set_content_methods(vec![sevenz_rust2::EncoderMethod::COPY.into()]);
    writer.set_encrypt_header(false);
    for name in names {
        let entry = sevenz_rust2::ArchiveEntry::new_file(name);
        writer.push_archive_entry(entry, Some(TEXT)).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

type Pack = fn(&[&str]) -> Vec<u8>;

const FORMATS: [Pack; 3] = [zip, tar_gz, seven_zip];
/// Packing takes longer than reading, so the archives that are damaged are made only once.
static SOUND: std::sync::LazyLock<[Vec<u8>; 3]> =
    std::sync::LazyLock::new(|| FORMATS.map(|pack| pack(&["a/one.rs", "two.rs"])));

/// Lists each file of a student's archive under its whole path.
fn files(bytes: &[u8]) -> Result<Vec<Node>, ReadError> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let how = Opening {
        owner: Owner::Student,
        max_size: Bytes::mib(1),
        max_entries: 10,
        encoding: None,
    };
    let contents = archive::open(&Node::at(file.path()).unwrap(), how)?;
    if contents.unpacked > Bytes(0) && !contents.doubts.is_empty() {
        return Err(ReadError::Refused(contents.doubts.concat()));
    }
    let mut pending = contents.nodes;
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
        starts in prop::collection::vec("(\\.\\.|\\.|/|\\\\|C:|a|é){0,8}", 1..5),
        format in 0..2_usize,
    ) {
        let names: Vec<String> =
            starts.iter().enumerate().map(|(at, start)| format!("{start}x{at}")).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let files = files(&FORMATS[format](&names)).unwrap();
        prop_assert_eq!(files.len(), names.len());
        for file in files.iter().filter(|file| !matches!(file.kind, Kind::Refused(_))) {
            let mut parts = file.name.split(['/', '\\']);
            prop_assert!(parts.all(|part| !["", ".", ".."].contains(&part)), "{}", file.name);
        }
    }

    #[test]
    fn damage_is_never_blamed_on_the_host_and_never_changes_a_source(
        changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..5),
        cut in prop_oneof![9 => Just(0_usize), 1 => 0_usize..100],
        format in 0..FORMATS.len(),
    ) {
        let mut bytes = SOUND[format].clone();
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        let reads = match files(&bytes[..bytes.len() - cut]) {
            Ok(files) => files.iter().map(|file| file.read(LIMIT)).collect(),
            Err(trouble) => vec![Err(trouble)],
        };
        for read in reads {
            let is_sound = matches!(read.as_deref(), Ok(TEXT) | Err(ReadError::Refused(_)));
            prop_assert!(is_sound, "{:?}", read);
        }
    }
}
