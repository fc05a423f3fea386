use std::process::ExitCode;
use std::{env, fs, io};

use top_player::top_player;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), String> {
    let text = match env::args().nth(1) {
        Some(path) => fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?,
        None => io::read_to_string(io::stdin()).map_err(|error| error.to_string())?,
    };
    let top = top_player(&text).map_err(|line| format!("line {line} needs a name and a score"))?;
    if let Some(name) = top {
        println!("{name}");
    }
    Ok(())
}
