//! What students, staff and the host may do next.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::super::{ADDS_THREE, THREE_NUMBERS};
use super::{STUDENTS, Settings, Term};
use crate::rig::{RIGHT, Reply, SUM, WRONG};
use crate::support::eventually;

const MAX_ASSIGNMENTS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// A student's own work, or the passing of time.
    Own,
    /// An act of staff that was carried out at once.
    Direct,
    Previewed,
    Restart,
}

fn field(time: Timestamp) -> String {
    time.strftime("%Y-%m-%dT%H:%M").to_string()
}

impl Term {
    pub fn take_a_step(&mut self) -> Step {
        let id = self.pick(&Vec::from_iter(self.assignments.keys().cloned()));
        let student = self.below(STUDENTS);
        let step = match self.below(32) {
            0..=6 => self.submit(student),
            7..=9 => self.start(student, &id),
            10..=12 => {
                let minutes = self.pick(&[7, 23, 41]);
                self.history.push(format!("{minutes} minutes pass"));
                self.site.pass_minutes(minutes);
                Step::Own
            }
            13..=15 => self.grant(student, &id),
            16 | 17 => self.edit(&id),
            18 if self.assignments.len() < MAX_ASSIGNMENTS => self.add_assignment(),
            18 | 19 => self.release(&id),
            20 | 21 => self.correct_and_rejudge(),
            22 => self.adjust(student, &id),
            23..=26 => self.mark(student, &id),
            27 | 28 => self.switch_marks(&id),
            29 | 30 => self.slip(student, &id),
            _ => {
                let minutes = self.pick(&[0, 13]);
                self.history
                    .push(format!("the server is down for {minutes} minutes"));
                self.site.be_down_for(minutes);
                Step::Restart
            }
        };
        eventually("all is judged", || self.site.unfinished_jobs() == 0);
        step
    }

    /// Confirms the preview that `reply` leads to, if it leads to one.
    fn finish(&self, reply: Reply, choices: &[(&str, &str)]) -> Step {
        let preview = self.teacher.preview_of(reply);
        if !preview.1.text.contains("name=\"seal\"") {
            return Step::Direct;
        }
        self.teacher.confirm(&preview, choices);
        Step::Previewed
    }

    fn submit(&mut self, number: usize) -> Step {
        let (name, source) =
            self.pick(&[("right", RIGHT), ("wrong", WRONG), ("three", ADDS_THREE)]);
        let student = &mut self.students[number];
        let time = self.site.now();
        let reply = student.client.offer("sum", source);
        self.history.push(format!(
            "{} hands in {name}: {}",
            student.name, reply.status
        ));
        if reply.status == 202 {
            let id = reply.receipt();
            student.submissions.push((id, time));
            if student.client.report(id)["verdict"] != "compile-error" {
                for settings in self
                    .assignments
                    .values_mut()
                    .filter(|it| it.attempts.is_some())
                {
                    *settings.spent.entry(number).or_default() += 1;
                }
            }
        }
        Step::Own
    }

    fn start(&mut self, number: usize, id: &str) -> Step {
        let student = &self.students[number];
        let reply = student
            .client
            .post_json(&format!("/api/v1/assignments/{id}/start"), json!({}));
        self.history
            .push(format!("{} starts {id}: {}", student.name, reply.status));
        if let Some(started) = reply.json()["started"].as_str() {
            self.assignments
                .get_mut(id)
                .unwrap()
                .started
                .insert(number, started.parse().unwrap());
        }
        Step::Own
    }

    fn grant(&mut self, number: usize, id: &str) -> Step {
        let name = self.students[number].name.clone();
        let who = self.pick(&[("student", &*name), ("student", &name), ("who", "everyone")]);
        let what = self.pick(&[
            ("extra-time", "17m"),
            ("extension", "2h"),
            ("attempts", "1"),
            ("remove", "on"),
        ]);
        self.history.push(format!("{who:?} gets {what:?} on {id}"));
        let reply = self
            .teacher
            .post(&format!("/teach/assignments/{id}/extensions"), &[who, what]);
        if what.0 == "attempts" && self.assignments[id].attempts.is_none() {
            reply.is(400);
            return Step::Direct;
        }
        self.finish(reply, &[])
    }

    /// A whole minute that is so many minutes from now.
    fn in_minutes(&self, minutes: i64) -> Timestamp {
        let time = self.site.now() + SignedDuration::from_mins(minutes);
        format!("{}Z", field(time)).parse().unwrap()
    }

    /// Sends the form. A new assignment is a copy of the first in all that matters, as it has the
    /// same problem.
    fn save(&mut self, id: &str, settings: Settings) -> Step {
        self.history.push(format!("{id} is saved as {settings:?}"));
        let mut fields = vec![
            ("title", id.to_owned()),
            ("time-zone", "UTC".to_owned()),
            ("opens", field(settings.opens)),
            (
                "due",
                field(
                    settings
                        .opens
                        .max(settings.closes - SignedDuration::from_mins(100)),
                ),
            ),
            ("closes", field(settings.closes)),
            ("percent-per-day", "20".to_owned()),
            ("slip-days", "1".to_owned()),
            ("scoreboard", "on".to_owned()),
            ("problem", "sum".to_owned()),
            ("points", "10".to_owned()),
        ];
        fields.extend(
            settings
                .has_rubric
                .then(|| ("rubric", "Style: 2".to_owned())),
        );
        fields.extend(settings.has_clock.then(|| ("duration", "45m".to_owned())));
        fields.extend(settings.withholds.then(|| ("withholds", "on".to_owned())));
        fields.extend(
            settings
                .attempts
                .map(|limit| ("attempts", limit.to_string())),
        );
        let is_new = self.assignments.insert(id.to_owned(), settings).is_none();
        if !is_new {
            let form = self
                .teacher
                .get(&format!("/teach/assignment-form?edit={id}"));
            fields.extend(["id", "version", "release"].map(|name| (name, form.field(name))));
        }
        let fields = Vec::from_iter(fields.iter().map(|(name, value)| (*name, value.as_str())));
        let step = self.finish(self.teacher.post("/teach/assignment-form", &fields), &[]);
        if is_new && self.lms.is_some() {
            self.teacher
                .post("/teach/lms/platforms/1/columns", &[("assignment", id)])
                .is(303);
        }
        step
    }

