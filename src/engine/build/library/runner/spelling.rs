// Spells a value by its parts, so that nothing depends on a `Debug` text of the student's.

use std::borrow::Cow;
use std::collections::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// For comparing and reading. Types that hold the same things are spelled alike.
    Plain,
    /// As the shortest code that the value can be compared with.
    Loose,
    /// As code that has the value's own type.
    Exact,
}

impl Style {
    fn of_parts(self) -> Self {
        if self == Self::Plain {
            self
        } else {
            Self::Exact
        }
    }
}

/// `M` is a type of the probe's, which lets it implement this for the types of the student's crate.
pub trait Show<M> {
    fn show(&self, style: Style) -> String;

    fn show_borrowed(&self, style: Style) -> String {
        in_code(style, "&", self.show(style), "")
    }

    /// As an item of a sequence that has this style.
    fn show_item(&self, style: Style) -> String {
        self.show(style.of_parts())
    }
}

/// Stands for a value that has no spelling.
pub fn unknown() -> String {
    "\u{1}".to_owned()
}

fn in_code(style: Style, start: &str, text: String, end: &str) -> String {
    if style == Style::Plain {
        text
    } else {
        format!("{start}{text}{end}")
    }
}

/// A struct, a variant or a tuple. `names` are its name for reading and its path in code.
pub fn compound<M>(
    style: Style,
    names: [&str; 2],
    brackets: [&str; 2],
    fields: &[(&str, &dyn Show<M>)],
) -> String {
    let mut parts = Vec::new();
    for (label, value) in fields {
        parts.push((*label, (**value).show(style.of_parts())));
    }
    joined(names[usize::from(style != Style::Plain)], brackets, parts)
}

fn joined(name: &str, [start, end]: [&str; 2], parts: Vec<(&str, String)>) -> String {
    let part = |(label, text): (&str, String)| {
        if label.is_empty() {
            text
        } else {
            format!("{label}: {text}")
        }
    };
    format!(
        "{name}{start}{}{end}",
        Vec::from_iter(parts.into_iter().map(part)).join(", ")
    )
}

fn sequence(items: Vec<String>) -> String {
    format!("[{}]", items.join(", "))
}

fn unordered(style: Style, name: &str, mut items: Vec<String>) -> String {
    items.sort();
    match style {
        Style::Plain => format!("{{{}}}", items.join(", ")),
        _ => format!("std::collections::{name}::from({})", sequence(items)),
    }
}

fn entry(style: Style, key: String, value: String) -> String {
    if style == Style::Plain {
        format!("{key}: {value}")
    } else {
        format!("({key}, {value})")
    }
}

macro_rules! show {
    ($([$($parameter:tt)*] $name:ty: |$it:ident, $style:ident| $text:expr;)*) => {
        $(impl<M, $($parameter)*> Show<M> for $name {
            fn show(&self, $style: Style) -> String {
                let $it = self;
                $text
            }
        })*
    };
}

macro_rules! items {
    ($all:expr, |$it:pat_param| $text:expr) => {{
        let mut items = Vec::new();
        for $it in $all {
            items.push($text);
        }
        items
    }};
}

macro_rules! by_debug {
    ($($name:ty),*) => { show! { $([] $name: |it, _style| format!("{it:?}");)* } };
}

macro_rules! tuples {
    ($(($($parameter:ident $field:tt),*))*) => { show! {
        $([$($parameter: Show<M>),*] ($($parameter,)*): |it, style| compound::<M>(style, ["", ""], ["(", ")"], &[$(("", &it.$field)),*]);)*
    } };
}

by_debug!(
    (),
    bool,
    char,
    i8,
    i16,
    i32,
    i64,
    i128,
    isize,
    u8,
    u16,
    u32,
    u64,
    u128,
    usize
);
tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4));

/// Right solutions may round differently, so only the first digits are compared.
fn float(style: Style, number: f64, exact: String) -> String {
    match style {
        _ if !number.is_finite() => unknown(),
        Style::Plain => format!(
            "{:?}",
            format!("{number:.5e}").parse().unwrap_or(number) + 0.0
        ),
        _ => exact,
    }
}

