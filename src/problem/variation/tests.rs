//! Properties of the cases that templates give.

use std::collections::BTreeSet;

use super::*;
use crate::submission::Source;
use crate::value::{Rng, Seed, Value, weight};

const PUBLIC: &str = r#"
    #[test] fn a() { assert_eq!(find(&[1, 3, 4], "ab cd"), Some(3)); }
    #[test] fn b() { let text = "x"; let expected = None; assert_eq!(find(&[2, 5, 9], text), expected); }"#;
const HIDDEN: &str = r#"
    #[test] fn c() { assert_eq!(find(&[-3, 8, 7741], "swordfish 9052 密码"), None); }"#;

fn templates() -> Vec<Template> {
    let (public, hidden) = (Source::new("a.rs", PUBLIC), Source::new("b.rs", HIDDEN));
    let names = ["a", "b", "c"].map(String::from);
    let file = |source, tests, is_public| TestFile {
        source,
        top: Vec::new(),
        tests,
        is_public,
        host: 0,
    };
    let plan = Plan::new(Material {
        files: vec![
            file(&public, &names[..2], true),
            file(&hidden, &names[2..], false),
        ],
        parents: vec![String::new()],
        api: BTreeSet::from(["find".to_owned()]),
        crate_name: "ex",
        reference: &Source::new("lib.rs", ""),
        statement: String::new(),
        public_code: vec![PUBLIC],
        hidden_code: vec![HIDDEN],
    });
    plan.templates(&plan.first_choices(0), &BTreeSet::new())
}

/// Each case is made from the one before it.
fn cases(template: &Template, count: usize) -> Vec<Value> {
    let mut mutator = Mutator::new(Rng::new("test", Seed(1)), 64);
    let mut cases = template.seeds.clone();
    while cases.len() < count {
        let case = template.vary(cases.last(), &mut mutator);
        cases.extend(case);
    }
    cases
}

fn leaves<'a>(value: &'a Value, found: &mut Vec<&'a Value>) {
    match value {
        Value::Int(_) | Value::Str(_) => found.push(value),
        _ => value.items().iter().for_each(|it| leaves(it, found)),
    }
}

#[test]
fn cases_keep_the_ranges_and_the_order_of_the_tests_but_no_hidden_literal() {
    let mut all_numbers = BTreeSet::new();
    for template in templates() {
        for case in cases(&template, 1500) {
            let mut found = Vec::new();
            leaves(&case, &mut found);
            let numbers = Vec::from_iter(found.iter().filter_map(|it| it.as_int()));
            assert!(numbers.is_sorted(), "{case:?}");
            all_numbers.extend(numbers);
            let text = format!("{case:?}");
            assert!(
                ["word", "9052", "密"].iter().all(|it| !text.contains(it)),
                "{text}"
            );
        }
    }
    assert_eq!(
        (all_numbers.first(), all_numbers.last()),
        (Some(&-3), Some(&7000))
    );
}

#[test]
fn simpler_cases_are_lighter_and_every_case_is_written_as_rust() {
    let weigh = |case: &Value| weight(std::slice::from_ref(case));
    for template in templates() {
        for case in cases(&template, 40) {
            let simpler = template.simpler(&case);
            assert!(simpler.iter().all(|it| weigh(it) < weigh(&case)));
            let records = vec!["None".to_owned(); template.statement_count(&case)];
            if template.length_to_show(&case, 0, &records).is_none() {
                continue;
            }
            assert!(!simpler.is_empty());
            let test = template.test(&case, 0, &records).unwrap();
            assert!(
                test.contains("assert_eq!(") && !test.contains("expected"),
                "{test}"
            );
        }
    }
}
