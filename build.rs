//! The problems are embedded by a macro, which cannot tell Cargo about new files.

fn main() {
    println!("cargo::rerun-if-changed=problems");
}
