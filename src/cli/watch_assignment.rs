//! `rjudge watch` in an assignment's folder, where it leads a student from one exercise to the next.

use std::cell::Cell;

use rjudge_engine::exercise::Prepared;
use rjudge_engine::judge::{Engine, JudgeOptions, Skipping};
use rjudge_engine::report::statement;
use rjudge_engine::report::terminal::{BAD, FAINT, GOOD, inert_line, paint};
use rjudge_problem::Verdict;

use super::assignment_folder::{AssignmentFolder, Solutions};
use super::common::{self, Common, Failed, Format, Status};
use super::keys::{self, Key};
use super::output::{self, Progress};
use super::project::Resolved;
use super::saves::Saves;
use super::solved::{Record, State};
use super::{markdown, next_step, run};

pub struct AssignmentWatcher<'a> {
    common: &'a Common,
    run: &'a run::Args,
    workbook: AssignmentFolder,
    engine: Engine,
    /// The position of the exercise on the screen.
    shown: Cell<usize>,
    /// How many of its hints have been given.
    hints_given: Cell<usize>,
}

/// What became of other exercises on the way to the one on the screen. It holds their ids.
#[derive(Default)]
struct News {
    solved: Vec<String>,
    broken: Vec<String>,
}

impl News {
    fn render(&self) -> String {
        let mut text = String::new();
        if !self.solved.is_empty() {
            let ids = inert_line(&self.solved.join(", "));
            text += &(paint(GOOD, format!("Solved {ids}.")) + "\n");
        }
        for id in &self.broken {
            let line = format!("{} was solved, but now it fails.", inert_line(id));
            text += &(paint(BAD, line) + "\n");
        }
        text
    }
}

impl<'a> AssignmentWatcher<'a> {
    pub async fn new(
        common: &'a Common,
        run: &'a run::Args,
        workbook: AssignmentFolder,
    ) -> Result<Self, Failed> {
        Ok(Self {
            common,
            run,
            workbook,
            engine: common.engine_for_own_code().await?,
            shown: Cell::new(0),
            hints_given: Cell::new(0),
        })
    }

    /// Runs until the student quits. Without `first`, it starts where they stopped.
    pub async fn lead(&self, mut first: Option<usize>) -> Result<Status, Failed> {
        let mut saves = Saves::new()?;
        let mut keys = keys::typed();
        let mut solutions = self.workbook.solutions();
        loop {
            let judged = solutions.clone();
            let judging = async {
                self.round(first, &judged).await?;
                std::future::pending().await
            };
            let answering = async {
                while let Some(key) = keys.recv().await {
                    match key {
                        Key::Quit | Key::Next => return Ok(key),
                        _ => self.answer(key)?,
                    }
                }
                std::future::pending::<Result<Key, Failed>>().await
            };
            // A change drops the run in progress, which ends its processes.
            first = tokio::select! {
                failed = judging => return failed,
                changed = self.next_change(&mut saves, &judged) => {
                    solutions = changed?;
                    self.edited(&judged, &solutions)
                }
                key = answering => match key? {
                    Key::Quit => return Ok(Status::Fine),
                    _ => self.workbook.present_standing().unsolved_from(self.shown.get() + 1),
                },
            };
        }
    }

    async fn next_change(&self, saves: &mut Saves, old: &Solutions) -> Result<Solutions, Failed> {
        saves.watch(&self.workbook.folder, None)?;
        loop {
            // A missing project may have come back, so the folders are listed each time.
            for (exercise, source) in self.workbook.exercises.iter().zip(old) {
                saves.watch(&exercise.project, source.as_ref().ok())?;
            }
            let new = self.workbook.solutions();
            if new != *old {
                return Ok(new);
            }
            saves.next().await;
        }
    }

    /// The exercise that the student saved. Among several, the one on the screen comes first.
    fn edited(&self, old: &Solutions, new: &Solutions) -> Option<usize> {
        std::iter::once(self.shown.get())
            .chain(0..old.len())
            .find(|at| old[*at] != new[*at] && new[*at].is_ok())
    }

