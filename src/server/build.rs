//! Assets and migrations are embedded by macros, which cannot tell Cargo about new files.

fn main() {
    println!("cargo::rerun-if-changed=assets");
    println!("cargo::rerun-if-changed=migrations");
}
