//! Every length, and both answers at each odd one. A random row's XOR is almost never 0.

fn with_xor(rng: &mut Rng, length: usize, xor: i32) -> Vec<i32> {
    let most = rng.pick(&[3, 255, 65535, 65535]);
    let mut row: Vec<i32> = (1..length).map(|_| rng.range(0..=most)).collect();
    row.push(row.iter().fold(xor, |all, number| all ^ number));
    rng.shuffle(&mut row);
    row
}

fn generate(rng: &mut Rng, index: usize) -> Vec<i32> {
    let odd_length = 2 * (index / 3) + 1;
    // A single bit is the nearest miss.
    let nonzero = if rng.chance(0.5) { 1 << rng.range(0..=15) } else { rng.range(1..=65535) };
    match index % 3 {
        0 => with_xor(rng, odd_length, 0),
        1 => with_xor(rng, odd_length, nonzero),
        _ => with_xor(rng, odd_length + 1, if index % 10 == 0 { 0 } else { nonzero }),
    }
}
