//! `rjudge grade`

use std::path::{Path, PathBuf};

use rjudge_base::counted;
use rjudge_course::adjustments::AdjustmentReader;
use rjudge_course::class::{EarlierTerm, Grading};
use rjudge_course::enrolment::enrol;
use rjudge_course::grading::results::Results;
use rjudge_course::grading::{Adjustments, Assignment};
use rjudge_course::intake::{Class, Intake};
use rjudge_course::outputs::Outputs;
use rjudge_course::roster::Roster;

use super::options::{Reading, load_assignment};
use super::progress::ClassProgress;
use super::summary::{self, MAX_LISTED};
use crate::cli::common::{Common, Failed, Format, Status};
use crate::cli::output;

const EXAMPLES: &str = "\
Examples:
  rjudge grade week1.toml submissions.zip --out grades
  rjudge grade week1.toml checkouts --out grades --roster class.csv
  rjudge grade week1.toml moodle.zip --out grades --adjustments mine.csv --earlier last-year

Run it again to resume, or to regrade: only what has changed is judged.
Exit status: 0 everyone is graded, 2 wrong usage or an invalid problem,
3 the judge failed and someone is ungraded.";

/// Grade a whole class
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The assignment file
    assignment: PathBuf,
    /// A folder with a folder for each student, or an archive, such as the download from Canvas,
    /// Moodle, Blackboard, Brightspace or Gradescope
    submissions: PathBuf,
    /// Where to write the grades, the class report and the feedback
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A class list, which adds those who handed in nothing, and may give groups and times
    #[arg(long, value_name = "CSV")]
    roster: Option<PathBuf>,
    /// Points that you set or change, as `student,problem,points,change,comment`. Without it, those
    /// of the last run are kept
    #[arg(long, value_name = "CSV")]
    adjustments: Option<PathBuf>,
    /// An earlier term's submissions or output folder, to compare with; may be repeated
    #[arg(long, value_name = "PATH")]
    earlier: Vec<PathBuf>,
    /// Do not look for solutions that are alike
    #[arg(long, conflicts_with = "earlier")]
    no_similarity: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        self.refuse_overwriting()?;
        let assignment = load_assignment(&self.assignment, &self.submissions)?;
        let roster = self
            .roster
            .as_ref()
            .map(|path| Roster::read(path, self.reading.encoding))
            .transpose()?;
        let intake = Intake::new(&assignment, Some(&self.out), self.reading.encoding);
        let mut class = intake.class(&self.submissions)?;
        if class.submissions.is_empty() && (roster.is_none() || !class.notes.is_empty()) {
            let notes: String = class
                .notes
                .iter()
                .take(MAX_LISTED)
                .map(|note| format!("\n  {note}"))
                .collect();
            return Err(Failed::Usage(format!(
                "there are no students in {}; \
                 name a folder with a folder for each, or an LMS's zip{notes}",
                self.submissions.display()
            )));
        }
        enrol(&mut class, roster, &assignment.schedule)?;
        class.notes.extend(assignment.note_on_slip_days());
        let earlier = self
            .earlier
            .iter()
            .map(|path| EarlierTerm::open(&intake, path));
        let earlier: Vec<EarlierTerm> = earlier.collect::<Result<_, _>>()?;
        let outputs = Outputs::open(&self.out)?;
        let previous = outputs.previous()?;
        let adjustments = self.adjustments(&assignment, &class, previous.as_ref())?;
        let engine = common.engine().await;
        if let (Err(error), Some(_)) = (&engine, &previous) {
            return Err(Failed::Host(format!(
                "{error}\nThe earlier grades in {} are left as they are.",
                self.out.display()
            )));
        }
        let progress = ClassProgress::new();
        let grading = Grading {
            intake: &intake,
            engine: engine.as_ref(),
            search: self.reading.search,
            audience: common.audience(),
            adjustments: &adjustments,
            compares: !self.no_similarity,
            progress: &|stage, done, total| progress.show(stage, done, total),
        };
        let graded = grading.run(class, &earlier, outputs, previous).await;
        drop(progress);
        let graded = graded?;
        output::print(&if common.format == Format::Json {
            summary::as_json(&graded)
        } else {
            summary::as_text(&graded, &self.out)
        })?;
        let faults = summary::faults(&graded.results);
        if faults.is_empty() {
            Ok(Status::Fine)
        } else {
            Err(Failed::Host(faults))
        }
    }

    fn adjustments(
        &self,
        assignment: &Assignment,
        class: &Class,
        previous: Option<&Results>,
    ) -> Result<Adjustments, Failed> {
        let students = class.submissions.iter().map(|it| &it.student).collect();
        let reader = AdjustmentReader::new(assignment, students);
        if let Some(path) = &self.adjustments {
            return Ok(reader.read(path, self.reading.encoding)?);
        }
        let kept = previous
            .map(|previous| reader.kept(previous))
            .transpose()?
            .unwrap_or_default();
        if kept.count() > 0 {
            output::note(&format!(
                "Keeping {} from the last run. To change them, give --adjustments.",
                counted(kept.count(), "adjustment")
            ));
        }
        Ok(kept)
    }

    fn refuse_overwriting(&self) -> Result<(), Failed> {
        let real = |path: &Path| path.canonicalize().ok();
        if real(&self.out).is_some_and(|out| real(&self.submissions) == Some(out)) {
            return Err(Failed::Usage(
                "--out is the folder of submissions; choose another, such as one beside it".into(),
            ));
        }
        if self
            .earlier
            .iter()
            .any(|path| real(path).is_some() && real(path) == real(&self.out))
        {
            return Err(Failed::Usage(
                "--out is an earlier term's folder, which it would replace; choose another".into(),
            ));
        }
        let inputs = [("the submissions", &self.submissions)]
            .into_iter()
            .chain(self.roster.iter().map(|path| ("the roster", path)))
            .chain(
                self.adjustments
                    .iter()
                    .map(|path| ("the adjustments", path)),
            )
            .chain(self.earlier.iter().map(|path| ("the earlier work", path)));
        for (what, path) in inputs {
            if Outputs::would_replace(&self.out, path) {
                return Err(Failed::Usage(format!(
                    "an output would replace {what} {}; rename it",
                    path.display()
                )));
            }
        }
        Ok(())
    }
}
