//! Gathers the tests that differ only in their values and in the statements that may be repeated.

use std::collections::{BTreeMap, BTreeSet};

use super::reading::ReadTest;
use super::secrets::Secrets;
use super::term::{Form, Role, Statement, Term, is_capitalised, replace_word, word_set};

/// A hidden test lends its `let` statements only if no more than this many call the crate.
const MAX_HIDDEN_CONSTRUCTIONS: usize = 2;
const FRESH_NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
const SORTING: [&str; 6] = [
    "sort",
    "sort_by",
    "sort_by_key",
    "sort_unstable",
    "sort_unstable_by",
    "sort_unstable_by_key",
];
const SETS: [&str; 2] = ["BTreeSet", "HashSet"];
const COLLECTING: [&str; 2] = ["collect", "from_iter"];

pub struct Test {
    pub read: ReadTest,
    pub is_public: bool,
    pub host: usize,
}

/// Tests with the same setup. The first gives the names of the variables.
pub struct Group {
    pub host: usize,
    pub members: Vec<Member>,
}

pub struct Member {
    /// Its position among all the tests.
    pub test: usize,
    pub variables: Vec<String>,
    /// Of a hidden test, these are only the plain ones.
    pub statements: Vec<Statement>,
}

impl Member {
    pub fn setup(&self) -> impl Iterator<Item = &Form> {
        let setup = self.statements.iter().filter(|it| it.role == Role::Setup);
        setup.map(|it| &it.form)
    }

    /// The statements before, between and after those of the setup.
    pub fn stretches(&self) -> impl Iterator<Item = &[Statement]> {
        self.statements.split(|it| it.role == Role::Setup)
    }

    pub fn words(&self) -> BTreeSet<String> {
        self.statements
            .iter()
            .flat_map(|it| word_set(&it.form.code))
            .collect()
    }

    fn with_variables(&self, names: &[String]) -> Self {
        let mut statements = self.statements.clone();
        let interim = Vec::from_iter((0..names.len()).map(|it| format!("__variable{it}")));
        for (old, new) in [(&self.variables[..], &interim[..]), (&interim, names)] {
            for (old, new) in old.iter().zip(new).filter(|_| self.variables != names) {
                statements
                    .iter_mut()
                    .for_each(|it| rename(&mut it.form, old, new));
            }
        }
        Self {
            test: self.test,
            variables: names.to_vec(),
            statements,
        }
    }

    fn has_setup_of(&self, other: &Self) -> bool {
        self.setup().count() == other.setup().count()
            && (self.setup().zip(other.setup())).all(|(one, other)| one.is_same(other))
    }
}

fn rename(form: &mut Form, old: &str, new: &str) {
    fn within(term: &mut Term, old: &str, new: &str) {
        match term {
            Term::Literal(..) => {}
            Term::List(_, items) => items.iter_mut().for_each(|it| within(it, old, new)),
            Term::Form(form) => rename(form, old, new),
        }
    }
    // A method or a function may have the name of a variable.
    let renamed = replace_word(&form.code, old, new);
    form.code = replace_word(&renamed, &format!(". {new}"), &format!(". {old}"))
        .replace(&format!("{new} ("), &format!("{old} ("));
    (form.holes.iter_mut()).for_each(|it| within(&mut it.term, old, new));
}

fn is_plain(form: &Form, variables: &[String], secrets: &Secrets) -> bool {
    fn within(term: &Term, variables: &[String], secrets: &Secrets) -> bool {
        match term {
            Term::Form(form) => is_plain(form, variables, secrets),
            _ => term.items().iter().all(|it| within(it, variables, secrets)),
        }
    }
    secrets.is_plain(&form.code, variables)
        && form
            .holes
            .iter()
            .all(|it| within(&it.term, variables, secrets))
}

fn has_value(test: &Test) -> bool {
    let mut statements = test.read.body.statements.iter();
    statements.any(|it| matches!(it.role, Role::Value { .. }))
}

/// A test that sorts, or that collects into a set, does not mind the order of an answer.
fn minds_order(test: &Test) -> bool {
    let has_any = |words: &[&str]| words.iter().any(|it| test.read.words.contains(*it));
    !(has_any(&SORTING) || (has_any(&SETS) && has_any(&COLLECTING)))
}

