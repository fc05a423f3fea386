//! Keeps each LMS's gradebook in step with the judge's.
//!
//! Nothing tells the outbox about a submission, a rejudge or a release. It compares the totals with
//! those that it last queued, so no event can be lost when the server is killed. It runs beside the
//! judging, which never waits for it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use rjudge_course::grading::Points;

use super::scores::{self, Remedy, Score, ScoreError};
use super::services::Services;
use crate::common::moment::{HOUR, Moment};
use crate::error::Result;
use crate::grades::{Release, released_totals};
use crate::publish::Publisher;
use crate::published::catalogue::Catalogue;
use crate::store::{
    Column, Delivery, Grade, OutboxEntry, Platform, PlatformId, Store, User, UserId,
};

const TICK: Duration = Duration::from_millis(500);
/// Moodle demands that a grade's timestamps differ in whole seconds.
const MIN_GAP: Duration = Duration::from_secs(1);
const MAX_GAP: Duration = Duration::from_secs(600);
/// An LMS that is down is tried at least this often, unless it asks for a longer pause.
const MAX_PAUSE: Duration = Duration::from_secs(30);
/// How often a grade is tried before a refusal that might pass is taken as final.
const MAX_TRIES: u32 = 4;
/// One LMS gets this long before the others, and the comparing, have their turn.
const TURN: Duration = Duration::from_secs(5);
/// A release time passes without any change in the database, so totals are also compared by the
/// clock. A small course is compared at the shortest interval, and a large one at the longest.
const SHORTEST_IDLE_INTERVAL: Duration = Duration::from_secs(2);
const LONGEST_INTERVAL: Duration = Duration::from_secs(60);

fn back_off(failures: u32, limit: Duration) -> Duration {
    let doublings = failures.saturating_sub(1).min(20);
    (MIN_GAP * (1 << doublings)).min(limit)
}

fn is_graded(user: &User) -> bool {
    !user.is_staff() && !user.is_disabled && !user.has_left
}

#[derive(Default)]
pub struct Outbox {
    has_news: AtomicBool,
    should_hurry: AtomicBool,
}

impl Outbox {
    /// Says that a column or a member may be new.
    pub fn compare_soon(&self) {
        self.has_news.store(true, Ordering::Relaxed);
    }

    /// Also ends the pause after an LMS has failed.
    pub fn send_now(&self) {
        self.compare_soon();
        self.should_hurry.store(true, Ordering::Relaxed);
    }

    /// Sends grades for ever.
    pub async fn run(&self, store: &Store, publisher: &Publisher, services: &Services) {
        let mut sender = Sender {
            outbox: self,
            store,
            publisher,
            services,
            last_comparison: None,
            pauses: HashMap::new(),
        };
        loop {
            if let Err(error) = sender.round().await {
                tracing::error!(?error, "cannot send grades to the LMS");
                tokio::time::sleep(10 * TICK).await;
            }
            tokio::time::sleep(TICK).await;
        }
    }
}

struct Comparison {
    revision: i64,
    catalogue: Arc<Catalogue>,
    ended: Instant,
    took: Duration,
}

struct Pause {
    failures: u32,
    until: Instant,
}

struct Sender<'a> {
    outbox: &'a Outbox,
    store: &'a Store,
    publisher: &'a Publisher,
    services: &'a Services,
    last_comparison: Option<Comparison>,
    pauses: HashMap<PlatformId, Pause>,
}

