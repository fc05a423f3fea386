//! Prints the project's speed as ratios, measured side by side. `cargo bench -- PART…` runs only those parts.

mod counterexamples;
mod crates;
mod generating;
mod grading;
mod judging;
mod measure;
mod meters;
mod peers;
mod projects;
mod races;
mod scale;
#[cfg(feature = "server")]
mod serving;
mod stability;
#[path = "../support.rs"]
mod support;
mod winner;

const PARTS: &[(&str, fn())] = &[
    ("judging", judging::run),
    ("crates", crates::run),
    ("counterexamples", counterexamples::run),
    ("projects", projects::run),
    ("races", races::run),
    ("peers", peers::run),
    ("scale", scale::run),
    ("generating", generating::run),
    ("meters", meters::run),
    ("grading", grading::run),
    ("similarity", grading::similarity),
    #[cfg(feature = "server")]
    ("serving", serving::run),
    ("stability", stability::run),
];

fn main() {
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let names: Vec<&str> = PARTS.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = wanted.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!(
            "there is no part `{unknown}`; choose from {}",
            names.join(", ")
        );
        std::process::exit(2);
    }
    for (name, run) in PARTS
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        println!("{name}");
        run();
    }
}
