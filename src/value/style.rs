//! The kinds of input that are drawn, and their mix. Changing it changes every stored problem's
//! tests.

use super::Rng;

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
    pub(super) size: Size,
    pub(super) numbers: Numbers,
    pub(super) order: Order,
}

impl Style {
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
            return Self {
                size,
                numbers,
                order,
            };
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

    /// Returns a style with uniform values and lengths near `length`. If the input has no sequence,
    /// its integers are near `length` instead.
    pub fn sized(length: usize) -> Self {
        Self {
            size: Size::Near(length),
            numbers: Numbers::Uniform,
            order: Order::Drawn,
        }
    }

    pub(super) fn of_size(size: Size, rng: &mut Rng) -> Self {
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
        Self {
            size,
            numbers,
            order,
        }
    }
}
