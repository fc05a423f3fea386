// It looks at every town and every road in each step, which takes quadratic time.
pub fn farthest(n: usize, roads: &[(usize, usize, u32)]) -> u64 {
    let mut arrivals = vec![u64::MAX; n];
    let mut is_done = vec![false; n];
    arrivals[0] = 0;
    while let Some(town) = (0..n).filter(|&it| !is_done[it]).min_by_key(|&it| arrivals[it]) {
        is_done[town] = true;
        for &(a, b, minutes) in roads.iter().filter(|(a, b, _)| town == *a || town == *b) {
            let next = a + b - town;
            arrivals[next] = arrivals[next].min(arrivals[town] + u64::from(minutes));
        }
    }
    arrivals.into_iter().max().unwrap()
}
