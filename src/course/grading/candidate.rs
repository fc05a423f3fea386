//! Which of a student's attempts at one problem counts.

use rjudge_engine::report::{Report, ci};
use rjudge_problem::Verdict;

use super::adjustment::Adjustment;
use super::points::{Percent, Points};
use super::rubric::{ItemMark, RubricItem, RubricScore};
use super::schedule::Lateness;

/// The part of a report that decides a grade.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    /// The part of the problem's points that was earned, from 0 to 1.
    pub share: f64,
}

impl Outcome {
    /// Returns `None` for an error of the judge, which says nothing about the student's work.
    pub fn new(verdict: Verdict, share: f64) -> Option<Self> {
        (verdict != Verdict::JudgeError).then_some(Self { verdict, share })
    }

    pub fn of(report: &Report) -> Option<Self> {
        Self::new(report.verdict, ci::share(report))
    }
}

/// An attempt that may count.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// This is `None` if the attempt is not judged yet, or if the judge failed on it.
    pub outcome: Option<Outcome>,
    pub late: Option<Lateness>,
}

/// The marks that one of the attempts has been given by hand. The default is for work without any.
#[derive(Clone, Copy, Debug, Default)]
pub struct GivenMarks {
    /// Their sum, before any late penalty.
    points: Points,
    /// The late penalty of the attempt that was marked.
    penalty: Percent,
    /// Whether staff have set the judge's points, so that only the marks depend on the attempt.
    are_points_set: bool,
}

impl GivenMarks {
    /// `late` is the lateness of the attempt that got `marks`.
    pub fn new(
        rubric: &[RubricItem],
        marks: &[ItemMark],
        late: Option<Lateness>,
        adjustment: Option<&Adjustment>,
    ) -> Self {
        Self {
            points: RubricScore::of(rubric, marks, None).points,
            penalty: Lateness::penalty_of(late),
            are_points_set: adjustment.is_some_and(|it| it.points.is_some()),
        }
    }

    /// What an attempt comes to with these marks. It does not win them at a lower penalty than the
    /// marked attempt has, or an empty file that was on time would beat good work that is late.
    fn added_to(self, judged: Points, late: Option<Lateness>) -> Points {
        let penalty = Percent(self.penalty.0.max(Lateness::penalty_of(late).0));
        let judged = if self.are_points_set {
            Points::ZERO
        } else {
            judged
        };
        judged + self.points.less(penalty)
    }
}

impl Candidate {
    /// The points after any late penalty, on a problem that is worth `worth`.
    pub fn points(&self, worth: Points) -> Option<Points> {
        Some(self.after_penalty(worth.times(self.outcome?.share)))
    }

    fn after_penalty(&self, earned: Points) -> Points {
        self.late.map_or(earned, |late| earned.less(late.penalty))
    }

    /// A higher rank is better. All but the first three fields only choose what the student is shown.
    fn rank(&self, worth: Points, marks: GivenMarks) -> impl Ord + use<> {
        let verdict = self.outcome.map(|outcome| outcome.verdict);
        let earned = worth.times(self.outcome.map_or(1.0, |outcome| outcome.share));
        (
            marks.added_to(self.after_penalty(earned), self.late),
            self.after_penalty(earned),
            verdict.is_some(),
            verdict == Some(Verdict::Accepted),
            earned,
            verdict != Some(Verdict::CompileError),
            self.late.is_none(),
        )
    }
}

/// Picks the attempt that earns most after its late penalty, which it takes from `marks` too. Of equal
/// attempts, the first wins.
///
/// An attempt without an outcome might earn full marks, so it is picked unless a judged attempt
/// earns as much as it could. The grade then stays open, and is never too low.
pub fn counting<T>(
    worth: Points,
    marks: GivenMarks,
    attempts: impl IntoIterator<Item = T>,
    candidate: impl Fn(&T) -> Candidate,
) -> Option<T> {
    attempts
        .into_iter()
        .min_by_key(|attempt| std::cmp::Reverse(candidate(attempt).rank(worth, marks)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::grading::{Days, Percent};

    fn attempt(share: Option<f64>, penalty: f64) -> Candidate {
        let outcome = |share| {
            let is_right = share == 1.0;
            let verdict = if is_right {
                Verdict::Accepted
            } else {
                Verdict::WrongAnswer
            };
            Outcome { verdict, share }
        };
        Candidate {
            outcome: share.map(outcome),
            late: (penalty > 0.0).then_some(Lateness {
                days: Days(1),
                penalty: Percent(penalty),
                closed: false,
            }),
        }
    }

    fn grade(attempts: &[Candidate]) -> Option<Points> {
        let worth = Points::from(10.0);
        counting(worth, GivenMarks::default(), attempts, |attempt| **attempt)?.points(worth)
    }

    #[test]
    fn the_attempt_that_earns_most_after_lateness_counts() {
        let late_and_right = attempt(Some(1.0), 30.0);
        assert_eq!(
            grade(&[late_and_right, attempt(Some(0.8), 0.0)]),
            Some(8.0.into())
        );
        assert_eq!(
            grade(&[attempt(Some(0.5), 0.0), late_and_right]),
            Some(7.0.into())
        );
    }

    #[test]
    fn an_attempt_that_is_not_judged_holds_the_grade_open_only_if_it_could_win() {
        assert_eq!(grade(&[attempt(Some(1.0), 30.0), attempt(None, 0.0)]), None);
        assert_eq!(
            grade(&[attempt(None, 30.0), attempt(Some(0.7), 0.0)]),
            Some(7.0.into())
        );
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn one_more_judged_attempt_never_lowers_a_grade(
            tenths in prop::collection::vec((0_u8..=10, 0_u8..=10), 2..6),
        ) {
            let attempts: Vec<Candidate> = tenths
                .iter()
                .map(|&(share, off)| attempt(Some(f64::from(share) / 10.0), f64::from(off) * 10.0))
                .collect();
            prop_assert!(grade(&attempts) >= grade(&attempts[1..]));
        }

        #[test]
        fn a_later_attempt_never_lowers_a_marked_total(
            tenths in prop::collection::vec((0_u8..=10, 0_u8..=2), 2..6),
            points in 0_u8..=20,
            are_points_set: bool,
        ) {
            let mut penalty = 0.0;
            let attempts = Vec::from_iter(tenths.iter().map(|&(share, more)| {
                penalty += f64::from(more) * 10.0;
                attempt(Some(f64::from(share) / 10.0), penalty)
            }));
            let marks = GivenMarks {
                points: f64::from(points).into(),
                penalty: Lateness::penalty_of(attempts[0].late),
                are_points_set,
            };
            let total = |count: usize| {
                let worth = Points::from(10.0);
                let best = counting(worth, marks, &attempts[..count], |it| **it).unwrap();
                let judged = best.points(worth).filter(|_| !are_points_set);
                judged.unwrap_or_default() + best.after_penalty(marks.points)
            };
            prop_assert!(total(attempts.len()) >= total(attempts.len() - 1));
        }
    }
}
