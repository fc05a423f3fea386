//! Gives the parsers samples with seeded changes. Whatever they are given, they must either refuse it or return
//! something that can be used.
//!
//! Set `PROPTEST_CASES` for a longer run, or `PROPTEST_RNG_SEED` for a different one.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::properties::drawn;
use crate::value::fuzz::{Fate, SAMPLES, check_domain, check_reply, check_wire, signature};
use crate::value::*;

const PIECES: &str = "( ) [ ] { } < > , ; : . .. ..= = == - + * / % ! & && | ^ << >> \
    ' \" \\ \\u # _ 手 null None Some 0 1 -1 9 1e9 1e308 0.5 NaN inf 0x 255 4294967296 \
    170141183460469231731687303715884105727 -170141183460469231731687303715884105728 \
    340282366920938463463374607431768211455 true as mut self Self fn impl new i8 u128 f64 char \
    String str Vec Option Box ListNode len each sorted distinct rectangular where n k a nums \
    piles calls";

/// Checks `property` on many inputs. At least one in a hundred must be used and as many refused,
/// or else code that refuses everything, or nothing, would pass.
#[track_caller]
pub fn fuzz<S: Strategy>(inputs: S, property: impl Fn(S::Value) -> Result<Fate, TestCaseError>) {
    let mut config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    config.cases *= 4;
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let cases = config.cases;
    let used = Cell::new(0);
    let outcome = TestRunner::new(config).run(&inputs, |input| {
        let is_used = property(input)? == Fate::Used;
        used.set(used.get() + u32::from(is_used));
        Ok(())
    });
    outcome.unwrap();
    let used = used.get();
    assert!(
        used.min(cases - used) >= cases / 100,
        "{used} of {cases} inputs were used"
    );
}

pub fn word_of(words: &'static str) -> impl Strategy<Value = &'static str> + Clone {
    select(words.split_whitespace().collect::<Vec<_>>())
}

/// A place in a text, how many tokens to drop there, and what to put in their place.
type Edit = (Index, usize, &'static str);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec(
        (
            any::<Index>(),
            0..3_usize,
            prop_oneof![9 => word_of(PIECES), 1 => Just("")],
        ),
        1..3,
    )
}

fn edited(text: &str, edits: &[Edit]) -> String {
    let letters: Vec<char> = text.chars().collect();
    let mut tokens: Vec<String> = letters
        .chunk_by(|a, b| a.is_alphanumeric() && b.is_alphanumeric())
        .map(String::from_iter)
        .collect();
    for (at, dropped, piece) in edits {
        let at = at.index(tokens.len() + 1);
        tokens.splice(at..tokens.len().min(at + dropped), [(*piece).to_owned()]);
    }
    tokens.concat()
}

fn edited_samples() -> impl Strategy<Value = (usize, Vec<Edit>, u64)> {
    (0..SAMPLES.len(), edits(), any::<u64>())
}

#[test]
fn a_signature_is_refused_or_prints_as_itself() {
    fuzz(edited_samples(), |(sample, edits, seed)| {
        let Ok(signature) = self::signature(&edited(SAMPLES[sample].0, &edits)) else {
            return Ok(Fate::Refused);
        };
        let reread = self::signature(&signature.to_string());
        prop_assert_eq!(reread.as_ref(), Ok(&signature));
        let domain = Domain::parse(&signature.inputs, toml::Table::new()).unwrap();
        Ok(check_domain(&signature, &domain, Seed(seed)))
    });
}

#[test]
fn constraints_are_refused_or_kept() {
    fuzz(edited_samples(), |(sample, edits, seed)| {
        let signature = self::signature(SAMPLES[sample].0).unwrap();
        let table = edited(SAMPLES[sample].1, &edits).parse().ok();
        match table.and_then(|table| Domain::parse(&signature.inputs, table).ok()) {
            Some(domain) => Ok(check_domain(&signature, &domain, Seed(seed))),
            None => Ok(Fate::Refused),
        }
    });
}

#[test]
fn a_value_is_refused_or_read_whole() {
    fuzz(edited_samples(), |(sample, edits, seed)| {
        let (signature, _, input) = drawn(sample, seed);
        let text = edited(&notation::print_input(&signature, &input), &edits);
        match notation::parse_input(&signature, &text) {
            Ok(read) => Ok(check_wire(&signature.inputs, read)),
            Err(_) => Ok(Fate::Refused),
        }
    });
}

#[test]
fn a_forged_reply_is_refused_or_printable() {
    let splices = (any::<Index>(), 0..3_usize, any::<u8>());
    let inputs = (0..SAMPLES.len(), any::<u64>(), splices);
    fuzz(inputs, |(sample, seed, (at, dropped, byte))| {
        let (signature, _, input) = drawn(sample, seed);
        let mut bytes = wire::encode_input(&signature.inputs, &input);
        let at = at.index(bytes.len());
        bytes.splice(at..bytes.len().min(at + dropped), [byte]);
        Ok(check_reply(&signature, &bytes))
    });
}

const LAYOUT: &str = "n a.len()\na\nnums.len() nums[0].len()\nnums";
const LAID_OUT_TEXT: &str = "1 2\n3 x\n4 y\n2 2\n5 6\n7 8\n";

fn read_with_layout(layout: &str, text: &str) -> Result<Fate, TestCaseError> {
    let params = Param::parse_list(
        "n: usize, a: Vec<(u8, char)>, nums: Vec<Vec<i8>>",
        &OwnTypes::default(),
    )
    .unwrap();
    let domain = Domain::parse(&params, toml::Table::new()).unwrap();
    match Layout::parse(&params, layout).and_then(|layout| layout.read(&domain, text)) {
        Ok(read) => Ok(check_wire(&params, read)),
        Err(_) => Ok(Fate::Refused),
    }
}

#[test]
fn a_layout_is_refused_or_reads_its_own_types() {
    fuzz((edits(), any::<bool>()), |(edits, is_in_layout)| {
        if is_in_layout {
            read_with_layout(&edited(LAYOUT, &edits), LAID_OUT_TEXT)
        } else {
            read_with_layout(LAYOUT, &edited(LAID_OUT_TEXT, &edits))
        }
    });
}
