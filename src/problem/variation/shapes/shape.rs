//! Learns the shape of a hole from what the tests put in it.

use std::collections::BTreeMap;

use super::list::Lists;
use super::number::Numbers;
use super::text::Texts;
use crate::value::Value;
use crate::variation::secrets::Secrets;
use crate::variation::term::{Brackets, FLOAT_UNIT, Form, Literal, Role, Term};

#[derive(Debug)]
pub enum Shape {
    Number(Literal, Numbers),
    Text(Literal, Texts),
    List(Box<List>),
    /// Its value is a [`Value::Call`], with the position of an alternative and the values of its holes.
    Choice(Vec<Alternative>),
}

#[derive(Debug)]
pub struct List {
    pub brackets: Brackets,
    pub item: Shape,
    pub rules: Lists,
    /// Whether its length is a part of its type.
    pub is_array: bool,
}

#[derive(Debug)]
pub struct Alternative {
    pub code: String,
    /// An expression has none.
    pub role: Option<Role>,
    pub holes: Vec<Shape>,
}

/// What a test puts in a hole, and whether that test is public.
pub type Example<'a> = (&'a Term, bool);

/// All that shapes are learnt from.
pub struct Evidence<'a> {
    /// The examples for each key of a hole.
    pub examples: BTreeMap<&'a str, Vec<Example<'a>>>,
    pub secrets: &'a Secrets,
    pub stated_numbers: &'a [i128],
    pub stated_texts: &'a [String],
}

/// The kinds of brackets whose lists must keep their length, because the code needs an array there.
pub type Arrays = &'static [Brackets];

