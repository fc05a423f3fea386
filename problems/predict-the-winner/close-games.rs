//! Games decided by a point or a tie, at every length. Random rows are rarely close, and rarely tell shortcuts apart.

fn lead(row: &[i32]) -> i32 {
    let mut lead = vec![0; row.len() + 1];
    for length in 1..=row.len() {
        for start in 0..=row.len() - length {
            lead[start] = (row[start] - lead[start + 1]).max(row[start + length - 1] - lead[start]);
        }
    }
    lead[0]
}

/// What the second player seems to get by keeping to the even or the odd positions.
fn seems_to_win(row: &[i32]) -> bool {
    let gap = |rest: &[i32]| rest.chunks(2).map(|pair| pair[0] - pair[1]).sum::<i32>().abs();
    row[0] >= gap(&row[1..]) || row[row.len() - 1] >= gap(&row[..row.len() - 1])
}

/// A row on which the first player ends `margin` ahead.
fn with_margin(rng: &mut Rng, length: usize, most: i32, margin: i32, is_deceptive: bool) -> Vec<i32> {
    loop {
        let mut row: Vec<i32> = (0..length).map(|_| rng.range(0..=most)).collect();
        // The lead follows a number that the first player takes, so adjusting one usually closes the gap.
        for _ in 0..4 * length {
            let (gap, at) = (margin - lead(&row), rng.range(0..=length - 1));
            if gap == 0 {
                break;
            }
            let mut changed = row.clone();
            changed[at] = (row[at] + rng.pick(&[gap, -gap])).clamp(0, most);
            if (margin - lead(&changed)).abs() < gap.abs() {
                row = changed;
            }
        }
        if lead(&row) == margin && (!is_deceptive || seems_to_win(&row)) {
            return row;
        }
    }
}

fn generate(rng: &mut Rng, index: usize) -> Vec<i32> {
    const LARGE: i32 = 10_000_000;
    // The first player never loses a row of even length or a single number.
    let (any_length, odd_length) = (index % 20 + 1, 3 + 2 * (index % 9));
    match index {
        0..20 => with_margin(rng, any_length, if index % 4 < 2 { 9 } else { LARGE }, 7 * i32::from(index == 0), false),
        20..40 => with_margin(rng, any_length, if index % 4 < 2 { LARGE } else { 9 }, 1 + i32::from(index == 20), false),
        40..49 => with_margin(rng, odd_length, 99, 0, false),
        49..58 => with_margin(rng, odd_length, LARGE, -1, false),
        58..67 => with_margin(rng, odd_length, 9, -1, odd_length >= 7),
        67..76 => with_margin(rng, odd_length, 1000, -1, odd_length >= 7),
        _ => with_margin(rng, odd_length, LARGE, -2, odd_length >= 7),
    }
}
