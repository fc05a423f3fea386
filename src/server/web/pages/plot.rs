//! Lays out how the time grows with the size, on logarithmic axes.

use rjudge_engine::report::human::duration;
use rjudge_engine::report::{Search, Timing};

/// The edges of the area inside the axes, in the units of the picture.
pub const LEFT: f64 = 62.0;
pub const RIGHT: f64 = 370.0;
const TOP: f64 = 12.0;
pub const BOTTOM: f64 = 128.0;
/// Shorter times are noise, and 0 has no logarithm.
const SHORTEST_MS: f64 = 1.0;

pub struct Plot {
    pub own: Vec<Point>,
    pub reference: Vec<Point>,
    /// The label and the position of each mark on an axis.
    pub sizes: Vec<(u64, f64)>,
    pub times: Vec<(String, f64)>,
    pub limit: f64,
}

pub struct Point {
    pub x: f64,
    pub y: f64,
    pub timed_out: bool,
}

/// Maps `value` from the range `from` to the range `to`, by its logarithm.
fn scale(value: f64, from: [f64; 2], to: [f64; 2]) -> f64 {
    let share = (value / from[0]).ln() / (from[1] / from[0]).ln();
    (to[0] + share.clamp(0.0, 1.0) * (to[1] - to[0])).round()
}

/// The `points` of an SVG polyline.
pub fn polyline(points: &[Point]) -> String {
    points
        .iter()
        .map(|it| format!("{},{} ", it.x, it.y))
        .collect()
}

impl Plot {
    /// A plot needs two sizes at least.
    pub fn of(search: &Search, limit_ms: f64) -> Option<Self> {
        let sizes = [search.growth.first()?, search.growth.last()?].map(|it| it.size.max(1));
        if sizes[0] >= sizes[1] {
            return None;
        }
        let longest = limit_ms.max(10.0 * SHORTEST_MS);
        let x = |size: u64| scale(size as f64, sizes.map(|it| it as f64), [LEFT, RIGHT]);
        let y = |time: f64| scale(time.max(SHORTEST_MS), [SHORTEST_MS, longest], [BOTTOM, TOP]);
        let point = |timing: &Timing| Point {
            x: x(timing.size.max(1)),
            y: y(if timing.timed_out {
                limit_ms
            } else {
                timing.time_ms
            }),
            timed_out: timing.timed_out,
        };
        let powers = std::iter::successors(Some(SHORTEST_MS), |time| Some(time * 10.0));
        let times = powers
            .take_while(|time| *time < longest / 3.0)
            .chain([limit_ms]);
        Some(Self {
            own: search.growth.iter().map(point).collect(),
            reference: search.reference_growth.iter().map(point).collect(),
            sizes: sizes.map(|size| (size, x(size))).into(),
            times: times.map(|time| (duration(time), y(time))).collect(),
            limit: y(limit_ms),
        })
    }
}