impl<'a> Evidence<'a> {
    /// The alternative for statements that differ only in their values.
    pub fn statement(&self, role: &Role, forms: &[&'a Form], arrays: Arrays) -> Alternative {
        let hole = |position: usize| {
            let own = Vec::from_iter(forms.iter().map(|it| &it.holes[position].term));
            let examples = &self.examples[forms[0].holes[position].key.as_str()];
            self.shape(&own, examples, arrays, false)
        };
        Alternative {
            code: forms[0].code.clone(),
            role: Some(role.clone()),
            holes: (0..forms[0].holes.len()).map(hole).collect(),
        }
    }

    /// `own` are known to compile in the hole. There must be at least one.
    fn shape(&self, own: &[&'a Term], all: &[Example<'a>], arrays: Arrays, is_item: bool) -> Shape {
        let is_alike = |(term, _): &&Example| {
            let is_like = |it: &&Term| it.is_like(term);
            if term.form().is_some() {
                own.iter().any(is_like)
            } else {
                own.iter().all(is_like)
            }
        };
        let examples = Vec::from_iter(all.iter().filter(is_alike).copied());
        match own[0] {
            Term::Literal(kind, _) => self.literal(kind, &examples),
            Term::List(brackets, items) => {
                let is_array =
                    arrays.contains(brackets) || (is_item && *brackets == Brackets::Array);
                self.list(
                    *brackets,
                    own,
                    &examples,
                    arrays,
                    is_array.then_some(items.len()),
                )
            }
            Term::Form(_) => self.choice(own, &examples, arrays),
        }
    }

    fn literal(&self, kind: &Literal, examples: &[Example<'a>]) -> Shape {
        let (mut numbers, mut texts) = (Vec::new(), Vec::new());
        for (term, is_public) in examples {
            match term {
                Term::Literal(_, Value::Int(number)) => numbers.push((*number, *is_public)),
                Term::Literal(_, Value::Str(text)) => texts.push((text.as_str(), *is_public)),
                _ => {}
            }
        }
        let numbers = |one: i128| Numbers::of(&numbers, one, self.stated_numbers, self.secrets);
        let texts = || Texts::of(&texts, self.stated_texts, self.secrets);
        match kind {
            Literal::Int(_) => Shape::Number(kind.clone(), numbers(1)),
            Literal::Float(_) => Shape::Number(kind.clone(), numbers(FLOAT_UNIT)),
            Literal::Text | Literal::Bytes => Shape::Text(kind.clone(), texts()),
            Literal::Char | Literal::Byte => {
                let mut letters = texts();
                letters.lengths = 1..=1;
                letters.known.retain(|it| it.chars().count() == 1);
                Shape::Text(kind.clone(), letters)
            }
        }
    }

    fn list(
        &self,
        brackets: Brackets,
        own: &[&'a Term],
        examples: &[Example<'a>],
        arrays: Arrays,
        length: Option<usize>,
    ) -> Shape {
        let items = examples.iter();
        let items =
            Vec::from_iter(items.flat_map(|it| it.0.items().iter().map(|item| (item, it.1))));
        let mut own_items = Vec::from_iter(own.iter().flat_map(|it| it.items()));
        if own_items.is_empty() {
            own_items.extend(items.iter().find(|it| self.may_borrow(it.0)).map(|it| it.0));
        }
        let has_items = !own_items.is_empty();
        let item = match has_items {
            true => self.shape(&own_items, &items, arrays, true),
            false => Shape::Choice(Vec::new()),
        };
        let value = |(term, is_public): &Example| {
            let items = term.items().iter().map(|it| item.value_of(it));
            Some((Value::Seq(items.collect::<Option<_>>()?), *is_public))
        };
        let mut rules = Lists::of(&Vec::from_iter(examples.iter().filter_map(value)));
        let length = if has_items { length } else { Some(0) };
        if let Some(length) = length {
            rules.lengths = length..=length;
        }
        Shape::List(Box::new(List {
            is_array: length.is_some(),
            brackets,
            item,
            rules,
        }))
    }

    /// Whether code from another test may be used here. It must not need that test's variables.
    fn may_borrow(&self, term: &Term) -> bool {
        match term {
            Term::Literal(..) => true,
            Term::List(_, items) => items.iter().all(|it| self.may_borrow(it)),
            Term::Form(form) => {
                self.secrets.is_plain(&form.code, &[])
                    && !form.has_variable
                    && form.holes.iter().all(|it| self.may_borrow(&it.term))
            }
        }
    }

    fn choice(&self, own: &[&'a Term], examples: &[Example<'a>], arrays: Arrays) -> Shape {
        let borrowed = examples
            .iter()
            .map(|it| it.0)
            .filter(|it| self.may_borrow(it));
        let mut groups: Vec<Vec<&Form>> = Vec::new();
        for form in own.iter().copied().chain(borrowed).filter_map(Term::form) {
            match groups.iter_mut().find(|it| it[0].code == form.code) {
                Some(group) if group[0].is_same(form) => group.push(form),
                Some(_) => {}
                None => groups.push(vec![form]),
            }
        }
        let alternative = |forms: &Vec<&'a Form>| {
            let hole = |position: usize| {
                let inner = |(term, is_public): &Example<'a>| {
                    let form = term.form().filter(|it| it.is_same(forms[0]))?;
                    Some((&form.holes[position].term, *is_public))
                };
                let own = Vec::from_iter(forms.iter().map(|it| &it.holes[position].term));
                let examples = Vec::from_iter(examples.iter().filter_map(inner));
                self.shape(&own, &examples, arrays, true)
            };
            Alternative {
                code: forms[0].code.clone(),
                role: None,
                holes: (0..forms[0].holes.len()).map(hole).collect(),
            }
        };
        Shape::Choice(groups.iter().map(alternative).collect())
    }
}

impl Shape {
    /// Returns `None` if the term has another shape.
    pub fn value_of(&self, term: &Term) -> Option<Value> {
        match (self, term) {
            (Self::Number(..), Term::Literal(_, value @ Value::Int(_)))
            | (Self::Text(..), Term::Literal(_, value @ Value::Str(_))) => Some(value.clone()),
            (Self::List(list), Term::List(_, items)) => {
                let items = items.iter().map(|it| list.item.value_of(it));
                Some(Value::Seq(items.collect::<Option<_>>()?))
            }
            (Self::Choice(_), Term::Form(form)) => self.value_of_form(form),
            _ => None,
        }
    }

    pub fn value_of_form(&self, form: &Form) -> Option<Value> {
        let Self::Choice(alternatives) = self else {
            return None;
        };
        let position = alternatives.iter().position(|it| it.code == form.code)?;
        let holes = alternatives[position].holes.iter().zip(&form.holes);
        let values = holes.map(|(shape, hole)| shape.value_of(&hole.term));
        Some(Value::Call(position, values.collect::<Option<_>>()?))
    }

    /// The shape of the item at `position` of `value`.
    pub fn part(&self, value: &Value, position: usize) -> &Self {
        match (self, value) {
            (Self::List(list), _) => &list.item,
            (Self::Choice(alternatives), Value::Call(chosen, _)) => {
                &alternatives[*chosen].holes[position]
            }
            _ => self,
        }
    }

    pub fn allows(&self, value: &Value) -> bool {
        let is_allowed = match (self, value) {
            (Self::Number(_, numbers), Value::Int(number)) => numbers.allow(*number),
            (Self::Text(_, texts), Value::Str(text)) => texts.allow(text),
            (Self::List(list), Value::Seq(items)) => list.rules.allow(items),
            (Self::Choice(alternatives), Value::Call(chosen, _)) => *chosen < alternatives.len(),
            _ => false,
        };
        let mut parts = value.items().iter().enumerate();
        is_allowed && parts.all(|(position, it)| self.part(value, position).allows(it))
    }

    pub fn has_one_value(&self) -> bool {
        match self {
            Self::Number(..) | Self::Text(..) => false,
            Self::List(list) => *list.rules.lengths.end() == 0,
            Self::Choice(alternatives) => {
                alternatives.len() == 1 && alternatives[0].holes.iter().all(Self::has_one_value)
            }
        }
    }
}
