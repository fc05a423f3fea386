//! Fits the k in time ≈ size^k.

use std::time::Duration;

use super::findings::Growth;

/// A shorter time than this, beyond that of starting a process, is mostly noise.
pub const MEASURABLE: Duration = Duration::from_millis(4);
/// Only the largest sizes are fitted, because lower terms weigh less there.
const FITTED_ROWS: usize = 4;
/// No power is named if a time is further from the fitted one than this factor.
const MAX_MISS: f64 = 1.4;

/// The slope of the logarithm of the time over that of the size, by least squares. `overhead` is
/// the time of a run that does no work.
pub fn fit(rows: &[Growth], overhead: Duration) -> Option<f64> {
    let point = |row: &Growth| {
        let work = row.cpu.saturating_sub(overhead);
        (!row.timed_out && row.size > 0 && work >= MEASURABLE)
            .then(|| ((row.size as f64).ln(), work.as_secs_f64().ln()))
    };
    let finished = rows.iter().rev().filter(|row| !row.timed_out);
    let points: Vec<(f64, f64)> = finished.map_while(point).take(FITTED_ROWS).collect();
    let count = points.len() as f64;
    let mean_x = points.iter().map(|(x, _)| x).sum::<f64>() / count;
    let mean_y = points.iter().map(|(_, y)| y).sum::<f64>() / count;
    let spread: f64 = points.iter().map(|(x, _)| (x - mean_x).powi(2)).sum();
    let together: f64 = points
        .iter()
        .map(|(x, y)| (x - mean_x) * (y - mean_y))
        .sum();
    let slope = together / spread;
    let is_near = |(x, y): &(f64, f64)| (y - mean_y - slope * (x - mean_x)).abs() <= MAX_MISS.ln();
    (spread > 0.0 && points.iter().all(is_near)).then(|| (slope * 100.0).round() / 100.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    const OVERHEAD: Duration = Duration::from_millis(2);

    fn rows(nanoseconds: impl Fn(u64) -> u64) -> Vec<Growth> {
        let row = |size: u64| {
            let cpu = OVERHEAD + Duration::from_nanos(nanoseconds(size));
            Growth {
                size,
                cpu: cpu.min(Duration::from_secs(1)),
                timed_out: cpu.as_secs() > 0,
            }
        };
        (0..18).map(|power| row(1 << power)).collect()
    }

    #[test]
    fn neither_the_overhead_nor_the_time_outs_bend_the_fit() {
        assert_eq!(fit(&rows(|n| n * n), OVERHEAD), Some(2.0));
        assert_eq!(fit(&rows(|n| n * n * n), OVERHEAD), Some(3.0));
        assert_eq!(fit(&rows(|n| 900 * n), OVERHEAD), Some(1.0));
    }

    #[test]
    fn times_that_zigzag_give_no_exponent() {
        let zigzag = |n: u64| n * n / if n.ilog2().is_multiple_of(2) { 1 } else { 3 };
        assert_eq!(fit(&rows(zigzag), OVERHEAD), None);
    }

    #[test]
    fn times_within_the_noise_give_no_exponent() {
        assert_eq!(fit(&rows(|n| n), OVERHEAD), None);
    }
}
