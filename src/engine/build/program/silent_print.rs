//! Macros that stand in for the printing ones. They evaluate their arguments, and print nothing.

/// Follows the harness's source, which is why that names `std::eprintln` in full.
pub fn macros() -> String {
    let printing = ["print", "println", "eprint", "eprintln"].map(|name| {
        format!(
            "#[macro_export] macro_rules! {name} {{ () => {{ () }}; \
             ($($part:tt)+) => {{ {{ let _ = ::std::format_args!($($part)+); }} }}; }}\n"
        )
    });
    printing.concat()
        + "#[macro_export] macro_rules! dbg { () => { () }; ($one:expr $(,)?) => { match $one { it => it } }; \
           ($($each:expr),+ $(,)?) => { ($($each),+,) }; }\n"
}

/// Follows a solution's source. Macros imported so win over the standard ones in the whole crate.
pub const IMPORT: &str = "#[macro_use] extern crate rjudge_harness as __muted;\n";
