//! `rjudge grade`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Reading;
use super::progress::ClassProgress;
use crate::base::counted;
use crate::cli::common::{Common, Failed, Format, Status};
use crate::cli::output;
use crate::course::adjustments::AdjustmentReader;
use crate::course::enrolment::enrol;
use crate::course::grading::{Graded, Grading};
use crate::course::insight;
use crate::course::intake::{Class, Intake};
use crate::course::outputs::{self, Outputs};
use crate::course::roster::Roster;
use crate::grading::changes::{Cell, Change};
use crate::grading::results::Results;
use crate::grading::{self, Adjustments, Assignment, Points};
use crate::problem::Verdict;
use crate::report::terminal::{
    BAD, FAINT, STRONG, WARNING, indent, inert, inert_line, paint, table,
};
use crate::report::{human, json};

/// The rest of a longer list is in a file.
const MAX_LISTED: usize = 30;

const EXAMPLES: &str = "\
Examples:
  rjudge grade week1.toml submissions.zip --out grades
  rjudge grade week1.toml checkouts --out grades --roster class.csv

Run it again to resume, or to regrade: only what has changed is judged.
Exit status: 0 everyone is graded, 2 wrong usage or an invalid problem, 3 the judge failed and someone is ungraded.";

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
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        self.refuse_overwriting()?;
        let assignment = super::load_assignment(&self.assignment, &self.submissions)?;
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
                "there are no students in {}; name a folder with a folder for each, or an LMS's zip{notes}",
                self.submissions.display()
            )));
        }
        enrol(&mut class, roster, &assignment.schedule)?;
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
            progress: &|stage, done, total| progress.show(stage, done, total),
        };
        let graded = grading.run(class, outputs, previous).await;
        drop(progress);
        let graded = graded?;
        output::print(&if common.format == Format::Json {
            as_json(&graded)
        } else {
            summary(&graded, &self.out)
        })?;
        let faults = faults(&graded.results);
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
        for (what, input) in [("roster", &self.roster), ("adjustments", &self.adjustments)] {
            if let Some(path) = input
                .as_ref()
                .filter(|it| Outputs::would_replace(&self.out, it))
            {
                return Err(Failed::Usage(format!(
                    "an output would replace the {what} {}; rename it",
                    path.display()
                )));
            }
        }
        Ok(())
    }
}

/// `results.json`, and what this run did.
fn as_json(graded: &Graded) -> String {
    #[derive(serde::Serialize)]
    struct Printed<'a> {
        #[serde(flatten)]
        results: &'a Results,
        judged: usize,
        reused: usize,
        changes: &'a [Change],
    }
    let Graded {
        results,
        changes,
        judged,
        reused,
    } = graded;
    json::render(&Printed {
        results,
        judged: *judged,
        reused: *reused,
        changes: changes.as_deref().unwrap_or_default(),
    })
}

/// Each distinct fault once, with whom it hit. Empty if everyone is graded.
fn faults(results: &Results) -> String {
    let mut hit = BTreeMap::<&str, Vec<String>>::new();
    for (result, mark) in results
        .students
        .iter()
        .flat_map(|result| result.marks.iter().map(move |mark| (result, mark)))
    {
        mark.fault
            .iter()
            .filter(|_| mark.points.is_none())
            .for_each(|fault| {
                hit.entry(fault)
                    .or_default()
                    .push(format!("{} ({})", result.student.id, mark.problem))
            });
    }
    let count = hit.values().map(Vec::len).sum();
    let causes = hit.iter().take(MAX_LISTED).map(|(fault, who)| {
        format!(
            "\n{}:\n{}",
            inert_line(&crate::base::shorten(&who.join(", "), 300)),
            indent(&inert(fault), 2)
        )
    });
    let causes: String = causes.collect();
    match count {
        0 => String::new(),
        _ => format!(
            "{} left ungraded; remove the cause and run again, which judges only those\n{causes}",
            counted(count, "solution")
        ),
    }
}

/// A heading and its rows, or as many of them as are worth printing.
fn listed(heading: String, rows: Vec<Vec<String>>, file: &Path) -> String {
    let more = rows.len().checked_sub(MAX_LISTED).filter(|more| *more > 0);
    let more = more.map(|more| {
        format!(
            "  … and {more} more in {}\n",
            inert_line(&file.display().to_string())
        )
    });
    format!(
        "\n{heading}\n{}{}",
        indent(&table(&rows[..rows.len().min(MAX_LISTED)]), 2),
        more.unwrap_or_default()
    )
}

