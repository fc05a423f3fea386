//! Tests the checker itself on small crates.

use std::path::Path;

use crate::graph::Crate;

/// Of two files with one name, the first counts.
fn sample(files: &[(&str, &str)]) -> Crate {
    Crate::read(&|path| {
        let (_, text) = files.iter().find(|(name, _)| Path::new(name) == path)?;
        Some((*text).to_owned())
    })
}

/// The violations when `code` is a file of the upper one of two layers.
fn violations(code: &str) -> Vec<String> {
    let files = [
        ("lib.rs", "mod base; mod cli; pub use cli::Command;"),
        ("base/mod.rs", "mod text; pub struct Size;"),
        ("base/text.rs", code),
        (
            "cli/mod.rs",
            "pub use crate::base::Size; pub struct Command;",
        ),
        ("templates/direct.html", "<p>{{ crate::cli::run(1) }}</p>"),
        ("templates/outer.html", r#"{% extends "inner.html" %}"#),
        (
            "templates/inner.html",
            "{%- if super::super::cli::is_on() -%}",
        ),
        (
            "templates/prose.html",
            "<p>crate::cli::run isn't code {{ cli }}</p>",
        ),
    ];
    Vec::from_iter(sample(&files).layer_violations(&["base", "cli"]))
}

#[test]
fn every_way_to_name_a_lower_module_is_found() {
    for code in [
        "use crate::cli;",
        "use crate::cli::Command;",
        "use crate::{base::Size, cli::{self as other}};",
        "use crate::cli::*;",
        "pub use crate::cli::Command;",
        "use super::super::cli;",
        "use crate::Command;",
        "use crate::cli::Size;",
        "use crate::*; fn f(_: Command) {}",
        "use crate as root; fn f() { root::cli::run() }",
        "fn f() { use crate::cli; }",
        "fn f(_: Vec<crate::cli::Command>) {}",
        r#"fn f() { println!("{}", [crate::cli::NAME]) }"#,
        "mod inner { use super::super::super::cli; }",
        "#[cfg(test)] mod tests { use crate::cli; }",
        r#"struct S { #[serde(with = "crate::cli")] field: u8 }"#,
        r#"#[template(path = "direct.html")] struct Page;"#,
        r#"#[template(path = "outer.html")] struct Page;"#,
        r#"#[template(source = "{{ crate::cli::NAME }}")] struct Page;"#,
    ] {
        assert_eq!(violations(code), ["base/text.rs uses cli"], "{code}");
    }
}

#[test]
fn text_that_only_looks_like_a_use_is_allowed() {
    for code in [
        "use super::Size; use crate::base::Size as Same; use other::cli::Command;",
        "/// See `crate::cli::Command`.\nfn f() {} // crate::cli::run",
        r#"const TEXT: &str = "use crate::cli::Command;";"#,
        "mod cli { pub fn run() {} } fn f() { cli::run() }",
        "use crate::*; fn f(cli: u8) -> u8 { cli }",
        r#"#[template(path = "prose.html")] struct Page;"#,
    ] {
        assert_eq!(violations(code), [""; 0], "{code}");
    }
}

/// The cycles when `a.rs` uses `b.rs`, and `changes` replaces some of the files.
fn cycles(changes: &[(&str, &str)]) -> Vec<String> {
    let files = [
        ("lib.rs", "mod m;"),
        ("m/mod.rs", "mod a; mod b; mod c; pub use a::A; struct Top;"),
        ("m/a.rs", "use super::b::B; pub struct A;"),
        ("m/b.rs", "pub struct B;"),
        ("m/c.rs", ""),
    ];
    Vec::from_iter(sample(&[changes, &files].concat()).cycles())
}

#[test]
fn a_cycle_is_found_through_reexports_and_other_files() {
    for (code, path) in [
        ("use super::a::A;", "super::a::A"),
        ("use super::A;", "super::A"),
        ("use super::*; fn f(_: A) {}", "A"),
        ("fn f() { crate::m::A::new(); }", "crate::m::A::new"),
        ("pub use super::a::A;", "super::a::A"),
    ] {
        assert_eq!(
            cycles(&[("m/b.rs", code)]),
            [format!("m/a.rs uses super::b::B, m/b.rs uses {path}")]
        );
    }
    assert_eq!(
        cycles(&[("m/b.rs", "use super::c;"), ("m/c.rs", "use super::A;")]),
        ["m/a.rs uses super::b::B, m/b.rs uses super::c, m/c.rs uses super::A"]
    );
    assert_eq!(
        cycles(&[
            ("m/mod.rs", "mod c; pub use c::C; struct Top(C);"),
            ("m/c.rs", "use super::Top; pub struct C;"),
        ]),
        ["m/c.rs uses super::Top, m/mod.rs uses C"]
    );
}

#[test]
fn declarations_reexports_and_tests_make_no_cycle() {
    for code in [
        "use super::Top;",
        "pub(super) struct B;",
        "#[cfg(test)] mod tests { use crate::m::A; }",
        "#[cfg(test)] use super::A;",
    ] {
        assert_eq!(cycles(&[("m/b.rs", code)]), [""; 0], "{code}");
    }
}
