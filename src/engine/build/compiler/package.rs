//! Asks Cargo which variables it gives to the code of a package.

use std::ffi::OsString;
use std::fs;

use rjudge_base::HostError;
use rjudge_problem::BuildSettings;
use rjudge_sandbox::{Command, Program};

use crate::build::builder::{Builder, GENEROUS_TIME, tool_limits, write_file, write_script};

const RECORD: &str = "variables";
/// Cargo calls this in place of the compiler. It records the call that builds the crate.
const RECORDER: &str = r#"#!/bin/sh
[ -n "$CARGO_CRATE_NAME" ] || exec "$@"
env -0 > variables
exit 1
"#;

/// A test runs in another folder than the compiler, so these paths start at the working folder.
/// `insta` would start Cargo to find its workspace, and would try to write snapshots there.
const PLACES: [(&str, &str); 5] = [
    ("CARGO_MANIFEST_DIR", "."),
    ("CARGO_MANIFEST_PATH", "./Cargo.toml"),
    ("CARGO_TARGET_TMPDIR", "."),
    ("INSTA_UPDATE", "no"),
    ("INSTA_WORKSPACE_ROOT", "."),
];

/// Code that reads a variable of Cargo's has this word, unless another crate reads it.
pub const VARIABLE_PREFIX: &str = "CARGO_";

/// Cargo sets this variable only while it compiles a program.
pub const PROGRAM_NAME: &str = "CARGO_BIN_NAME";

/// The variables that code gets from Cargo, both when it is compiled and when it runs.
pub async fn variables(
    builder: &Builder,
    settings: &BuildSettings,
) -> Result<Vec<(String, String)>, HostError> {
    let package = BuildSettings {
        package: settings.package.clone(),
        ..BuildSettings::default()
    };
    let manifest = package.manifest().to_string();
    let key = builder.key("package", &[manifest.as_bytes()]);
    let record = builder
        .shared(key, Box::pin(ask(builder, &manifest)))
        .await?;
    let record = String::from_utf8_lossy(&record);
    let recorded = record.split('\0').filter_map(|line| line.split_once('='));
    let of_package = recorded
        .filter(|(name, _)| name.starts_with("CARGO_PKG_") || *name == "CARGO_PRIMARY_PACKAGE");
    let all = of_package.chain(PLACES);
    Ok(all
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect())
}

async fn ask(builder: &Builder, manifest: &str) -> Result<Vec<u8>, HostError> {
    let toolchain = builder.toolchain();
    let mut cell = builder.tool_cell()?;
    let folder = cell.folder().to_owned();
    write_file(&folder, "Cargo.toml", manifest)?;
    write_file(&folder, "src/lib.rs", "")?;
    write_script(&folder.join("recorder"), RECORDER)?;
    let mut env = toolchain.environment(&folder);
    env.extend([
        ("CARGO_HOME", folder.join("home").into()),
        ("RUSTC", toolchain.program("rustc").into()),
        ("RUSTC_WORKSPACE_WRAPPER", folder.join("recorder").into()),
    ]);
    let cargo = toolchain.program("cargo");
    let command = Command {
        args: ["check", "--offline"].map(OsString::from).to_vec(),
        env,
        ..Command::new(Program::Path(&cargo), tool_limits(GENEROUS_TIME))
    };
    let outcome = cell.run(command).await?;
    fs::read(folder.join(RECORD)).map_err(|_| {
        HostError(format!(
            "Cargo cannot read the package; check `crate.name` and `crate.package`\n{}",
            outcome.log_text()
        ))
    })
}