fn problem_rows(results: &Results) -> Vec<Vec<String>> {
    let heading = [
        "problem", "accepted", "failed", "missing", "ungraded", "mean",
    ]
    .map(|word| paint(FAINT, word));
    let rows = results.problems.iter().enumerate().map(|(at, problem)| {
        let marks = || results.students.iter().map(|result| &result.marks[at]);
        let judged = |is_accepted: bool| {
            marks()
                .filter_map(|mark| mark.judged.as_ref())
                .filter(|it| (it.verdict == Verdict::Accepted) == is_accepted)
                .count()
        };
        let with = |status| marks().filter(|mark| mark.status == status).count();
        let counts = [
            judged(true),
            judged(false),
            with(grading::Status::Missing),
            with(grading::Status::Ungraded),
        ];
        let mean = mean(
            &marks().filter_map(|mark| mark.points).collect::<Vec<_>>(),
            problem.points,
        );
        [inert_line(&problem.id)]
            .into_iter()
            .chain(counts.map(|count| count.to_string()))
            .chain([mean])
            .collect()
    });
    [heading.to_vec()].into_iter().chain(rows).collect()
}

fn mean(points: &[Points], most: Points) -> String {
    let sum = f64::from(points.iter().copied().sum::<Points>());
    if points.is_empty() {
        "-".to_owned()
    } else {
        format!("{}/{most}", human::points(sum / points.len() as f64))
    }
}

fn summary(
    Graded {
        results,
        changes,
        judged,
        reused,
    }: &Graded,
    out: &Path,
) -> String {
    let totals = insight::totals(results);
    let ungraded = Some(results.students.len() - totals.len()).filter(|count| *count > 0);
    let mut text = format!(
        "{}: graded {}{}, mean {}\n{}\n\n{}",
        paint(STRONG, inert_line(&results.title)),
        counted(totals.len(), "student"),
        ungraded
            .map(|count| format!(", {}", paint(BAD, format!("{count} ungraded"))))
            .unwrap_or_default(),
        mean(&totals, results.points()),
        paint(
            FAINT,
            format!(
                "{} judged, {reused} unchanged",
                counted(*judged, "solution")
            )
        ),
        indent(&table(&problem_rows(results)), 2),
    );
    let (to_review, routine): (Vec<_>, Vec<_>) = results
        .all_notes()
        .partition(|(_, note)| note.needs_review());
    if !to_review.is_empty() {
        let rows = to_review.iter().map(|(student, note)| {
            vec![inert_line(&student.map_or_else(
                || note.to_string(),
                |student| format!("{student}: {note}"),
            ))]
        });
        let heading = paint(
            WARNING,
            format!("{} to review", counted(to_review.len(), "note")),
        );
        text += &listed(heading, rows.collect(), &out.join(outputs::NOTES));
    }
    text += &match changes.as_deref() {
        None => String::new(),
        Some([]) => "\nNo grade moved.\n".to_owned(),
        Some(changes) => {
            let or_none = |cell: Cell| match cell {
                Cell::Absent => "none".to_owned(),
                Cell::Present(_) => cell.to_string(),
            };
            let row = |it: &Change| {
                let moved = format!("{} -> {}", or_none(it.before), or_none(it.after));
                vec![
                    inert_line(&it.student.0),
                    inert_line(&it.problem),
                    moved,
                    paint(FAINT, inert_line(&it.why.to_string())),
                ]
            };
            let heading = paint(STRONG, format!("{} moved", counted(changes.len(), "grade")));
            listed(
                heading,
                changes.iter().map(row).collect(),
                &out.join(outputs::CHANGES),
            )
        }
    };
    let path = |name: &str| inert_line(&out.join(name).display().to_string());
    text += &format!(
        "\nThe grades are in {}, and the class report is {}.\n",
        path(outputs::GRADES),
        path(outputs::REPORT)
    );
    if !routine.is_empty() {
        text += &format!(
            "{} has {} on skipped and matched files.\n",
            path(outputs::NOTES),
            counted(routine.len(), "routine note")
        );
    }
    text
}
