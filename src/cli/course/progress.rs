//! Shows the progress through a class and the time left. It is a bar on a terminal, and a line now
//! and then in a log.

use std::cell::Cell;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish};
use rjudge_course::class::Stage;

use crate::cli::output;

/// The first line with an estimate comes soon, and later ones ever more rarely.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub struct ClassProgress {
    bar: ProgressBar,
    /// The stage, and when it began.
    stage: Cell<(Stage, Instant)>,
    last_line: Cell<Instant>,
}

impl ClassProgress {
    pub fn new() -> Self {
        let style = output::bar_style("{prefix} [{bar:30}] {pos}/{len}{msg}");
        let bar = ProgressBar::new(0)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        let now = Instant::now();
        Self {
            bar,
            stage: Cell::new((Stage::Reading, now)),
            last_line: Cell::new(now),
        }
    }

    pub fn show(&self, stage: Stage, done: usize, total: usize) {
        let now = Instant::now();
        let is_new = self.stage.get().0 != stage || done == 0;
        if is_new {
            self.stage.set((stage, now));
            self.last_line.set(now);
        }
        let doing = match stage {
            Stage::Reading => "reading submissions",
            Stage::Preparing => "making tests",
            Stage::Judging => "judging solutions",
            Stage::Writing => "writing feedback",
            Stage::Comparing => "comparing solutions",
        };
        let spent = now - self.stage.get().1;
        let left =
            (0 < done && done < total).then(|| spent.mul_f64((total - done) as f64 / done as f64));
        let left = left
            .map(|left| format!(", about {} left", HumanDuration(left.max(FIRST_PAUSE))))
            .unwrap_or_default();
        let is_due = now - self.last_line.get() >= (spent / 3).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        if !self.bar.is_hidden() {
            self.bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
            self.bar.set_prefix(doing);
            self.bar.set_message(left);
        } else if total > 0 && (is_due || (stage == Stage::Judging && (is_new || done == total))) {
            self.last_line.set(now);
            output::note(&format!("{doing}: {done}/{total}{left}"));
        }
    }
}