    pub fn add_assignment(&mut self) -> Step {
        let opening = self.pick(&[-30, 1, 1, 20]);
        let settings = Settings {
            opens: self.in_minutes(opening),
            closes: self.in_minutes(opening + 150),
            has_clock: self.below(2) == 0,
            withholds: self.below(3) > 0,
            is_released: false,
            has_rubric: self.below(2) == 0,
            shows_marks: false,
            attempts: self.pick(&[None, Some(2), Some(4)]),
            started: BTreeMap::new(),
            spent: BTreeMap::new(),
        };
        self.save(&format!("exam-{}", self.assignments.len()), settings)
    }

    fn edit(&mut self, id: &str) -> Step {
        let mut settings = self.assignments[id].clone();
        match self.below(4) {
            0 => {
                let minutes = self.pick(&[-200, -200, 10]);
                settings.opens = self.in_minutes(minutes).min(settings.closes);
            }
            1 | 2 => {
                let minutes = self.pick(&[-40, 30, 200]);
                settings.closes = self.in_minutes(minutes).max(settings.opens);
            }
            _ => settings.attempts = self.pick(&[None, Some(2), Some(4)]),
        }
        self.save(id, settings)
    }

    fn release(&mut self, id: &str) -> Step {
        let settings = self.assignments.get_mut(id).unwrap();
        if !settings.withholds || std::mem::replace(&mut settings.is_released, true) {
            return Step::Direct;
        }
        self.history.push(format!("{id} is released"));
        self.finish(
            self.teacher
                .post(&format!("/teach/assignments/{id}"), &[("step", "release")]),
            &[],
        )
    }

    fn correct_and_rejudge(&mut self) -> Step {
        let easy = SUM.replace("918273640", "5");
        let (name, text) = self.pick(&[("hard", SUM), ("easy", &easy), ("three", THREE_NUMBERS)]);
        let choice = self.pick(&["neither", "return-attempts", "keep-better"]);
        self.history.push(format!(
            "the problem becomes {name}, and is rejudged with {choice}"
        ));
        self.finish(
            self.teacher.upload("/teach/previews", "sum.toml", text),
            &[],
        );
        self.finish(
            self.teacher.post("/teach/problems/sum/rejudge", &[]),
            &[(choice, "on")],
        )
    }

    fn mark(&mut self, number: usize, id: &str) -> Step {
        let address = format!("/teach/marking/{id}/sum?student={}", number + 2);
        let page = self.teacher.get(&address);
        if page.status == 200 {
            let points = self.pick(&["1.5", "0.75", ""]);
            self.history
                .push(format!("student-{number} is marked {points:?} on {id}"));
            self.teacher
                .post(
                    &address,
                    &[
                        ("version", &page.field("version")),
                        ("item%3AStyle", points),
                    ],
                )
                .is(303);
        }
        Step::Previewed
    }

    fn switch_marks(&mut self, id: &str) -> Step {
        let settings = self.assignments.get_mut(id).unwrap();
        settings.shows_marks ^= true;
        let step = if settings.shows_marks {
            "show-marks"
        } else {
            "hide-marks"
        };
        self.history.push(format!("{step} of {id}"));
        self.finish(
            self.teacher
                .post(&format!("/teach/assignments/{id}"), &[("step", step)]),
            &[],
        )
    }

    /// The student spends a slip day, or the one that they have spent is returned.
    fn slip(&mut self, number: usize, id: &str) -> Step {
        let client = &self.students[number].client;
        self.history.push(format!(
            "student-{number} spends or gets back a slip day on {id}"
        ));
        if client.sitting(id)["slip_days"]["spent"] == 1 {
            let address = format!("/teach/students/{}/slip-days", number + 2);
            return self.finish(self.teacher.post(&address, &[("assignment", id)]), &[]);
        }
        client.post_json(
            &format!("/api/v1/assignments/{id}/slip-days"),
            json!({ "days": 1 }),
        );
        Step::Previewed
    }

    fn adjust(&mut self, number: usize, id: &str) -> Step {
        let address = format!("/teach/students/{}", number + 2);
        let page = self.teacher.get(&format!("{address}?assignment={id}"));
        if page.text.contains("name=\"version\"") {
            let version = page.field("version");
            let what = self.pick(&[("change", "1"), ("points", "3"), ("remove", "on")]);
            self.history
                .push(format!("student-{number} is adjusted by {what:?} on {id}"));
            let fields = [
                ("assignment", id),
                ("problem", "sum"),
                ("reason", "Style"),
                ("version", &version),
                what,
            ];
            self.teacher.post(&address, &fields).is(303);
        }
        // The form says just what it does, so it is its own preview.
        Step::Previewed
    }
}
