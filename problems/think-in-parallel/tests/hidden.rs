use std::sync::{Condvar, Mutex};
use std::thread;
use std::time::Duration;

use think_in_parallel::*;

#[test]
fn no_moves_give_no_ratings() {
    assert_eq!(rate_moves(&[], |_| 1), []);
}

#[test]
fn all_moves_are_rated_at_the_same_time() {
    let started = Mutex::new(0);
    let changed = Condvar::new();
    // Each call waits for the others, which can only come if they have their own threads.
    let seen = rate_moves(&[1, 2, 3], |_| {
        let mut count = started.lock().unwrap();
        *count += 1;
        changed.notify_all();
        let waited = changed.wait_timeout_while(count, Duration::from_secs(2), |count| *count < 3);
        *waited.unwrap().0
    });
    assert_eq!(seen, [3, 3, 3]);
}

#[test]
fn a_slow_rating_keeps_its_place() {
    let ratings = rate_moves(&[40, 0, 20], |played| {
        thread::sleep(Duration::from_millis(played.into()));
        played as i32
    });
    assert_eq!(ratings, [40, 0, 20]);
}

#[test]
fn a_refused_take_removes_nothing() {
    let pile = Pile::new(4);
    assert_eq!(
        [5, 4, 1].map(|count| pile.take(count)),
        [false, true, false]
    );
}

#[test]
fn no_stone_is_taken_twice() {
    let pile = Pile::new(20_000);
    let grab = || (0..10_000).filter(|_| pile.take(1)).count();
    let taken: usize = thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(grab));
        threads.map(|thread| thread.join().unwrap()).iter().sum()
    });
    assert_eq!(taken, 20_000);
}
