use std::thread;

use think_in_parallel::*;

#[test]
fn rating_may_borrow() {
    let values = vec![10, -20, 30];
    let ratings = rate_moves(&[2, 0, 1], |played| values[played as usize]);
    assert_eq!(ratings, [30, 10, -20]);
}

#[test]
fn threads_share_a_pile() {
    let pile = Pile::new(5);
    thread::scope(|scope| {
        scope.spawn(|| assert!(pile.take(3)));
    });
    assert!(!pile.take(3));
}
