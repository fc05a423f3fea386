//! Points in time, as the database keeps them.

use std::fmt;
use std::ops::{Add, Sub};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub const HOUR: Duration = Duration::from_secs(3600);
pub const DAY: Duration = HOUR.saturating_mul(24);

/// Tests set the server's clock through this file. It holds the milliseconds to add to the real time.
static CLOCK_FILE: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os("RJUDGE_CLOCK_FILE").map(PathBuf::from));

/// Milliseconds since 1970.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, sqlx::Type,
)]
#[sqlx(transparent)]
pub struct Moment(i64);

/// A length of time in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, sqlx::Type)]
#[sqlx(transparent)]
pub struct Elapsed(i64);

impl Elapsed {
    pub fn between(start: Moment, end: Moment) -> Self {
        Self(end.0 - start.0)
    }

    pub fn milliseconds(self) -> i64 {
        self.0
    }

    /// Writes the time as hours, minutes and seconds, such as "1:05:09".
    pub fn on_a_clock(self) -> String {
        let seconds = self.0 / 1000;
        format!(
            "{}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        )
    }
}

impl Moment {
    pub fn now() -> Self {
        let real = Self::from(Timestamp::now());
        let offset = CLOCK_FILE.as_ref().and_then(|file| {
            std::fs::read_to_string(file)
                .ok()?
                .trim()
                .parse::<i64>()
                .ok()
        });
        Self(real.0.saturating_add(offset.unwrap_or(0)))
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).unwrap_or_default()
    }

    /// This is zero if `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(u64::try_from(self.0 - earlier.0).unwrap_or(0))
    }

    /// Formats the time for a reader whose time zone is not known.
    pub fn in_utc(self) -> String {
        self.timestamp().strftime("%Y-%m-%d %H:%M UTC").to_string()
    }
}

impl From<Timestamp> for Moment {
    fn from(timestamp: Timestamp) -> Self {
        Self(timestamp.as_millisecond())
    }
}

impl Add<Duration> for Moment {
    type Output = Self;

    fn add(self, time: Duration) -> Self {
        Self(self.0 + time.as_millis() as i64)
    }
}

impl Sub<Duration> for Moment {
    type Output = Self;

    fn sub(self, time: Duration) -> Self {
        Self(self.0 - time.as_millis() as i64)
    }
}

/// Formats the time as in RFC 3339.
impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.timestamp().fmt(f)
    }
}
