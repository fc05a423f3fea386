// Lets the compiler decide whether a function returns only types of the standard library.
//
// The trait lies in a private module, so no solution can implement it for a type of its own.

use std::collections::*;
use std::marker::Tuple;

#[diagnostic::on_unimplemented(message = "not a standard type")]
pub trait Standard {}

macro_rules! plain {
    ($($name:ty),*) => { $(impl Standard for $name {})* };
}

macro_rules! generic {
    ($([$($parameter:ident)*] $name:ty),*) => { $(impl<$($parameter: Standard),*> Standard for $name {})* };
}

macro_rules! pointer {
    ($($name:ty),*) => { $(impl<T: Standard + ?Sized> Standard for $name {})* };
}

plain!(
    (), bool, char, str, String, f32, f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128,
    usize, std::cmp::Ordering, std::convert::Infallible, std::fmt::Error, std::io::Error,
    std::num::ParseFloatError, std::num::ParseIntError, std::num::TryFromIntError, std::path::Path,
    std::path::PathBuf, std::time::Duration, dyn std::error::Error + '_,
    dyn std::error::Error + Send + '_, dyn std::error::Error + Send + Sync + '_
);
generic!(
    [T] [T], [T] Vec<T>, [T] VecDeque<T>, [T] LinkedList<T>, [T] BinaryHeap<T>, [T] BTreeSet<T>,
    [K V] BTreeMap<K, V>, [T] Option<T>, [T E] Result<T, E>, [T] std::ops::Range<T>,
    [T] std::ops::RangeInclusive<T>, [A] (A,), [A B] (A, B), [A B C] (A, B, C),
    [A B C D] (A, B, C, D), [A B C D E] (A, B, C, D, E), [A B C D E F] (A, B, C, D, E, F)
);
pointer!(&T, &mut T, Box<T>, std::rc::Rc<T>, std::sync::Arc<T>);

impl<T: Standard, const N: usize> Standard for [T; N] {}
impl<T: Standard + ToOwned + ?Sized> Standard for std::borrow::Cow<'_, T> {}
impl<T: Standard, S> Standard for HashSet<T, S> {}
impl<K: Standard, V: Standard, S> Standard for HashMap<K, V, S> {}

pub fn returns_standard<A: Tuple, F: FnOnce<A, Output: Standard>>(_: F) {}

/// The first function gives the types of the arguments, which a generic second one needs.
pub fn returns_standard_like<A: Tuple, F: FnOnce<A>, G: FnOnce<A, Output: Standard>>(_: F, _: G) {}

pub const fn standard<T: Standard>(value: T) -> T {
    value
}
