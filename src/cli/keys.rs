//! The commands that a student types while `rjudge watch` runs in an assignment's folder.

use tokio::sync::mpsc;

pub const HELP: &str = "Type a letter and Enter: h hint, s statement, n next, l list, q quit.";

#[derive(Clone, Copy)]
pub enum Key {
    Hint,
    Statement,
    Next,
    List,
    Quit,
    Unknown,
}

impl Key {
    fn of(line: &str) -> Self {
        match line.trim().to_lowercase().as_str() {
            "h" | "hint" => Self::Hint,
            "s" | "statement" => Self::Statement,
            "n" | "next" => Self::Next,
            "l" | "list" => Self::List,
            "q" | "quit" => Self::Quit,
            _ => Self::Unknown,
        }
    }
}

/// A job in the background is stopped if it reads the terminal, so it has no keyboard.
pub fn has_keyboard() -> bool {
    rustix::termios::tcgetpgrp(std::io::stdin()) == Ok(rustix::process::getpgrp())
}

/// Gives each line that is typed. The channel is closed if there is no keyboard, or after Ctrl-D.
pub fn typed() -> mpsc::Receiver<Key> {
    let (sender, keys) = mpsc::channel(1);
    if has_keyboard() {
        std::thread::spawn(move || {
            for line in std::io::stdin().lines().map_while(Result::ok) {
                if sender.blocking_send(Key::of(&line)).is_err() {
                    break;
                }
            }
        });
    }
    keys
}