impl Sender<'_> {
    async fn round(&mut self) -> Result<()> {
        let platforms = self.store.platforms().await?;
        if platforms.is_empty() {
            return Ok(());
        }
        if self.outbox.should_hurry.swap(false, Ordering::Relaxed) {
            self.pauses.clear();
        }
        self.compare_if_due(&platforms).await?;
        for platform in &platforms {
            let started = Instant::now();
            // Grades go one at a time, because Canvas throttles calls that overlap.
            while started.elapsed() < TURN
                && !self.is_paused(platform.id)
                && let Some(entry) = self.store.next_grade(platform.id).await?
            {
                self.deliver(platform, entry).await?;
            }
        }
        Ok(())
    }

    fn is_paused(&self, platform: PlatformId) -> bool {
        let pause = self.pauses.get(&platform);
        pause.is_some_and(|pause| Instant::now() < pause.until)
    }

    /// Comparing takes at most about a tenth of one processor, and far less while nothing changes.
    async fn compare_if_due(&mut self, platforms: &[Platform]) -> Result<()> {
        let revision = self.store.grades_revision().await?;
        let catalogue = self.publisher.catalogue();
        if let Some(last) = &self.last_comparison {
            let has_news = self.outbox.has_news.load(Ordering::Relaxed)
                || revision != last.revision
                || !Arc::ptr_eq(&catalogue, &last.catalogue);

            let interval = if has_news {
                (last.took * 10).min(LONGEST_INTERVAL)
            } else {
                (last.took * 200).clamp(SHORTEST_IDLE_INTERVAL, LONGEST_INTERVAL)
            };
            if last.ended.elapsed() < interval {
                return Ok(());
            }
        }
        self.outbox.has_news.store(false, Ordering::Relaxed);
        let started = Instant::now();
        for platform in platforms {
            let students = self.students(platform.id).await?;
            for column in self.store.columns(platform.id).await? {
                self.queue(&column, &students).await?;
            }
        }
        self.last_comparison = Some(Comparison {
            revision,
            catalogue,
            ended: Instant::now(),
            took: started.elapsed(),
        });
        Ok(())
    }

    async fn students(&self, platform: PlatformId) -> Result<Vec<User>> {
        let members = self.store.members(platform).await?.into_iter();
        Ok(members.map(|it| it.user).filter(is_graded).collect())
    }

    /// Returns what the LMS should hold for each user, with the time of the work that earned it. It
    /// leaves out those for whom nothing is to be sent now.
    async fn wanted(
        &self,
        column: &Column,
        users: &[User],
        entries: &[OutboxEntry],
    ) -> Result<HashMap<UserId, (Grade, Option<Timestamp>)>> {
        let catalogue = self.publisher.catalogue();
        let live = column
            .assignment_id
            .as_ref()
            .and_then(|id| catalogue.assignment(id));
        let maximum = live.and_then(|live| Some(live.assignment.as_ref()?.points()));
        // An LMS refuses a score out of zero.
        let Some((live, maximum)) = live.zip(maximum).filter(|(_, most)| *most > Points::ZERO)
        else {
            return Ok(HashMap::new());
        };
        let tried: HashSet<UserId> = entries
            .iter()
            .filter(|it| it.was_tried)
            .map(|it| it.user_id)
            .collect();
        let releases = released_totals(self.store, &catalogue, live, users).await?;
        let sendable = |(user, release): (&User, Release)| {
            let (points, time) = match release {
                Release::Total { points, handed_in } => (Some(points), handed_in),
                Release::NoWork if tried.contains(&user.id) => (Some(Points::ZERO), None),
                Release::Hidden if tried.contains(&user.id) => (None, None),
                _ => return None,
            };
            Some((
                user.id,
                (Grade { points, maximum }, time.map(Moment::timestamp)),
            ))
        };
        Ok(users.iter().zip(releases).filter_map(sendable).collect())
    }

    async fn queue(&self, column: &Column, students: &[User]) -> Result<()> {
        let entries = self.store.outbox_of(column.id).await?;
        let wanted = self.wanted(column, students, &entries).await?.into_iter();
        let grades = wanted.map(|(user, (grade, _))| (user, grade)).collect();
        self.store.queue_grades(column.id, &entries, &grades).await
    }

    async fn deliver(&mut self, platform: &Platform, mut entry: OutboxEntry) -> Result<()> {
        let column = self.store.column(entry.column_id).await?;
        // The grade may have changed, or been withheld again, while it waited.
        let member = self.store.member(platform.id, entry.user_id).await?;
        let (subject, student) = member.map(|it| (it.subject, it.user)).unzip();
        let student = student.filter(is_graded);
        let current = self
            .wanted(&column, student.as_slice(), std::slice::from_ref(&entry))
            .await?;
        let current = current
            .into_values()
            .find(|(grade, _)| *grade == entry.grade);
        let Some((subject, (grade, submitted))) = subject.zip(current) else {
            let students = self.students(platform.id).await?;
            return self.queue(&column, &students).await;
        };
        let score = Score {
            subject: &subject,
            grade,
            submitted,
            is_first: submitted.is_some() && !entry.has_submission,
        };
        if !entry.was_tried {
            self.store.note_try(&entry).await?;
        }
        let outcome = scores::send(self.services, platform, &column, score).await;

        entry.tries += 1;
        entry.has_submission |= outcome.is_ok() && submitted.is_some();
        entry.failure = outcome.as_ref().err().map(ToString::to_string);
        let earlier_pause = self.pauses.remove(&platform.id);
        entry.state = match outcome.as_ref().map_err(ScoreError::remedy) {
            Ok(()) => Delivery::Sent,
            Err(Remedy::Wait(asked)) => {
                let failures = earlier_pause.map_or(0, |pause| pause.failures) + 1;
                let time = back_off(failures, MAX_PAUSE).max(asked.unwrap_or_default().min(HOUR));
                let until = Instant::now() + time;
                self.pauses.insert(platform.id, Pause { failures, until });
                Delivery::Waiting
            }
            Err(Remedy::TryAgain) if entry.refusals + 1 < MAX_TRIES => {
                entry.refusals += 1;
                Delivery::Waiting
            }
            Err(Remedy::TryAgain | Remedy::GiveUp) => Delivery::Refused,
        };
        let gap = if entry.state == Delivery::Waiting {
            back_off(entry.tries, MAX_GAP)
        } else {
            MIN_GAP
        };
        entry.next_try = Moment::now() + gap;
        match &entry.failure {
            None => tracing::info!(user = %entry.user_id, column = %column.id, "sent a grade"),
            Some(failure) => {
                tracing::warn!(user = %entry.user_id, column = %column.id, failure, "cannot send a grade");
            }
        }
        self.store.update_outbox(&entry).await
    }
}
