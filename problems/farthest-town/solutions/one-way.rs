// It follows each road only from its first town.
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub fn farthest(n: usize, roads: &[(usize, usize, u32)]) -> u64 {
    let mut exits = vec![Vec::new(); n];
    for &(a, b, minutes) in roads {
        exits[a].push((b, u64::from(minutes)));
    }
    let mut arrivals = vec![None; n];
    let mut pending = BinaryHeap::from([Reverse((0, 0))]);
    while let Some(Reverse((time, town))) = pending.pop() {
        if arrivals[town].is_none() {
            arrivals[town] = Some(time);
            for &(next, minutes) in &exits[town] {
                pending.push(Reverse((time + minutes, next)));
            }
        }
    }
    arrivals.into_iter().flatten().max().unwrap()
}
