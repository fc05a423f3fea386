//! Values that wait in memory for a few minutes, each under a secret key.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::locked::Locked;
use super::secret::Secret;
use crate::error::{Error, Result};
use crate::language::say;

pub const LIFETIME: Duration = Duration::from_secs(600);
const MAX_ENTRIES: usize = 100_000;
const SWEEP_INTERVAL: Duration = Duration::from_secs(10);

struct Table<T> {
    entries: HashMap<String, (Instant, T)>,
    swept: Instant,
}

/// A restart forgets every value, so none can be used twice.
pub struct Expiring<T>(Locked<Table<T>>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self {
            entries: HashMap::new(),
            swept: Instant::now(),
        }
    }
}

impl<T> Default for Expiring<T> {
    fn default() -> Self {
        Self(Locked::default())
    }
}

impl<T> Expiring<T> {
    pub fn put(&self, key: &Secret, value: T) -> Result<()> {
        let mut table = self.0.lock();
        if table.swept.elapsed() > SWEEP_INTERVAL {
            table
                .entries
                .retain(|_, (made, _)| made.elapsed() < LIFETIME);
            table.swept = Instant::now();
        }
        if table.entries.len() >= MAX_ENTRIES {
            return Err(Error::TooOften(
                say("error-login-crowd").into(),
                SWEEP_INTERVAL,
            ));
        }
        table.entries.insert(key.hash(), (Instant::now(), value));
        Ok(())
    }

    pub fn take(&self, key: &Secret) -> Option<T> {
        let (made, value) = self.0.lock().entries.remove(&key.hash())?;
        (made.elapsed() < LIFETIME).then_some(value)
    }

    /// Lets `visit` read or change the value, which stays in place.
    pub fn with<R>(&self, key: &Secret, visit: impl FnOnce(&mut T) -> R) -> Option<R> {
        let mut table = self.0.lock();
        let (made, value) = table.entries.get_mut(&key.hash())?;
        (made.elapsed() < LIFETIME).then(|| visit(value))
    }
}
