//! Seeded fuzzing of the parsers: whatever they are given, they refuse it or yield something that can be used.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` give a longer or another run.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::expr::methods::METHODS;
use super::properties::{SAMPLES, drawn};
use super::{Rng, *};

const PIECES: &str = "( ) [ ] { } < > , ; : . .. ..= = == - + * / % ! & && | ^ << >> ' \" \\ \\u # _ 手 null None Some \
    0 1 -1 9 1e9 1e308 0.5 NaN inf 0x 255 4294967296 170141183460469231731687303715884105727 -170141183460469231731687303715884105728 \
    340282366920938463463374607431768211455 true as mut self Self fn impl new i8 u128 f64 char String str Vec Option Box \
    ListNode len each sorted distinct rectangular where n k a nums piles calls";
const NUMBERS: &str = "0 1 2 -1 64 128 0.5 1e308 i64::MAX i128::MAX i128::MIN u128::MAX n x nums text nums[0] nums[n] 'a' \"ab\" true";
const OPERATORS: &str = "+ - * / % << >> & | ^ == < && .. ..=";

fn config() -> Config {
    let config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    let rng_seed = if config.rng_seed == RngSeed::Random {
        RngSeed::Fixed(1)
    } else {
        config.rng_seed
    };
    Config {
        cases: 4 * config.cases,
        rng_seed,
        ..config
    }
}

fn word_of(words: &'static str) -> impl Strategy<Value = &'static str> + Clone {
    select(words.split_whitespace().collect::<Vec<_>>())
}

/// Where, how many tokens to drop, and what to put there.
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

fn expression() -> impl Strategy<Value = String> {
    word_of(NUMBERS)
        .prop_map(str::to_owned)
        .prop_recursive(4, 12, 3, |inner| {
            let call = |arguments: BoxedStrategy<String>| {
                (inner.clone(), word_of(METHODS), arguments)
                    .prop_map(|(it, name, with)| format!("({it}).{name}({with})"))
            };
            prop_oneof![
                (inner.clone(), word_of(OPERATORS), inner.clone())
                    .prop_map(|(a, sign, b)| format!("({a} {sign} {b})")),
                (word_of("- !"), inner.clone()).prop_map(|(sign, it)| format!("({sign}{it})")),
                (inner.clone(), word_of("i8 u64 u128 f64 char"))
                    .prop_map(|(it, ty)| format!("({it} as {ty})")),
                (inner.clone(), inner.clone()).prop_map(|(it, at)| format!("({it})[{at}]")),
                call(Just(String::new()).boxed()),
                call(inner.clone().boxed()),
                call(inner.clone().prop_map(|body| format!("|x| {body}")).boxed()),
            ]
        })
}

/// What is drawn or listed must keep the constraints, and read back as itself.
fn exercise(signature: &Signature, domain: &Domain, seed: u64) -> Result<(), TestCaseError> {
    let mut rng = Rng::new("fuzz", Seed(seed));
    let random: Vec<Input> = (0..3)
        .filter_map(|size| domain.try_draw(Style::small(size, &mut rng), &mut rng))
        .collect();
    let simpler = random
        .iter()
        .filter_map(|input| simpler_inputs(domain, input, || true).next())
        .collect();
    prop_assert!(domain.describe().iter().all(|line| !line.is_empty()));
    for input in [random, simpler, domain.whole(5).unwrap_or_default()].concat() {
        prop_assert_eq!(domain.check(&input), Ok(()));
        prop_assert_eq!(
            notation::parse_input(signature, &notation::print_input(signature, &input)),
            Ok(input)
        );
    }
    Ok(())
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_signature_is_refused_or_prints_as_itself(sample in 0..SAMPLES.len(), edits in edits(), seed: u64) {
        if let Ok(signature) = Signature::parse(&edited(SAMPLES[sample].0, &edits)) {
            prop_assert_eq!(&Signature::parse(&signature.to_string()).unwrap(), &signature);
            exercise(&signature, &Domain::parse(&signature.inputs, toml::Table::new()).unwrap(), seed)?;
        }
    }

    #[test]
    fn constraints_are_refused_or_kept(sample in 0..SAMPLES.len(), edits in edits(), seed: u64) {
        let signature = Signature::parse(SAMPLES[sample].0).unwrap();
        let table = edited(SAMPLES[sample].1, &edits).parse().ok();
        if let Some(domain) = table.and_then(|table| Domain::parse(&signature.inputs, table).ok()) {
            exercise(&signature, &domain, seed)?;
        }
    }

    #[test]
    fn a_condition_and_its_negation_never_both_hold(condition in expression(), n in -1..3_i32) {
        let signature = Signature::parse("fn f(n: i32, x: f64, nums: Vec<i64>, text: String) -> i32").unwrap();
        let input = notation::parse_input(&signature, &format!("n = {n}, x = -0.5, nums = [3,-9], text = \"é手\"")).unwrap();
        let holds = |text: String| {
            let table = toml::Table::from_iter([("where".to_owned(), text.into())]);
            Domain::parse(&signature.inputs, table).is_ok_and(|domain| domain.check(&input).is_ok())
        };
        let outcomes = [holds(condition.clone()), holds(format!("!({condition})"))];
        prop_assert_ne!(outcomes, [true, true]);
    }

    #[test]
    fn a_value_is_refused_or_read_whole(sample in 0..SAMPLES.len(), edits in edits(), seed: u64) {
        let (signature, _, input) = drawn(sample, seed);
        if let Ok(read) = notation::parse_input(&signature, &edited(&notation::print_input(&signature, &input), &edits)) {
            prop_assert_eq!(wire::decode_input(&signature.inputs, &wire::encode_input(&signature.inputs, &read)), Ok(read));
        }
    }

    #[test]
    fn a_forged_reply_is_refused_or_printable(sample in 0..SAMPLES.len(), seed: u64, at: Index, byte: u8, cut in 0..3_usize) {
        let (signature, _, input) = drawn(sample, seed);
        let mut bytes = wire::encode_input(&signature.inputs, &input);
        let at = at.index(bytes.len());
        bytes.splice(at..bytes.len().min(at + cut), [byte]);
        if let Ok(read) = wire::decode_input(&signature.inputs, &bytes) {
            prop_assert!(notation::parse_input(&signature, &notation::print_input(&signature, &read)).is_ok());
        }
    }

    #[test]
    fn a_layout_is_refused_or_reads_its_own_types(layout_edits in edits(), text_edits in edits(), in_layout: bool) {
        let params = Param::parse_list("n: usize, a: Vec<(u8, char)>, nums: Vec<Vec<i8>>").unwrap();
let layout = "n a.len()\na\nnums.len() nums[0].len()\nnums";
let text = "1 2\n3 x\n4 y\n2 2\n5 6\n7 8\n";
        let (layout, text) =
            if in_layout { (edited(layout, &layout_edits), text.into()) } else { (layout.into(), edited(text, &text_edits)) };
        let domain = Domain::parse(&params, toml::Table::new()).unwrap();
        if let Ok(read) = Layout::parse(&params, &layout).and_then(|layout| layout.read(&domain, &text)) {
            prop_assert_eq!(wire::decode_input(&params, &wire::encode_input(&params, &read)), Ok(read));
        }
    }
}