/// A check that is more than a comparison of two values.
fn is_property(statement: &Statement) -> bool {
    let compares = ["assert_eq ", "assert_ne "].map(|it| statement.form.code.starts_with(it));
    statement.role == Role::Check && compares == [false; 2]
}

/// The functions that may have several right answers, because most of their tests check a property
/// or ignore the order of the answer.
fn open_functions(tests: &[Test]) -> BTreeSet<&String> {
    let mut balances: BTreeMap<&String, isize> = BTreeMap::new();
    for test in tests {
        let checks_property = test.read.body.statements.iter().any(is_property);
        let balance = match (has_value(test), minds_order(test)) {
            (true, true) => -1,
            (true, false) => 1,
            (false, _) => isize::from(checks_property),
        };
        for function in &test.read.body.functions {
            *balances.entry(function).or_default() += balance;
        }
    }
    balances
        .into_iter()
        .filter(|it| it.1 > 0)
        .map(|it| it.0)
        .collect()
}

/// What a test can lend to a template.
fn member(position: usize, test: &Test, is_open: bool, secrets: &Secrets) -> Option<Member> {
    let body = &test.read.body;
    let mut member = Member {
        test: position,
        variables: body.variables.clone(),
        statements: body.statements.clone(),
    };
    if is_open && minds_order(test) {
        (member.statements).retain(|it| !matches!(it.role, Role::Value { .. }));
    }
    if !test.is_public {
        let is_plain = |form: &Form| is_plain(form, &body.variables, secrets);
        let is_known = |word: &String| secrets.is_known_code(word);
        if !member.setup().all(is_plain)
            || !body.inlined.iter().all(is_known)
            || !body.returns.is_empty()
        {
            return None;
        }
        member.statements.retain(|it| is_plain(&it.form));
    }
    let is_empty = member.stretches().all(<[Statement]>::is_empty);
    (!is_empty).then_some(member)
}

/// The public tests must come first.
pub fn groups(tests: &[Test], api: &BTreeSet<String>, secrets: &Secrets) -> Vec<Group> {
    let open = open_functions(tests);
    let mut groups: Vec<Group> = Vec::new();
    let mut called: BTreeSet<String> = BTreeSet::new();
    for (position, test) in tests.iter().enumerate() {
        let is_open = test.read.body.functions.iter().any(|it| open.contains(it));
        let Some(member) = member(position, test, is_open, secrets) else {
            continue;
        };
        let joined = |group: &Group| {
            let first = &group.members[0];
            let other = &tests[first.test].read;
            let fits = group.host == test.host
                && first.variables.len() == member.variables.len()
                && other.body.returns == test.read.body.returns
                && (other.items == test.read.items || !test.is_public);
            let renamed = fits.then(|| member.with_variables(&first.variables));
            renamed.filter(|it| it.has_setup_of(first))
        };
        let own_calls = &member.words() & api;
        let body = &test.read.body;
        // A new type counts only if the test makes a value of it.
        let is_call = |name: &&String| !is_capitalised(name) || body.constructions > 0;
        let is_new = groups.is_empty() || own_calls.difference(&called).any(|it| is_call(&it));
        let found = groups
            .iter()
            .enumerate()
            .find_map(|(at, it)| Some((at, joined(it)?)));
        match found {
            Some((at, member)) => groups[at].members.push(member),
            None if test.is_public => groups.push(Group {
                host: test.host,
                members: vec![member],
            }),
            None if is_new && body.constructions <= MAX_HIDDEN_CONSTRUCTIONS => {
                let mut fresh = FRESH_NAMES
                    .into_iter()
                    .filter(|it| !member.variables.iter().any(|name| name == it));
                let name = |old: &String| match secrets.is_known_code(old) {
                    true => Some(old.clone()),
                    false => fresh.next().map(str::to_owned),
                };
                let Some(names) = member
                    .variables
                    .iter()
                    .map(name)
                    .collect::<Option<Vec<_>>>()
                else {
                    continue;
                };
                groups.push(Group {
                    host: test.host,
                    members: vec![member.with_variables(&names)],
                });
            }
            None => continue,
        }
        called.extend(own_calls);
    }
    groups
}