    /// Judges `first`, and goes on until an exercise fails or none is left.
    async fn round(&self, first: Option<usize>, solutions: &Solutions) -> Result<(), Failed> {
        let workbook = &self.workbook;
        let mut record = Record::read(&workbook.folder);
        let mut news = News::default();
        self.clear_screen();
        self.recheck(first, solutions, &mut record, &mut news).await;
        let mut next = first.or_else(|| workbook.standing(&record, solutions).current());
        while let Some(at) = next {
            let has_passed = self.judge(at, solutions, &mut record, &mut news).await;
            let standing = workbook.standing(&record, solutions);
            if !has_passed || standing.states[at] != State::Solved {
                break;
            }
            next = standing.current();
        }
        let progress = next_step::progress(workbook, &workbook.standing(&record, solutions));
        let step = match next {
            Some(at) => next_step::task(workbook, at),
            None => next_step::all_done(workbook),
        };
        self.tell(&format!("\n{}{progress}{step}", news.render()))?;
        let help = if keys::has_keyboard() {
            format!("\n{}", keys::HELP)
        } else {
            " Ctrl-C stops.".to_owned()
        };
        output::note(&paint(FAINT, format!("Watching for a save.{help}")));
        Ok(())
    }

    /// Judges, without a report, the exercises other than `first` that changed after they were solved.
    async fn recheck(
        &self,
        first: Option<usize>,
        solutions: &Solutions,
        record: &mut Record,
        news: &mut News,
    ) {
        for (at, exercise) in self.workbook.exercises.iter().enumerate() {
            let problem = &exercise.problem;
            let Ok(source) = &solutions[at] else {
                continue;
            };
            if first == Some(at) || record.state(problem, Some(source)) != State::Changed {
                continue;
            }
            let _progress = Progress::new(&format!("checking {} again", inert_line(problem.id())));
            let options = JudgeOptions {
                skipping: Skipping::AfterFailure,
                ..JudgeOptions::default()
            };
            let prepared = Prepared::new(problem.clone());
            match self.engine.judge(&prepared, source, options).await {
                Ok(judgement) if judgement.verdict() == Verdict::Accepted => {
                    record.pass(problem, source);
                }
                Ok(_) => {
                    record.fail(problem);
                    news.broken.push(problem.id().to_owned());
                }
                // A fault is no verdict. The exercise stays changed, so it is judged in full later.
                Err(_) => continue,
            }
            record.save(&self.workbook.folder);
        }
    }

    /// Shows the report for one exercise, and returns whether it passed.
    async fn judge(
        &self,
        at: usize,
        solutions: &Solutions,
        record: &mut Record,
        news: &mut News,
    ) -> bool {
        if self.shown.replace(at) != at {
            self.hints_given.set(0);
        }
        self.clear_screen();
        let exercise = &self.workbook.exercises[at];
        let problem = &exercise.problem;
        let source = match &solutions[at] {
            Ok(source) => source,
            Err(why) => {
                Failed::Usage(why.clone()).announce(self.common);
                return false;
            }
        };
        let resolved = Resolved {
            problem: problem.clone(),
            solution: exercise.project.clone(),
        };
        let was_solved = record.state(problem, Some(source)) != State::Unsolved;
        let result = self
            .run
            .judge(self.common, &self.engine, &resolved, source)
            .await;
        match &result {
            Ok(Status::Fine) => {
                record.pass(problem, source);
                news.solved.push(problem.id().to_owned());
            }
            Ok(_) => {
                record.fail(problem);
                news.broken
                    .extend(was_solved.then(|| problem.id().to_owned()));
            }
            Err(failed) => _ = failed.announce(self.common),
        }
        record.save(&self.workbook.folder);
        matches!(result, Ok(Status::Fine))
    }

    fn clear_screen(&self) {
        if self.common.format == Format::Human {
            output::clear_screen();
        }
    }

    /// With JSON, stdout holds nothing but reports.
    fn tell(&self, text: &str) -> Result<(), Failed> {
        if self.common.format == Format::Human {
            return output::print(text);
        }
        output::note(text.trim_end());
        Ok(())
    }

    /// Answers a key that leaves the exercise on the screen.
    fn answer(&self, key: Key) -> Result<(), Failed> {
        let problem = &self.workbook.exercises[self.shown.get()].problem;
        let language = common::language(None);
        let hints = &problem.about.hints;
        match key {
            Key::Hint if hints.is_empty() => self.tell("This exercise has no hints.\n"),
            Key::Hint => {
                let at = self.hints_given.get() % hints.len();
                self.hints_given.set(at + 1);
                let hint = hints[at].in_language(&language).trim();
                let markdown = format!("**Hint {} of {}.** {hint}\n", at + 1, hints.len());
                self.tell(&markdown::for_stdout(&markdown))
            }
            Key::Statement => self.tell(&markdown::for_stdout(&statement::markdown(
                problem, &language,
            ))),
            Key::List => {
                let standing = self.workbook.present_standing();
                let all = 0..standing.states.len();
                self.tell(&next_step::overview(
                    &self.workbook,
                    &standing,
                    all,
                    &language,
                ))
            }
            _ => self.tell(&format!("{}\n", keys::HELP)),
        }
    }
}
