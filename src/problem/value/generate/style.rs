//! The kinds of input that are drawn, and their mix. Changing it changes every stored problem's
//! tests.

use super::pattern::Pattern;
use crate::value::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Least,
    /// At most this much longer than the shortest length, and usually exactly this much.
    Above(usize),
    /// As near to this length as the bounds allow.
    Near(usize),
    Spread,
    Uniform,
    Most,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    Lowest,
    Highest,
    /// At or next to either end of the range, or zero.
    Edges,
    /// Within this distance of the allowed value that is nearest to zero.
    Small(u32),
    /// The items of a sequence are chosen from this many different values.
    Few(usize),
    Spread,
    Uniform,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Drawn,
    Rising,
    Falling,
}

/// The kind of input to draw.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub(crate) size: Size,
    pub(crate) numbers: Numbers,
    pub(crate) order: Order,
    pub(crate) pattern: Pattern,
    /// Each round varies a pattern in another way.
    pub(crate) round: usize,
    /// No length is drawn above this, unless its bounds leave no choice.
    pub(crate) cap: usize,
    /// Whether an integer beside the sequences lies in the middle of its range, and not at random.
    pub(crate) is_steady: bool,
}

impl Style {
    const fn new(size: Size, numbers: Numbers, order: Order) -> Self {
        Self {
            size,
            numbers,
            order,
            pattern: Pattern::Random,
            round: 0,
            cap: usize::MAX,
            is_steady: false,
        }
    }

    /// Returns the style of `pattern` at the largest size.
    pub fn adversarial(pattern: Pattern, round: usize) -> Self {
        let numbers = match pattern {
            Pattern::Lowest => Numbers::Lowest,
            Pattern::Highest => Numbers::Highest,
            Pattern::Extremes => Numbers::Edges,
            Pattern::AllEqual => Numbers::Few(1),
            Pattern::TwoValues => Numbers::Few(2),
            _ => Numbers::Uniform,
        };
        let order = match pattern {
            Pattern::Sorted => Order::Rising,
            Pattern::Reversed => Order::Falling,
            _ => Order::Drawn,
        };
        Self {
            pattern,
            round,
            ..Self::new(Size::Most, numbers, order)
        }
    }

    /// The same style with lengths near `length`. If the input has no sequence, its integers are
    /// near `length` instead.
    pub fn near(self, length: usize) -> Self {
        Self {
            size: Size::Near(length),
            ..self
        }
    }

    /// The same style without chance in its single integers, so that inputs of different sizes
    /// have one shape.
    pub fn steady(self) -> Self {
        Self {
            is_steady: !matches!(self.numbers, Numbers::Lowest | Numbers::Highest),
            ..self
        }
    }

    /// The same style with the size of `other`.
    pub fn sized_as(self, other: Self) -> Self {
        Self {
            size: other.size,
            ..self
        }
    }

    /// Returns a style whose lengths are at most `extra` above the shortest, with numbers near zero.
    pub fn tiny(extra: usize) -> Self {
        Self::new(Size::Above(extra), Numbers::Small(3), Order::Drawn)
    }

    const BOUNDARIES: [(Size, Numbers, Order); 12] = [
        (Size::Least, Numbers::Lowest, Order::Drawn),
        (Size::Least, Numbers::Highest, Order::Drawn),
        (Size::Most, Numbers::Uniform, Order::Drawn),
        (Size::Most, Numbers::Highest, Order::Drawn),
        (Size::Most, Numbers::Lowest, Order::Drawn),
        (Size::Least, Numbers::Small(1), Order::Drawn),
        (Size::Above(1), Numbers::Edges, Order::Drawn),
        (Size::Above(2), Numbers::Small(2), Order::Drawn),
        (Size::Most, Numbers::Edges, Order::Drawn),
        (Size::Most, Numbers::Few(2), Order::Drawn),
        (Size::Most, Numbers::Uniform, Order::Rising),
        (Size::Most, Numbers::Uniform, Order::Falling),
    ];

    /// How many of a block's first tests are boundary cases.
    pub const BOUNDARY_COUNT: usize = Self::BOUNDARIES.len();

    /// Returns the style of the test at `position` in its block.
    pub fn for_test(position: usize, rng: &mut Rng) -> Self {
        if let Some(&(size, numbers, order)) = Self::BOUNDARIES.get(position) {
            return Self::new(size, numbers, order);
        }
        let size = match rng.index(8) {
            0..=2 => Size::Above(1 + rng.index(10)),
            3..=5 => Size::Spread,
            _ => Size::Uniform,
        };
        Self::of_size(size, rng)
    }

    /// Returns a random style whose lengths are at most `extra` above the shortest.
    pub fn small(extra: usize, rng: &mut Rng) -> Self {
        let style = Self::of_size(Size::Above(extra), rng);
        if rng.one_in(3) {
            Self {
                numbers: Numbers::Small(rng.pick(&[1, 1, 2, 3])),
                ..style
            }
        } else {
            style
        }
    }

    pub(crate) fn of_size(size: Size, rng: &mut Rng) -> Self {
        let numbers = match rng.index(10) {
            0 => Numbers::Edges,
            1..=3 => Numbers::Small(rng.pick(&[1, 2, 3, 5, 10, 30])),
            4 => Numbers::Few(1 + rng.index(4)),
            5 | 6 => Numbers::Spread,
            _ => Numbers::Uniform,
        };
        let order = if rng.one_in(8) {
            rng.pick(&[Order::Rising, Order::Falling])
        } else {
            Order::Drawn
        };
        Self::new(size, numbers, order)
    }
}
