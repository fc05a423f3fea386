//! Exports the solutions that counted, compares them, and lays them out for the class report.

use std::collections::HashMap;

use rjudge_engine::cache::Key;
use rjudge_engine::report::Advice;
use rjudge_problem::Fault;
use rjudge_problem::submission::Source;

use super::earlier_term::EarlierSolution;
use super::settings::{Grading, Stage};
use super::spool::{Spool, Spooled};
use crate::exhibits::{Exhibit, Exhibits, starter};
use crate::grading::results::Results;
use crate::grading::similarity::{Author, Comparison};
use crate::grading::{TaskId, folded};
use crate::outputs::Outputs;
use crate::source_export;

/// The solution that counted for one student and one problem.
pub struct CountedSource {
    /// A position in [`Results::students`].
    pub student: usize,
    pub task: TaskId,
    pub key: Key,
    pub source: Spooled,
    pub advice: Vec<Advice>,
}

/// One solution to compare. All members of a team have the same one.
struct Work<'a> {
    author: Author,
    names: Vec<String>,
    key: Key,
    source: &'a Spooled,
    advice: &'a [Advice],
}

fn works_of_class<'a>(
    results: &Results,
    counted: &'a [CountedSource],
    task: TaskId,
) -> Vec<Work<'a>> {
    let mut works = Vec::<Work>::new();
    // A team is known by the position of its first member.
    let mut teams = HashMap::new();
    let mut positions = HashMap::new();
    for counted in counted.iter().filter(|counted| counted.task == task) {
        let student = &results.students[counted.student].student;
        let team = match &student.group {
            Some(group) => *teams.entry(folded(group)).or_insert(counted.student),
            None => counted.student,
        };
        let position = *positions.entry((team, counted.key)).or_insert(works.len());
        if position == works.len() {
            works.push(Work {
                author: Author::Team(team),
                names: Vec::new(),
                key: counted.key,
                source: &counted.source,
                advice: &counted.advice,
            });
        }
        works[position].names.push(student.id.0.clone());
    }
    works
}

impl Grading<'_> {
    pub(super) async fn exhibits(
        &self,
        results: &Results,
        counted: &[CountedSource],
        earlier: &[EarlierSolution],
        spool: &Spool,
        outputs: &mut Outputs,
    ) -> Result<Exhibits, Fault> {
        let mut exhibits = Exhibits::default();
        for task in self.task_ids() {
            let problem = &self.task(task).problem;
            let starter = starter(problem);
            let mut works = works_of_class(results, counted, task);
            outputs.stage_export(
                source_export::starter_path(problem.id()),
                &source_export::text(&starter),
            )?;
            for work in &works {
                let text = source_export::text(&spool.get(work.source)?);
                outputs.stage_source(problem.id(), &work.names[0], &text)?;
            }
            if self.compares {
                let of_task = earlier.iter().enumerate().filter(|(_, it)| it.task == task);
                works.extend(of_task.map(|(number, solution)| Work {
                    author: Author::Earlier,
                    names: vec![solution.author.clone()],
                    key: Key::new("earlier", &[&number.to_le_bytes()]),
                    source: &solution.source,
                    advice: &[],
                }));
                self.compare(&starter, works, spool, &mut exhibits).await?;
            }
        }
        // These come last, so that the pairs have their sources even if the report fills up.
        for counted in counted {
            let exhibit = Exhibit {
                key: counted.key,
                source: spool.get(&counted.source)?,
                advice: counted.advice.clone(),
            };
            exhibits.add_counted(counted.student, counted.task, &exhibit);
        }
        Ok(exhibits)
    }

    async fn compare(
        &self,
        starter: &Source,
        works: Vec<Work<'_>>,
        spool: &Spool,
        exhibits: &mut Exhibits,
    ) -> Result<(), Fault> {
        let mut comparison = Comparison::new(starter);
        for (done, work) in works.iter().enumerate() {
            self.step(Stage::Comparing, done, works.len()).await;
            comparison.add(&spool.get(work.source)?, work.author);
        }
        let authors = works.iter().map(|work| work.names.clone()).collect();
        exhibits.add_similarity(comparison.finish(), authors, |id| {
            let work = &works[id.0];
            Ok(Exhibit {
                key: work.key,
                source: spool.get(work.source)?,
                advice: work.advice.to_vec(),
            })
        })
    }
}
