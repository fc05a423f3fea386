//! Limits on how often a user may try a password or hand in code.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use crate::common::locked::Locked;
use crate::error::{Error, Result};
use crate::language::say;
use crate::store::{UserId, UserName};

const MINUTE: Duration = Duration::from_secs(60);

/// Allows each key a burst of requests, and refills it at a steady rate. It is written here because
/// the usual crates cannot give a request back.
struct Allowance<K> {
    burst: u32,
    refill: Duration,
    /// The time at which each key will have its whole burst again.
    full_at: Locked<HashMap<K, Instant>>,
}

impl<K: Hash + Eq> Allowance<K> {
    fn new(burst: u32, period: Duration) -> Self {
        Self {
            burst,
            refill: period / burst,
            full_at: Locked::default(),
        }
    }

    /// Uses one request of the key's allowance. If none is left, the error is how long to wait.
    fn take(&self, key: K, now: Instant) -> Result<(), Duration> {
        let mut keys = self.full_at.lock();
        if keys.len() == keys.capacity() {
            keys.retain(|_, full_at| *full_at > now);
        }
        let full_at = keys.entry(key).or_insert(now);
        let owed = full_at.saturating_duration_since(now) + self.refill;
        if owed > self.refill * self.burst {
            return Err(owed - self.refill * self.burst);
        }
        *full_at = now + owed;
        Ok(())
    }

    fn give_back(&self, key: &K) {
        if let Some(full_at) = self.full_at.lock().get_mut(key) {
            *full_at = full_at.checked_sub(self.refill).unwrap_or(*full_at);
        }
    }
}

pub struct RateLimits {
    /// The tightest limit is on a name and an address together, so that one classmate cannot lock
    /// another out.
    logins: Allowance<(blake3::Hash, IpAddr)>,
    logins_by_name: Allowance<blake3::Hash>,
    /// This limit is generous, because a whole campus may share one address.
    logins_by_address: Allowance<IpAddr>,
    sign_ups: Allowance<IpAddr>,
    outside_logins: Allowance<IpAddr>,
    submissions: Allowance<UserId>,
    trials: Allowance<UserId>,
    drafts: Allowance<UserId>,
}

fn too_many(what: &'static str) -> impl Fn(Duration) -> Error {
    move |wait| {
        let seconds = wait.as_secs() + 1;
        Error::TooOften(
            say("error-too-often")
                .with("what", what)
                .with("seconds", seconds)
                .into(),
            Duration::from_secs(seconds),
        )
    }
}

fn network_of(from: IpAddr) -> IpAddr {
    match from.to_canonical() {
        // One machine can choose any address in its /64 network, so those count as one.
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

fn login_key(name: &str, from: IpAddr) -> (blake3::Hash, IpAddr) {
    (
        blake3::hash(UserName::key(name).as_bytes()),
        network_of(from),
    )
}

impl RateLimits {
    pub fn new(submissions_per_minute: NonZeroU32) -> Self {
        Self {
            logins: Allowance::new(10, 10 * MINUTE),
            logins_by_name: Allowance::new(100, 10 * MINUTE),
            logins_by_address: Allowance::new(300, MINUTE),
            sign_ups: Allowance::new(600, MINUTE),
            outside_logins: Allowance::new(3000, MINUTE),
            submissions: Allowance::new(submissions_per_minute.get(), MINUTE),
            trials: Allowance::new(submissions_per_minute.get(), MINUTE),
            drafts: Allowance::new(120, MINUTE),
        }
    }

    /// Counts an attempt before its password is checked, so that many guesses sent at once cannot
    /// exceed the limit.
    pub fn begin_login(&self, name: &str, from: IpAddr) -> Result<()> {
        let (name, network) = login_key(name, from);
        let now = Instant::now();
        self.logins_by_address
            .take(network, now)
            .map_err(too_many("logins"))?;
        if let Err(wait) = self
            .logins
            .take((name, network), now)
            .and_then(|()| self.logins_by_name.take(name, now))
        {
            // Refused attempts on one name must not use up the allowance of everyone at that
            // address.
            self.logins_by_address.give_back(&network);
            return Err(too_many("logins")(wait));
        }
        Ok(())
    }

    pub fn forgive_login(&self, name: &str, from: IpAddr) {
        let (name, network) = login_key(name, from);
        self.logins.give_back(&(name, network));
        self.logins_by_name.give_back(&name);
        self.logins_by_address.give_back(&network);
    }

    pub fn begin_sign_up(&self, from: IpAddr) -> Result<()> {
        self.sign_ups
            .take(network_of(from), Instant::now())
            .map_err(too_many("sign-ups"))
    }

    /// Counts a launch, a single sign-on or a terminal's login, each of which waits in memory.
    pub fn begin_outside_login(&self, from: IpAddr) -> Result<()> {
        self.outside_logins
            .take(network_of(from), Instant::now())
            .map_err(too_many("requests"))
    }

    pub fn begin_submission(&self, user: UserId) -> Result<()> {
        self.submissions
            .take(user, Instant::now())
            .map_err(too_many("submissions"))
    }

    pub fn begin_draft(&self, user: UserId) -> Result<()> {
        self.drafts
            .take(user, Instant::now())
            .map_err(too_many("saves"))
    }

    pub fn begin_trial(&self, user: UserId) -> Result<()> {
        self.trials
            .take(user, Instant::now())
            .map_err(too_many("runs"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn no_more_pass_than_the_burst_and_the_refill(
            gaps in prop::collection::vec(0_u64..1500, 5..80),
        ) {
            let allowance = Allowance::new(5, Duration::from_secs(5));
            let start = Instant::now();
            let mut now = start;
            let mut passed = 0;
            for gap in gaps {
                now += Duration::from_millis(gap);
                if let Err(wait) = allowance.take((), now) {
                    prop_assert!(passed >= 5 && wait <= Duration::from_secs(1));
                    continue;
                }
                passed += 1;
                prop_assert!(passed <= 5 + (now - start).as_secs());
            }
        }
    }
}
