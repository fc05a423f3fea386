//! Runs the target that `FUZZ_TARGET` names, after writing its seeds to the folder `corpus`.
//! Without that variable, it lists the targets.

#![no_main]

use std::collections::BTreeSet;
use std::sync::LazyLock;
use std::{env, fs, process};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

use targets::{TARGETS, Target};

#[path = "../judge/fuzz_targets.rs"]
mod targets;

mod support {
    use std::path::{Path, PathBuf};

    pub fn repository(path: &str) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
    }
}

/// Values at the edges of types, and characters that are longer than a byte.
const EDGES: &str = "0 1 -1 255 9999 100000 4294967296 9223372036854775807 18446744073709551615 \
    170141183460469231731687303715884105727 i128::MAX i128::MIN 0.5 1e308 NaN inf \
    é İ 手 ２ \u{a0} \u{feff}";

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let Ok(name) = env::var("FUZZ_TARGET") else {
        println!("{}", TARGETS.map(|target| target.name).join(" "));
        process::exit(0);
    };
    let target = TARGETS.iter().find(|target| target.name == name);
    target.expect("there is no such target in fuzz_targets.rs")
});
static SEEDS: LazyLock<Vec<String>> = LazyLock::new(|| (TARGET.seeds)());
static SEED_WORDS: LazyLock<Vec<&[u8]>> = LazyLock::new(|| {
    let distinct = BTreeSet::from_iter(SEEDS.iter().flat_map(|seed| words(seed.as_bytes())));
    Vec::from_iter(distinct)
});

fn write_seeds() {
    for (number, seed) in SEEDS.iter().enumerate() {
        fs::write(format!("corpus/seed-{number}"), seed).expect("cannot write a seed");
    }
}

/// Splits a text into names, numbers and single marks.
fn words(text: &[u8]) -> Vec<&[u8]> {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    text.chunk_by(|a, b| is_letter(a) && is_letter(b)).collect()
}

/// Replaces one word, most often by another of its kind. Changing single bytes rarely gives a text
/// that gets past the parsers of Rust and TOML.
fn with_word_changed(text: &[u8], rng: &mut fastrand::Rng) -> Option<Vec<u8>> {
    let mut words = words(text);
    let word = rng.choice(&mut words)?;
    let is_name = |word: &[u8]| word[0].is_ascii_alphabetic();
    *word = if word[0].is_ascii_digit() || rng.u8(..8) == 0 {
        rng.choice(Vec::from_iter(EDGES.split(' ')))?.as_bytes()
    } else {
        let mut drawn = (0..100).filter_map(|_| rng.choice(SEED_WORDS.iter().copied()));
        drawn.find(|other| is_name(other) == is_name(word))?
    };
    Some(words.concat())
}

fuzz_mutator!(
    |bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
        let mut rng = fastrand::Rng::with_seed(seed.into());
        if rng.bool()
            && let Some(changed) = with_word_changed(&bytes[..size], &mut rng)
            && changed.len() <= max_size
        {
            bytes[..changed.len()].copy_from_slice(&changed);
            return changed.len();
        }
        fuzzer_mutate(bytes, size, max_size)
    }
);

fuzz_target!(init: write_seeds(), |bytes: &[u8]| {
    (TARGET.run)(&String::from_utf8_lossy(bytes));
});
