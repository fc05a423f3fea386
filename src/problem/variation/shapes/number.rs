//! The numbers that a hole may take.

use std::collections::BTreeSet;

use crate::variation::secrets::Secrets;

/// With fewer different examples than this, their range says little, and the digits are added.
const ENOUGH_EXAMPLES: usize = 3;

#[derive(Debug)]
pub struct Numbers {
    pub least: i128,
    pub most: i128,
    /// Each is a multiple of this. It is 1 for integers, and keeps floats as short as the tests' are.
    pub step: i128,
    /// Those that a student can read in the public tests or the statement.
    pub known: Vec<i128>,
}

/// `number` with zeros after its first digit.
fn rounded_down(number: i128) -> i128 {
    let unit = 10_i128.pow(number.unsigned_abs().checked_ilog10().unwrap_or(0));
    number / unit * unit
}

impl Numbers {
    /// Each example comes with whether it is public. `one` is how the number 1 is held.
    pub fn of(examples: &[(i128, bool)], one: i128, stated: &[i128], secrets: &Secrets) -> Self {
        // A search could find an exact end of the range, which would give a hidden literal away.
        let blurred = |(number, is_public): &(i128, bool)| match is_public {
            false if secrets.is_secret_number(number / one) => rounded_down(*number),
            _ => *number,
        };
        let mut all: BTreeSet<i128> = examples.iter().map(blurred).collect();
        if all.len() < ENOUGH_EXAMPLES {
            all.extend([one, 9 * one]);
        }
        let mut steps = std::iter::successors(Some(one), |step| (*step > 1).then_some(step / 10));
        let step = steps.find(|step| all.iter().all(|it| it % step == 0));
        let mut numbers = Self {
            least: all.first().copied().unwrap_or(0),
            most: all.last().copied().unwrap_or(0),
            step: step.unwrap_or(1),
            known: Vec::new(),
        };
        let public = examples.iter().filter(|it| it.1).map(|it| it.0);
        let known = public.chain(stated.iter().map(|it| it.saturating_mul(one)));
        let known: BTreeSet<i128> = known.filter(|it| numbers.allow(*it)).collect();
        numbers.known = known.into_iter().collect();
        numbers
    }

    pub fn allow(&self, number: i128) -> bool {
        (self.least..=self.most).contains(&number) && number % self.step == 0
    }

    /// The one that is nearest to zero.
    pub fn simplest(&self) -> i128 {
        0.clamp(self.least, self.most)
    }
}
