//! `rjudge check`

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use rjudge_course::checking::Checking;
use rjudge_course::grading::{Assignment, Percent, Points, Student};
use rjudge_course::intake::gradescope::Record;
use rjudge_course::intake::{Intake, Submission};
use rjudge_course::times::{Edge, parse_time};
use rjudge_engine::report::ci::{self, Sheet};

use super::options::{Reading, load_assignment};
use crate::cli::assignment_folder;
use crate::cli::common::{Common, Failed, Format, Status};
use crate::cli::output::{self, Progress};

const EXAMPLES: &str = "\
Examples:
  rjudge check week1.toml
  rjudge check ../course/week1.toml . --min-score 70% --format github --save junit=junit.xml

Exit status: 0 the score is enough, 1 it is not, 2 wrong usage or an invalid problem,
3 the judge failed.";

/// Grade one student's work, as in CI
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The assignment file. Its problems are found from its own folder, never from the student's.
    /// Not needed in a folder from `rjudge start`
    assignment: Option<PathBuf>,
    /// The student's checkout, or an archive of it
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The least that gives exit status 0: points, or a percentage
    #[arg(long, value_name = "SCORE", default_value = "100%", value_parser = min_score)]
    min_score: MinScore,
    /// Also write the result to a file, as in junit=junit.xml; may be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = saved)]
    save: Vec<(Format, PathBuf)>,
    /// When the work was handed in. Without a time, nothing counts as late
    #[arg(long, value_name = "TIME")]
    submitted_at: Option<String>,
    /// Whose extension applies, if there is one
    #[arg(long, value_name = "ID", requires = "submitted_at")]
    student: Option<String>,
    /// Take the time and the student from Gradescope's submission_metadata.json
    #[arg(long, value_name = "FILE", conflicts_with = "submitted_at")]
    gradescope_metadata: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy)]
enum MinScore {
    Points(f64),
    Share(Percent),
}

fn min_score(text: &str) -> Result<MinScore, &'static str> {
    let number = |text: &str| {
        text.trim()
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite() && *number >= 0.0)
    };
    let score = match text.trim().strip_suffix('%') {
        Some(percent) => number(percent)
            .filter(|percent| *percent <= 100.0)
            .map(Percent)
            .map(MinScore::Share),
        None => number(text).map(MinScore::Points),
    };
    score.ok_or("write points, as 7.5, or a percentage up to 100, as 70%")
}

fn saved(text: &str) -> Result<(Format, PathBuf), &'static str> {
    let parts = text.split_once('=').filter(|(_, file)| !file.is_empty());
    let saved =
        parts.and_then(|(format, file)| Some((Format::from_str(format, true).ok()?, file.into())));
    saved.ok_or("write a format and a file, as junit=junit.xml")
}

impl MinScore {
    fn is_met(self, score: f64, most: Points) -> bool {
        let least = match self {
            Self::Points(points) => points,
            Self::Share(Percent(percent)) => f64::from(most) * percent / 100.0,
        };
        score >= rjudge_problem::rounded(least)
    }
}

/// Replaces the file in one step. A link that a student has put there is replaced, not followed.
fn save(path: &Path, text: &str) -> Result<(), Failed> {
    let write = || {
        let folder = std::path::absolute(path)?.with_file_name("");
        std::fs::create_dir_all(&folder)?;
        let readable = std::os::unix::fs::PermissionsExt::from_mode(0o666);
        let mut file = tempfile::Builder::new()
            .permissions(readable)
            .tempfile_in(folder)?;
        file.write_all(anstream::adapter::strip_str(text).to_string().as_bytes())?;
        std::io::Result::Ok(file.persist(path).map(drop)?)
    };
    write().map_err(|error| {
        Failed::Host(format!(
            "cannot write {}: {error}; choose another file",
            path.display()
        ))
    })
}

impl Args {
    pub async fn perform(mut self, common: &Common) -> Result<Status, Failed> {
        let assignment = match &self.assignment {
            Some(named) => named.clone(),
            None => {
                let folder = assignment_folder::around(&self.dir).ok_or_else(|| {
                    Failed::Usage("name the assignment, as in `rjudge check week1.toml`".into())
                })?;
                self.dir = folder;
                assignment_folder::assignment_of(&self.dir)?
            }
        };
        let (sheet, most) = match self.grade(common, &assignment).await {
            Ok(graded) => graded,
            Err(failed) => {
                // Gradescope shows nothing at all without a valid file.
                let results = ci::gradescope::failure(
                    "The assignment cannot be used; the autograder's output says why.",
                );
                self.save
                    .iter()
                    .filter(|(format, _)| *format == Format::Gradescope)
                    .try_for_each(|(_, path)| save(path, &results))?;
                if common.format == Format::Gradescope {
                    output::print(&results)?;
                }
                return Err(failed);
            }
        };
        common.format.print(&sheet)?;
        self.save
            .iter()
            .try_for_each(|(format, path)| save(path, &format.render(&sheet)))?;
        match sheet.score() {
            None => Err(Failed::Host(format!(
                "the judge failed, so this work is ungraded: {}",
                sheet.fault().unwrap_or("")
            ))),
            Some(score) if self.min_score.is_met(score, most) => Ok(Status::Fine),
            Some(_) => Ok(Status::NotAccepted),
        }
    }

    /// Returns the result, and the points on offer.
    async fn grade(&self, common: &Common, assignment: &Path) -> Result<(Sheet, Points), Failed> {
        let assignment = load_assignment(assignment, &self.dir)?;
        let submission = self.submission(&assignment)?;
        if !self.min_score.is_met(
            assignment.judged_points().into(),
            assignment.judged_points(),
        ) {
            let most = assignment.judged_points();
            output::note(&format!(
                "--min-score is more than the {most} points on offer; for a percentage, add `%`."
            ));
        }
        let progress = Progress::new("starting");
        let engine = common.engine().await;
        let checking = Checking {
            intake: &Intake::new(&assignment, None, self.reading.encoding),
            engine: engine.as_ref(),
            search: self.reading.search,
            audience: common.audience(),
            progress: &|done, total| progress.count("judging", done, total),
        };
        Ok((
            checking.run(&submission, &self.dir).await?,
            assignment.judged_points(),
        ))
    }

    fn submission(&self, assignment: &Assignment) -> Result<Submission, Failed> {
        let schedule = &assignment.schedule;
        let record = self
            .gradescope_metadata
            .as_deref()
            .filter(|_| schedule.due.is_some())
            .map(Record::read)
            .transpose()?;
        let stated = self.submitted_at.as_ref().map(|text| {
            let time = parse_time(text, schedule.zone.as_ref(), Edge::Start);
            time.map(|time| time.timestamp())
                .map_err(|why| Failed::Usage(format!("--submitted-at {text}: {why}")))
        });
        let members: Vec<Student> = record
            .iter()
            .flat_map(Record::students)
            .chain(self.student.as_deref().map(Student::new))
            .collect();
        let mut submission =
            Submission::at(&self.dir, members.last().cloned().unwrap_or_default())?;
        submission.extension = schedule.extension_of(&members);
        submission.stated_time = stated
            .transpose()?
            .or(record.and_then(|record| record.time()));
        Ok(submission)
    }
}
