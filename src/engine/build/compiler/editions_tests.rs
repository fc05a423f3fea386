//! Checks the choice of editions against the real compiler.

use rjudge_problem::submission::Source;
use rjudge_problem::{BuildSettings, Edition};

use super::editions::may_differ_in_2021;
use super::layout::Area;
use super::rustc::{self, Refusal};
use super::unit::{Product, Unit};
use crate::build::builder::{Builder, GENEROUS_TIME};
use crate::cache::Cache;

/// There is one of these for each change in Rust 2024 that can refuse older code.
const ONLY_2021: [&str; 17] = [
    "fn f() -> u8 { let gen = 1; gen }",
    "fn g(_: &u8) -> impl Copy {} fn f(mut a: u8) -> impl Copy { let b = g(&a); a += 1; let _ = a; b }",
    "fn g(_: &u8) -> ([u8; { 1 }], impl Copy) { ([0], ()) } fn f(mut a: u8) { let b = g(&a); a += 1; drop((a, b)) }",
    "struct N<const A: u8>; fn g(_: &u8) -> (N<{ 1 }>, impl Copy) { (N, ()) } fn f(mut a: u8) { let b = g(&a); a += 1; drop((a, b)) }",
    "fn key(it: &String) -> impl Ord { it.len() } fn f(it: &mut [String]) { it.sort_by_key(key) }",
    "trait T { fn into_future(self) -> u8; } impl<F> T for F { fn into_future(self) -> u8 { 1 } } fn f() -> u8 { std::future::ready(1).into_future() }",
    "fn f() -> u8 { let it = { String::new().as_str() }.len(); it as u8 }",
    "fn f(it: &(u8,)) -> u8 { let (mut a,) = it; a += 1; a }",
    "extern \"C\" { fn abs(it: i32) -> i32; }",
    "#[no_mangle] fn f() {}",
    "static mut A: Vec<u8> = Vec::new(); fn f() { unsafe { A.push(1) } }",
    "fn f() { std::env::set_var(\"a\", \"b\") }",
    "fn f(it: Box<[u8]>) -> u8 { *it.into_iter().next().unwrap() }",
    "fn f(it: Vec<u8>) -> Vec<u8> { it.into_boxed_slice().into_iter().copied().collect() }",
    "macro_rules! m { ($a:expr) => { () }; (_) => { 1 } } fn f() -> u8 { m!(_) }",
    "#[allow(warnings, dependency_on_unit_never_type_fallback)] fn f() { if true { Default::default() } else { return }; }",
    "fn f() { stringify!(#\"a\"#); }",
];
const WRONG_IN_BOTH: [&str; 6] = [
    "fn f() -> u8 { true }",
    "fn f() -> u8 { let a = 1 a }",
    "fn f() -> u8 { missing }",
    "struct S; impl S { fn f() -> u8 { 1 } } impl S { fn g(_: impl Copy) -> u8 { true } }",
    "fn f(a: String) -> (String, String) { (a, a) }",
    "fn f(mut a: Vec<u8>) { for it in &a { a.push(*it) } }",
];

#[tokio::test]
async fn only_errors_that_may_depend_on_the_edition_get_a_second_try() {
    let builder = Builder::new(None, Cache::disabled()).await.unwrap();
    let settings = BuildSettings::default();
    for text in ONLY_2021.into_iter().chain(WRONG_IN_BOTH) {
        let source = Source::new("lib.rs", text);
        let unit = Unit::new(
            "it",
            Product::Library,
            Area::Solution,
            &source,
            &settings,
            GENEROUS_TIME,
        );
        let compile = async |edition| {
            let unit = Unit {
                edition: Some(edition),
                ..unit.clone()
            };
            rustc::compile(&builder, &unit).await.unwrap()
        };
        let Err(Refusal::Errors(found)) = compile(Edition::Rust2024).await else {
            panic!("2024 accepts {text}");
        };
        let is_right_in_2021 = compile(Edition::Rust2021).await.is_ok();
        assert_eq!(is_right_in_2021, ONLY_2021.contains(&text), "{text}");
        assert_eq!(
            may_differ_in_2021(&unit, &found),
            is_right_in_2021,
            "{text}"
        );
    }
}
