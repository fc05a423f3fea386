//! What must hold after every step of a term.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::Value;

use super::steps::Step;
use super::{SLIP_DAYS, Settings, Term};
use crate::support::eventually;

pub struct Snapshot {
    /// The key is an assignment and a student's name. An unmarked total is `None`.
    totals: BTreeMap<(String, String), Option<f64>>,
    newest_change: i64,
}

fn time(value: &Value) -> Option<Timestamp> {
    Some(value.as_str()?.parse().unwrap())
}

impl Settings {
    fn shows_problems(&self, student: usize, now: Timestamp) -> bool {
        let has_started = self
            .started
            .get(&student)
            .is_some_and(|started| *started >= self.opens);
        self.opens <= now && (has_started || !self.has_clock)
    }

    /// `sitting` is what the student is told of their own times.
    fn must_withhold(&self, sitting: &Value) -> bool {
        let can_work = ["running", "not-started"]
            .iter()
            .any(|it| sitting["phase"] == *it);
        self.withholds && (!self.is_released || can_work)
    }
}

impl Term {
    pub fn snapshot(&self) -> Snapshot {
        let mut totals = BTreeMap::new();
        for id in self.assignments.keys() {
            for line in self.teacher.totals(id) {
                let (name, total) = line.split_once(' ').unwrap();
                totals.insert((id.clone(), name.to_owned()), total.parse().ok());
            }
        }
        Snapshot {
            totals,
            newest_change: self
                .teacher
                .get("/teach/log")
                .between("href=\"/teach/log/", "\"")
                .parse()
                .unwrap(),
        }
    }

    pub fn check(&self, before: &Snapshot, step: Step) {
        let after = self.snapshot();
        for number in 0..self.students.len() {
            self.check_problem_is_closed(number);
            let spent = |id: &String| {
                self.students[number].client.sitting(id)["slip_days"]["spent"].as_u64()
            };
            assert!(self.assignments.keys().filter_map(spent).sum::<u64>() <= SLIP_DAYS);
            for (id, settings) in &self.assignments {
                let sitting = self.students[number].client.sitting(id);
                let used = sitting["attempts"]
                    .as_u64()
                    .zip(sitting["problems"][0]["attempts_left"].as_u64());
                let spent = settings.spent.get(&number).copied().unwrap_or(0);
                assert!(
                    used.is_none_or(|(limit, left)| limit - left <= spent),
                    "an attempt is lost: {sitting}"
                );
                if !sitting.is_null() && settings.must_withhold(&sitting) {
                    self.check_results_are_withheld(number, id, &sitting);
                }
                if !settings.shows_marks {
                    self.check_marks_are_hidden(number, id, &sitting);
                }
                self.check_lms(number, id, &sitting, &after);
            }
        }
        if step != Step::Own {
            self.check_moves_are_logged(before, &after, step);
        }
    }

    fn check_problem_is_closed(&self, number: usize) {
        let client = &self.students[number].client;
        let statuses = [
            "/problems/sum",
            "/problems/sum/tests",
            "/problems/sum/standing",
            "/api/v1/problems/sum",
            "/api/v1/problems/sum/statement",
            "/api/v1/problems/sum/handout",
        ]
        .map(|path| client.get(path).status);
        let now = self.site.now();
        if !self
            .assignments
            .values()
            .any(|it| it.shows_problems(number, now))
        {
            assert_eq!(statuses, [404; 6], "student-{number} sees a closed problem");
        }
    }

    fn check_results_are_withheld(&self, number: usize, id: &str, sitting: &Value) {
        let owner = &self.students[number];
        assert!(
            sitting["points"].is_null() && sitting["problems"][0]["points"].is_null(),
            "{sitting}"
        );
        for (submission, _) in owner
            .submissions
            .iter()
            .filter(|(_, at)| Some(*at) >= time(&sitting["opens"]))
        {
            let state = owner.client.state(*submission);
            assert_eq!(state["report"]["withheld"], true, "{state}");
            owner
                .client
                .get(&format!("/submissions/{submission}"))
                .hides("hidden 1")
                .hides("wrong answer");
        }
        for reader in &self.students {
            let board = reader.client.get(&format!("/assignments/{id}/scoreboard"));
            let table = board.text.split_once("<tbody>").unwrap_or_default().1;
            assert!(
                !table.contains(&owner.name),
                "{} sees {} in {id}",
                reader.name,
                owner.name
            );
        }
    }

    fn check_marks_are_hidden(&self, number: usize, id: &str, sitting: &Value) {
        let page = self.students[number]
            .client
            .get(&format!("/assignments/{id}"));
        page.hides("Marked by hand").hides("It was marked");
        // The judge's points and the adjustments are whole, and no mark is, even after a penalty.
        if let Some(points) = sitting["points"].as_f64() {
            assert_eq!(points.fract(), 0.0, "{sitting}");
        }
    }

    fn check_moves_are_logged(&self, before: &Snapshot, after: &Snapshot, step: Step) {
        let entries = (before.newest_change + 1..=after.newest_change).map(|change| {
            self.teacher
                .get(&format!("/teach/log/{change}"))
                .words()
                .text
        });
        let log: String = entries.collect();
        for (key, new) in &after.totals {
            let old = before.totals.get(key).unwrap_or(&Some(0.0));
            let (id, name) = key;
            if let (Some(old), Some(new)) = (old, new)
                && old != new
            {
                assert!(
                    log.contains(&format!("{name} {id} Sum {old} {new}")),
                    "{key:?} went from {old} to {new}: {log}"
                );
                assert!(step != Step::Direct, "{key:?} moved without a preview");
            }
        }
    }

    /// The LMS has no grade while the student sees no final one, and else the total. No work may be no grade.
    fn check_lms(&self, number: usize, id: &str, sitting: &Value, snapshot: &Snapshot) {
        let Some(lms) = &self.lms else { return };
        let name = &self.students[number].name;
        let total = snapshot.totals[&(id.to_owned(), name.clone())];
        let item = format!("made-{}", id.trim_start_matches("exam-"));
        eventually(
            &format!("the LMS holds {total:?} for {name} in {sitting}"),
            || {
                let held = lms.held(&item, name);
                match sitting["points"]
                    .as_f64()
                    .filter(|_| sitting["unmarked"] == false)
                {
                    None => held.is_none(),
                    Some(shown) => Some(shown) == total && held.unwrap_or(0.0) == shown,
                }
            },
        );
    }
}
