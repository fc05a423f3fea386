//! A test with holes, and the cases that fill it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::reading::Import;
use super::secrets::Secrets;
use super::shapes::mutation::Mutator;
use super::shapes::shape::{Alternative, Shape};
use super::shapes::shrinking;
use super::term::{Role, words};
use crate::value::{Value, weight};

/// The test runner writes this for a value that it cannot spell.
const UNKNOWN: char = '\u{1}';

/// A larger case would not be read by anyone. Each letter counts as a part.
const MAX_PARTS: usize = 1000;

/// What the tests of a problem have in common.
pub struct Expectations {
    pub secrets: Secrets,
    /// Each question of a [`Role::Truth`], with each answer that some test expects.
    pub answers: BTreeSet<(String, bool)>,
}

/// A run of a case leaves a record for each statement that it finishes. The record is the value or
/// the truth that the statement looks at, and otherwise empty.
pub struct Template {
    /// The position of the file of tests whose scope it needs.
    pub host: usize,
    /// The names of the crate's items in its code.
    pub api: BTreeSet<String>,
    /// The cases of the public tests.
    pub seeds: Vec<Value>,
    /// It has one alternative, whose holes are the parts of the body.
    pub(super) body: Shape,
    pub(super) returns: String,
    pub(super) variables: Vec<String>,
    /// Each import comes with whether it may be needed without being named, as a trait is.
    pub(super) imports: Vec<(Import, bool)>,
    pub(super) items: Vec<String>,
    /// The starts of paths that can be written in a shorter way here, each with that way.
    pub(super) short_paths: Vec<(String, String)>,
    pub(super) expectations: Arc<Expectations>,
}

fn has_literal(value: &Value) -> bool {
    matches!(value, Value::Int(_) | Value::Str(_)) || value.items().iter().any(has_literal)
}

impl Template {
    pub fn allows(&self, case: &Value) -> bool {
        weight(std::slice::from_ref(case)).parts <= MAX_PARTS
            && self.body.allows(case)
            && !self.expectations.secrets.are_in_value(case)
    }

    /// `case` with a few changes, or without it a new case.
    pub fn vary(&self, case: Option<&Value>, mutator: &mut Mutator) -> Option<Value> {
        Some(mutator.vary(&self.body, case)).filter(|it| self.allows(it))
    }

    /// Cases that are simpler than `case`, with the simplest first.
    pub fn simpler(&self, case: &Value) -> Vec<Value> {
        let weigh = |case: &Value| weight(std::slice::from_ref(case));
        let now = weigh(case);
        let all = shrinking::simpler(&self.body, case).into_iter();
        let lighter = all.map(|it| (weigh(&it), it)).filter(|it| it.0 < now);
        let lighter = BTreeSet::from_iter(lighter).into_iter().map(|it| it.1);
        lighter.filter(|it| self.allows(it)).collect()
    }

    /// The statements of `case` in their order, each with the values of its holes.
    pub(super) fn statements<'a>(&'a self, case: &'a Value) -> Vec<(&'a Alternative, &'a [Value])> {
        let mut statements = Vec::new();
        for (position, part) in case.items().iter().enumerate() {
            let (shape, values) = match self.body.part(case, position) {
                Shape::List(list) => (&list.item, part.items()),
                shape => (shape, std::slice::from_ref(part)),
            };
            for value in values {
                if let (Shape::Choice(alternatives), Value::Call(chosen, holes)) = (shape, value) {
                    statements.push((&alternatives[*chosen], &holes[..]));
                }
            }
        }
        statements
    }

    pub fn statement_count(&self, case: &Value) -> usize {
        self.statements(case).len()
    }

    /// Whether the tests give a reason to expect such a record. If none expects an error, for
    /// example, then an input that gives one is taken to be invalid.
    fn is_expected(&self, statement: &Alternative, record: &str) -> bool {
        let allows = |question: &str, answer: bool| {
            (self.expectations.answers).contains(&(question.to_owned(), answer))
        };
        match &statement.role {
            Some(Role::Truth { question, .. }) => allows(question, record == "true"),
            Some(Role::Value { .. }) => match words(record).next() {
                _ if record.contains(UNKNOWN) => false,
                Some("Err") if record.starts_with('E') => allows("Err", true),
                Some("None") if record.starts_with('N') => allows("is_some", false),
                _ => true,
            },
            _ => true,
        }
    }

    /// The reference's `records` for `case`, up to the first that the tests give no reason to expect.
    pub fn expected<'a>(&self, case: &Value, records: &'a [String]) -> &'a [String] {
        let pairs = self.statements(case).into_iter().zip(records);
        let count =
            pairs.take_while(|((statement, _), record)| self.is_expected(statement, record));
        &records[..count.count()]
    }

    /// How many statements a test needs in order to show a fault in the one at `position`. Returns
    /// `None` if the reference does not get that far, or if its records tell a secret.
    pub fn length_to_show(
        &self,
        case: &Value,
        position: usize,
        expected: &[String],
    ) -> Option<usize> {
        let statements = self.statements(case);
        let rest = statements.get(position..expected.len())?;
        let length = position + 1 + rest.iter().position(|it| it.0.role != Some(Role::Setup))?;
        // Without an input, a number or a text is the very answer that a hidden test expects.
        let is_constant = |record: &str| {
            !has_literal(case)
                && record != "0"
                && record.contains(|it: char| it == '"' || it.is_ascii_digit())
        };
        let is_secret =
            |record: &String| is_constant(record) || self.expectations.secrets.are_in_code(record);
        (!expected[..length].iter().any(is_secret)).then_some(length)
    }

    /// Whether the statement at `position` compares a value with the reference's.
    pub fn has_value_at(&self, case: &Value, position: usize) -> bool {
        let statement = self.statements(case).get(position).copied();
        statement.is_some_and(|it| matches!(it.0.role, Some(Role::Value { .. })))
    }
}
