//! Prints the project's speed as ratios, measured side by side. `cargo bench -- WORD` runs the parts named by `WORD`.

mod measure;
#[path = "../support.rs"]
mod support;

const PARTS: &[(&str, fn())] = &[];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in PARTS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name)) {
        println!("{name}");
        run();
    }
}
