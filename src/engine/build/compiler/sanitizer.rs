//! What a program needs to be built and run with the address sanitizer.

use std::os::fd::AsFd;
use std::path::PathBuf;

use rjudge_base::HostError;
use rjudge_problem::submission::Source;
use rjudge_problem::{BuildSettings, Edition};
use rjudge_sandbox::{Command, MemoryFile, Program};

use super::layout::Area;
use super::rustc;
use super::unit::{Library, Product, Unit, Variant};
use crate::build::builder::{Builder, GENEROUS_TIME, tool_limits};

/// A sanitized program exits with the first status after a memory error, and the second after a leak.
pub const ERROR_STATUS: i32 = 86;
pub const LEAK_STATUS: i32 = 87;

const OPTIONS_CRATE: &str = "rjudge_sanitizer";
/// The sanitizer's own search for leaks traces its process, which no sandbox allows. A refused
/// allocation is left to the plain build, which has the real limit on memory.
const OPTIONS: &str = "detect_leaks=0:symbolize=0:print_legend=0:allocator_may_return_null=1:\
                       quarantine_size_mb=64:detect_stack_use_after_return=1:detect_odr_violation=0";
const CURE: &str = "use Rust from rustup on Linux, or remove `build.sanitize`";

async fn compile(builder: &Builder, product: Product, text: &str) -> Result<Vec<u8>, HostError> {
    let settings = BuildSettings {
        edition: Some(Edition::Rust2024),
        ..BuildSettings::default()
    };
    let source = Source::new("sanitizer.rs", text);
    let unit = Unit {
        variant: Variant::Sanitized,
        ..Unit::new(
            OPTIONS_CRATE,
            product,
            Area::Harness,
            &source,
            &settings,
            GENEROUS_TIME,
        )
    };
    rustc::must_compile(builder, &unit, "a program with the address sanitizer", CURE).await
}

/// Links the sanitizer's options into `unit`, if it is sanitized. A variable cannot carry them,
/// because the sanitizer reads its variables from `/proc`.
pub async fn add_options(builder: &Builder, unit: &mut Unit<'_>) -> Result<(), HostError> {
    if unit.variant != Variant::Sanitized {
        return Ok(());
    }
    // The static makes the linker take this library, although nothing calls it.
    let text = format!(
        "#[unsafe(no_mangle)]
         extern \"C\" fn __asan_default_options() -> *const std::ffi::c_char {{
             c\"{OPTIONS}:exitcode={ERROR_STATUS}\".as_ptr()
         }}
         #[used]
         static LINKED: u8 = 0;"
    );
    let make = Box::pin(compile(builder, Product::Library, &text));
    let bytes = builder.shared(builder.key("sanitizer", &[]), make).await?;
    unit.libraries
        .push(Library::of_the_judge(OPTIONS_CRATE, bytes));
    unit.flags.push("-Zunstable-options".to_owned());
    unit.flags.push(format!(
        "--extern=force:{OPTIONS_CRATE}=lib{OPTIONS_CRATE}.rlib"
    ));
    Ok(())
}

/// The shared libraries that a program of this variant loads.
pub async fn libraries(builder: &Builder, variant: Variant) -> Result<Vec<PathBuf>, HostError> {
    if variant != Variant::Sanitized {
        return Ok(Vec::new());
    }
    if !cfg!(target_os = "linux") {
        return Err(HostError(format!("the sanitizer needs Linux; {CURE}")));
    }
    let ask_loader = async {
        let program = compile(builder, Product::Program, "fn main() {}").await?;
        let program = MemoryFile::executable(&program)?;
        let command = Command {
            env: vec![("LD_TRACE_LOADED_OBJECTS", "1".into())],
            ..Command::new(Program::Open(program.as_fd()), tool_limits(GENEROUS_TIME))
        };
        let outcome = builder.tool_cell()?.run(command).await?;
        if !outcome.succeeded() {
            let said = outcome.log_text();
            return Err(HostError(format!(
                "a sanitized program does not start; {CURE}\n{said}"
            )));
        }
        Ok(outcome.log)
    };
    let key = builder.key("sanitizer-libraries", &[]);
    let listing = builder.shared(key, Box::pin(ask_loader)).await?;
    let listing = String::from_utf8_lossy(&listing);
    let paths = listing.split_whitespace().filter(|it| it.starts_with('/'));
    Ok(paths.map(PathBuf::from).collect())
}
