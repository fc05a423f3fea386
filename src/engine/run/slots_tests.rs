//! Who gets the processors when, on a simulated clock.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tokio::time::{Instant, sleep, timeout};

use super::slots::{Party, Slots};

const LOOP: Duration = Duration::from_millis(1500);
const QUICK: Duration = Duration::from_millis(10);

fn simulate<T>(work: impl Future<Output = T>) -> T {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_time().start_paused(true).build().unwrap();
    runtime.block_on(work)
}

/// Runs tests as the judge does: `at_once` of them, with a moment between one and the next.
async fn judge(slots: &Slots, party: i64, at_once: usize, tests: usize, each: Duration) {
    let test = async |_| {
        let slot = slots.take(1).await;
        sleep(each).await;
        drop(slot);
        sleep(Duration::from_millis(1)).await;
    };
    let tests = stream::iter(0..tests).for_each_concurrent(at_once, test);
    Party::numbered(party).account_for(tests).await;
}

#[test]
fn a_newcomer_waits_for_one_endless_loop_and_not_for_one_before_each_test() {
    for (processors, loopers) in [(1, 1), (2, 1), (2, 10), (8, 3)] {
        let took = simulate(async {
            let slots = Slots::new(processors);
            let jobs = (1..=loopers).flat_map(|party| [party; 3]);
            let looping = join_all(jobs.map(|party| judge(&slots, party, processors, 999, LOOP)));
            let newcomer = async {
                sleep(Duration::from_secs(60)).await;
                let started = Instant::now();
                judge(&slots, 0, processors, 100, QUICK).await;
                started.elapsed()
            };
            tokio::select! {
                took = newcomer => took,
                _ = looping => panic!("the loops ended first"),
            }
        });
        assert!(
            took < LOOP + 120 * QUICK,
            "{processors}, {loopers}: {took:?}"
        );
    }
}

#[test]
fn a_stream_of_newcomers_does_not_starve_a_long_job() {
    simulate(async {
        let slots = Slots::new(1);
        let newcomers = stream::iter(1..)
            .for_each_concurrent(3, |party| judge(&slots, party, 1, 5, 10 * QUICK));
        tokio::select! {
            () = newcomers => unreachable!(),
            done = timeout(100 * LOOP, judge(&slots, 0, 1, 20, LOOP)) => done.unwrap(),
        }
    });
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_slot_is_held_twice_or_lost(
        requests in prop::collection::vec((0..4_i64, 1..=3_usize, 0..900_u64, 0..300_u64, 0..2000_u64), 1..40),
    ) {
        simulate(async {
            let slots = Slots::new(3);
            let held = Cell::new(0);
            let ask = async |(party, count, start, length, patience): (_, _, _, _, u64)| {
                sleep(Duration::from_millis(start)).await;
                let taking = Party::numbered(party).account_for(slots.take(count));
                // Half of the requests are given up if they have to wait.
                let patience = if patience.is_multiple_of(2) { patience } else { 60_000 };
                let Ok(_slot) = timeout(Duration::from_millis(patience), taking).await else {
                    return assert_ne!(patience, 60_000);
                };
                held.set(held.get() + count);
                assert!(held.get() <= 3);
                sleep(Duration::from_millis(length)).await;
                held.set(held.get() - count);
            };
            join_all(requests.into_iter().map(ask)).await;
            assert!(timeout(LOOP, slots.take(3)).await.is_ok());
        });
    }
}