show! {
    [] f32: |it, style| float(style, f64::from(*it), format!("{it:?}"));
    [] f64: |it, style| float(style, *it, format!("{it:?}"));
    [] std::cmp::Ordering: |it, style| in_code(style, "std::cmp::Ordering::", format!("{it:?}"), "");
    [] std::num::ParseIntError: |_it, _style| unknown();
    [] std::num::ParseFloatError: |_it, _style| unknown();
    [] std::time::Duration: |it, style| in_code(style, "std::time::", format!("Duration::new({}, {})", it.as_secs(), it.subsec_nanos()), "");
    [] Cow<'_, str>: |it, style| in_code(style, "", format!("{it:?}"), if style == Style::Exact { ".into()" } else { "" });
    [T: Show<M> + ?Sized] &T: |it, style| (**it).show_borrowed(style);
    [T: Show<M>] &mut T: |it, style| in_code(style, "&mut ", (**it).show(style), "");
    [T: Show<M>] Box<T>: |it, style| in_code(style, "Box::new(", (**it).show(style.of_parts()), ")");
    [T: Show<M>] std::rc::Rc<T>: |it, style| in_code(style, "std::rc::Rc::new(", (**it).show(style.of_parts()), ")");
    [T: Show<M>] std::ops::Range<T>: |it, style| format!("{}..{}", it.start.show(style), it.end.show(style));
    [T: Show<M>, const N: usize] [T; N]: |it, style| it[..].show(style);
    [T: Show<M>] Vec<T>: |it, style| in_code(style, if style == Style::Exact { "vec!" } else { "" }, it[..].show(style), "");
    [T: Show<M>] VecDeque<T>: |it, style| in_code(style, "std::collections::VecDeque::from(", sequence(items!(it, |it| it.show(style.of_parts()))), ")");
    [T: Show<M>, S] HashSet<T, S>: |it, style| unordered(style, "HashSet", items!(it, |it| it.show(style.of_parts())));
    [T: Show<M>] BTreeSet<T>: |it, style| unordered(style, "BTreeSet", items!(it, |it| it.show(style.of_parts())));
    [K: Show<M>, V: Show<M>, S] HashMap<K, V, S>: |it, style| unordered(style, "HashMap", items!(it, |(key, value)| entry(style, key.show(style.of_parts()), value.show(style.of_parts()))));
    [K: Show<M>, V: Show<M>] BTreeMap<K, V>: |it, style| unordered(style, "BTreeMap", items!(it, |(key, value)| entry(style, key.show(style.of_parts()), value.show(style.of_parts()))));
    [T: Show<M>] Option<T>: |it, style| match it {
        Some(value) => compound::<M>(style, ["Some"; 2], ["(", ")"], &[("", value)]),
        None => "None".to_owned(),
    };
    [T: Show<M>, E: Show<M>] Result<T, E>: |it, style| match it {
        Ok(value) => compound::<M>(style, ["Ok"; 2], ["(", ")"], &[("", value)]),
        Err(error) => compound::<M>(style, ["Err"; 2], ["(", ")"], &[("", error)]),
    };
}

impl<M> Show<M> for str {
    fn show(&self, style: Style) -> String {
        in_code(style, "*", format!("{self:?}"), "")
    }

    fn show_borrowed(&self, _: Style) -> String {
        format!("{self:?}")
    }
}

impl<M> Show<M> for String {
    fn show(&self, style: Style) -> String {
        format!(
            "{self:?}{}",
            if style == Style::Exact {
                ".to_string()"
            } else {
                ""
            }
        )
    }

    fn show_borrowed(&self, style: Style) -> String {
        format!(
            "{}{}",
            if style == Style::Exact { "&" } else { "" },
            Show::<M>::show(self, style)
        )
    }

    fn show_item(&self, style: Style) -> String {
        Show::<M>::show(self, style)
    }
}

impl<M, T: Show<M>> Show<M> for [T] {
    fn show(&self, style: Style) -> String {
        sequence(items!(self, |it| it.show_item(style)))
    }

    fn show_borrowed(&self, style: Style) -> String {
        match style {
            Style::Exact => format!("&{}[..]", self.show(style)),
            _ => self.show(style),
        }
    }
}
