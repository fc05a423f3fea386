//! Divides the body of a template into its setup, and the stretches in which statements may vary.

use std::collections::BTreeSet;

use super::grouping::Member;
use super::shapes::list::Lists;
use super::shapes::shape::{Arrays, Evidence, List, Shape};
use super::term::{Brackets, Form, Role, Statement, words};
use crate::value::Value;

const MAX_STATEMENTS_OF_A_STRETCH: usize = 24;

/// A place in the body of a template, with the statements that each member has there.
pub struct Part<'a> {
    /// A statement of the setup has none.
    brackets: Option<Brackets>,
    statements: Vec<&'a [Statement]>,
}

/// With `keeps_order`, there is one member, and each of its statements runs once or not at all.
pub fn parts(members: &[Member], keeps_order: bool) -> Vec<Part<'_>> {
    if keeps_order {
        let part = |statement| Part {
            statements: vec![std::slice::from_ref(statement)],
            brackets: Some(Brackets::Optional).filter(|_| statement.role != Role::Setup),
        };
        return members[0].statements.iter().map(part).collect();
    }
    let is_action = |it: &Statement| it.role == Role::Action || it.form.code.starts_with("let mut");
    let has_state = members.iter().flat_map(|it| &it.statements).any(is_action);
    let brackets = Some(if has_state {
        Brackets::Statements
    } else {
        Brackets::Optional
    });
    let mut parts = Vec::new();
    for position in 0..=members[0].setup().count() {
        let statements =
            Vec::from_iter(members.iter().filter_map(|it| it.stretches().nth(position)));
        if statements.iter().any(|it| !it.is_empty()) {
            parts.push(Part {
                brackets,
                statements,
            });
        }
        let setup = members.iter().map(|it| {
            it.statements
                .iter()
                .filter(|it| it.role == Role::Setup)
                .nth(position)
        });
        let statements = Vec::from_iter(setup.flatten().map(std::slice::from_ref));
        parts.extend((!statements.is_empty()).then_some(Part {
            brackets: None,
            statements,
        }));
    }
    parts
}

impl<'a> Part<'a> {
    /// A statement that names something `lacking` is left out, unless it is a part of the setup.
    pub fn shape(
        &self,
        evidence: &Evidence<'a>,
        arrays: Arrays,
        lacking: &BTreeSet<String>,
    ) -> Shape {
        let mut alike: Vec<(&Role, Vec<&Form>)> = Vec::new();
        for Statement { role, form } in self.statements.iter().copied().flatten() {
            match alike
                .iter_mut()
                .find(|(_, forms)| forms[0].code == form.code)
            {
                Some((_, forms)) if forms[0].is_same(form) => forms.push(form),
                Some(_) => {}
                None => alike.push((role, vec![form])),
            }
        }
        alike.retain(|(role, forms)| {
            **role == Role::Setup || !words(&forms[0].code).any(|it| lacking.contains(it))
        });
        alike.truncate(MAX_STATEMENTS_OF_A_STRETCH);
        let alternatives = alike
            .iter()
            .map(|(role, forms)| evidence.statement(role, forms, arrays));
        let item = Shape::Choice(alternatives.collect());
        let longest = self.statements.iter().map(|it| it.len()).max().unwrap_or(0);
        let most = match self.brackets {
            None => return item,
            Some(_) if alike.is_empty() => 0,
            Some(Brackets::Optional) => 1,
            Some(_) => 2 * longest + 6,
        };
        Shape::List(Box::new(List {
            brackets: self.brackets.unwrap_or(Brackets::Optional),
            rules: Lists::of_statements(most),
            is_array: false,
            item,
        }))
    }

    /// What the member at `position` has here.
    pub fn value(&self, shape: &Shape, position: usize) -> Option<Value> {
        let statements = self.statements[position];
        let Shape::List(list) = shape else {
            return shape.value_of_form(&statements[0].form);
        };
        let values = statements
            .iter()
            .rev()
            .filter_map(|it| list.item.value_of_form(&it.form));
        let mut values = Vec::from_iter(values.take(*list.rules.lengths.end()));
        values.reverse();
        Some(Value::Seq(values))
    }
}
