//! Relays and records what a solution and its interactor say to each other.

use std::sync::{Mutex, PoisonError};

use rjudge_base::{Bytes, shorten};
use rjudge_problem::compare::visible;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;

use crate::run::Failure;

const LINES_AT_EACH_END: usize = 15;
const MAX_LINE_BYTES: usize = 400;
const MAX_SHOWN_CHARS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Speaker {
    Judge,
    Solution,
}

#[derive(Default)]
pub struct Dialogue {
    lines: Vec<(Speaker, Vec<u8>)>,
    is_line_open: bool,
    left_out: usize,
    pub from_solution: Bytes,
}

impl Dialogue {
    fn record(&mut self, speaker: Speaker, bytes: &[u8]) {
        if speaker == Speaker::Solution {
            self.from_solution.0 += bytes.len() as u64;
        }
        for part in bytes.split_inclusive(|byte| *byte == b'\n') {
            if !self.is_line_open || self.lines.last().is_none_or(|(last, _)| *last != speaker) {
                if self.lines.len() == 2 * LINES_AT_EACH_END {
                    self.lines.remove(LINES_AT_EACH_END);
                    self.left_out += 1;
                }
                self.lines.push((speaker, Vec::new()));
            }
            self.is_line_open = !part.ends_with(b"\n");
            if let Some((_, line)) = self.lines.last_mut() {
                line.extend(
                    part.strip_suffix(b"\n")
                        .unwrap_or(part)
                        .iter()
                        .take(MAX_LINE_BYTES - line.len()),
                );
            }
        }
    }

    pub fn show(&self) -> String {
        let show = |(speaker, line): &(Speaker, Vec<u8>)| {
            let label = match speaker {
                Speaker::Judge => "judge:",
                Speaker::Solution => "  you:",
            };
            format!("{label} {}", shorten(&visible(line), MAX_SHOWN_CHARS))
        };
        let mut lines: Vec<String> = self.lines.iter().map(show).collect();
        if self.left_out > 0 {
            lines.insert(
                LINES_AT_EACH_END,
                format!("[{} lines left out]", self.left_out),
            );
        }
        lines.join("\n")
    }

    pub fn deadlock(&self) -> Failure {
        let solution_spoke_last = matches!(self.lines.last(), Some((Speaker::Solution, _)));
        Failure::Deadlock {
            is_line_open: solution_spoke_last && self.is_line_open,
        }
    }
}

/// Copies until the speaker closes its end. The listener's end is returned open, for
/// the caller to close.
pub async fn relay(
    mut from: pipe::Receiver,
    mut to: pipe::Sender,
    speaker: Speaker,
    dialogue: &Mutex<Dialogue>,
    limit: Bytes,
) -> pipe::Sender {
    let mut buffer = vec![0; 16 << 10];
    while let Ok(length @ 1..) = from.read(&mut buffer).await {
        let so_far = {
            let mut dialogue = dialogue.lock().unwrap_or_else(PoisonError::into_inner);
            dialogue.record(speaker, &buffer[..length]);
            dialogue.from_solution
        };
        if speaker == Speaker::Solution && so_far > limit {
            break;
        }
        // A listener that has gone is no reason to stop the speaker.
        let _ = to.write_all(&buffer[..length]).await;
    }
    to
}
