//! Seeded random numbers. Only ChaCha's raw stream is used, so a seed gives the same tests in every
//! release.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng as _, SeedableRng};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seed(pub u64);

pub struct Rng(ChaCha8Rng);

impl Rng {
    /// Streams with different purposes are independent, even if they have the same seed.
    pub fn new(purpose: &str, seed: Seed) -> Self {
        Self(ChaCha8Rng::from_seed(blake3::derive_key(
            purpose,
            &seed.0.to_le_bytes(),
        )))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Returns a uniformly random number in `0..=most`.
    pub fn up_to(&mut self, most: u128) -> u128 {
        let mask = u128::MAX.checked_shr(most.leading_zeros()).unwrap_or(0);
        loop {
            let high = if mask >> 64 == 0 {
                0
            } else {
                u128::from(self.bits()) << 64
            };
            let drawn = (high | u128::from(self.bits())) & mask;
            if drawn <= most {
                return drawn;
            }
        }
    }

    /// Returns a number in `0..=most`. Each count of digits is equally likely, so small numbers are
    /// common.
    pub fn spread_up_to(&mut self, most: u128) -> u128 {
        let dropped_bits = self.up_to(u128::from((128 - most.leading_zeros()).saturating_sub(1)));
        self.up_to(most >> dropped_bits)
    }

    /// Returns a random index below `length`, which must not be 0.
    pub fn index(&mut self, length: usize) -> usize {
        self.up_to(length as u128 - 1) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.index(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.index(choices.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.index(last + 1));
        }
    }
}
