//! Gives each statement of a test its role, and drops those that only build an expected value.

use std::collections::BTreeSet;

use quote::format_ident;
use syn::visit_mut::VisitMut;
use syn::{BinOp, Expr, FnArg, ItemFn, Pat, Stmt, UnOp, parse_quote};

use super::dependence::{Dependence, Names, Uses, bound, segments};
use super::holes::Extractor;
use super::macros::{self, MacrosAsCalls};
use crate::variation::term::{Role, Statement, VERSUS, is_capitalised, word_set};

/// The questions that have an opposite, each with that opposite.
const OPPOSITES: [(&str, &str); 2] = [("is_err", "is_ok"), ("is_none", "is_some")];

pub struct Body {
    pub statements: Vec<Statement>,
    /// Such as `-> Result<(), String>`.
    pub returns: String,
    pub variables: Vec<String>,
    /// The crate's functions that it calls and that belong to no type.
    pub functions: BTreeSet<String>,
    /// The helpers whose code has become a part of it.
    pub inlined: Vec<String>,
    /// How many of its `let` statements call the crate.
    pub constructions: usize,
}

/// A statement that has its role, but still has its literals.
struct Sorted {
    role: Role,
    code: Stmt,
    uses: Uses,
    binds: Vec<String>,
    is_result: bool,
}

/// Returns `None` for a test that is not a plain function, or that expects a panic.
pub fn read(test: &ItemFn, helpers: &[ItemFn], names: &Names) -> Option<Body> {
    let should_panic = test
        .attrs
        .iter()
        .any(|it| it.path().is_ident("should_panic"));
    if should_panic || test.sig.asyncness.is_some() || !test.sig.inputs.is_empty() {
        return None;
    }
    let returns = macros::code(&test.sig.output);
    let mut written = test.block.stmts.clone();
    if !returns.is_empty() {
        written.pop_if(|last| matches!(last, Stmt::Expr(_, None)));
    }
    let mut inlined = Vec::new();
    let mut statements: Vec<Stmt> = (written.into_iter())
        .flat_map(|it| with_helper_inlined(it, helpers, names, &mut inlined))
        .collect();
    for statement in &mut statements {
        MacrosAsCalls.visit_stmt_mut(statement);
    }
    let sorted = needed(sort(statements, names));
    let mut variables = Vec::new();
    for variable in sorted.iter().flat_map(|it| &it.binds) {
        if !variables.contains(variable) {
            variables.push(variable.clone());
        }
    }
    let is_construction = |it: &&Sorted| !it.binds.is_empty() && it.uses.calls_crate;
    Some(Body {
        constructions: sorted.iter().filter(is_construction).count(),
        functions: (sorted.iter().flat_map(|it| it.uses.functions.clone())).collect(),
        statements: with_holes(sorted, names),
        returns,
        variables,
        inlined,
    })
}

/// A helper that takes both an input and what it expects must be opened to tell the two apart.
fn with_helper_inlined(
    statement: Stmt,
    helpers: &[ItemFn],
    names: &Names,
    inlined: &mut Vec<String>,
) -> Vec<Stmt> {
    if let Stmt::Expr(Expr::Call(call), _) = &statement
        && let Expr::Path(function) = &*call.func
        && let Some(name) = segments(&function.path).pop()
        && names.checkers.contains(&name)
        && names.callers.contains(&name)
        && call.args.len() > 1
        && let Some(helper) = helpers.iter().find(|it| it.sig.ident == name)
        && !word_set(&macros::code(&helper.block)).contains("return")
    {
        let binding = |(parameter, argument): (&FnArg, &Expr)| -> Option<Stmt> {
            let FnArg::Typed(syn::PatType { pat, ty, .. }) = parameter else {
                return None;
            };
            let is_generic = !helper.sig.generics.params.is_empty()
                || word_set(&macros::code(ty)).contains("impl");
            if macros::code(pat) == macros::code(argument) {
                None
            } else if is_generic {
                Some(parse_quote!(let #pat = #argument;))
            } else {
                Some(parse_quote!(let #pat: #ty = #argument;))
            }
        };
        let bindings = helper.sig.inputs.iter().zip(&call.args).filter_map(binding);
        inlined.push(name);
        return bindings.chain(helper.block.stmts.clone()).collect();
    }
    vec![statement]
}

fn binds(statement: &Stmt) -> Vec<String> {
    match statement {
        Stmt::Local(local) => bound(&local.pat),
        _ => Vec::new(),
    }
}

fn sort(statements: Vec<Stmt>, names: &Names) -> Vec<Sorted> {
    let mut dependence = Dependence {
        names,
        variables: statements.iter().flat_map(binds).collect(),
        results: BTreeSet::new(),
    };
    let mut mutable = BTreeSet::new();
    // These variables go into the crate, or are made from ones that do.
    let mut inputs = BTreeSet::new();
    let mut sorted: Vec<Sorted> = Vec::new();
    for mut code in statements {
        if let Stmt::Expr(_, end) = &mut code {
            end.get_or_insert_default();
        }
        let mut uses = dependence.of_statement(&code);
        let (binds, is_result) = (binds(&code), dependence.is_result(&uses));
        let mut role = plain_role(&code, &uses, names);
        if let Stmt::Expr(expression, _) = &code
            && let Some((found, observed)) = observation(expression, &dependence, &sorted, &inputs)
        {
            uses = dependence.of_expression(&observed);
            (role, code) = (found, Stmt::Expr(observed, None));
        }
        if word_set(&macros::code(&code)).contains("mut") {
            mutable.extend(binds.iter().cloned());
        }
        if is_result {
            inputs.extend(related(&uses.variables, &sorted));
            let changed = uses.variables.intersection(&mutable);
            dependence.results.extend(changed.chain(&binds).cloned());
        } else {
            dependence.results.retain(|it| !binds.contains(it));
        }
        sorted.push(Sorted {
            role,
            code,
            uses,
            binds,
            is_result,
        });
    }
    sorted
}

/// `variables`, and those that they are made from.
fn related(variables: &BTreeSet<String>, earlier: &[Sorted]) -> BTreeSet<String> {
    let mut related = variables.clone();
    for statement in earlier.iter().rev() {
        if statement.binds.iter().any(|it| related.contains(it)) {
            related.extend(statement.uses.variables.iter().cloned());
        }
    }
    related
}

fn plain_role(statement: &Stmt, uses: &Uses, names: &Names) -> Role {
    let is_assertion = |word: &String| word.starts_with("assert") || names.checkers.contains(word);
    match statement {
        Stmt::Item(_) => Role::Setup,
        Stmt::Local(local) if !matches!(local.pat, Pat::Wild(_)) => Role::Setup,
        _ if word_set(&macros::code(statement)).iter().any(is_assertion) => Role::Check,
        _ if uses.calls_crate => Role::Action,
        _ => Role::Setup,
    }
}

/// What an assertion looks at, unless it is a check that must stay as it is.
fn observation(
    expression: &Expr,
    dependence: &Dependence,
    earlier: &[Sorted],
    inputs: &BTreeSet<String>,
) -> Option<(Role, Expr)> {
    let (name, arguments) = macros::parts(expression)?;
    let (left, right, operator) = match (name.as_str(), &arguments[..]) {
        ("assert_eq", [left, right]) => (*left, *right, parse_quote!(==)),
        ("assert_ne", [left, right]) => (*left, *right, parse_quote!(!=)),
        ("assert", [Expr::Binary(binary)]) => (&*binary.left, &*binary.right, binary.op),
        ("assert", [condition]) => return predicate(condition, true),
        _ => return None,
    };
    let uses = [left, right].map(|it| dependence.of_expression(it));
    let mut are_results = [0, 1].map(|side| dependence.is_result(&uses[side]));
    if are_results == [false; 2] {
        // An operator or a standard method can reach the crate too.
        let api = &dependence.names.api;
        let is_api = |word: &String| is_capitalised(word) && api.contains(word);
        are_results[0] = word_set(&macros::code(left)).iter().any(is_api);
    }
    let truth = |question: &str, answer: bool| Role::Truth {
        question: question.to_owned(),
        answer,
    };
    let versus = format_ident!("{VERSUS}");
    match (are_results, operator) {
        ([true, true], BinOp::Eq(_) | BinOp::Ne(_)) => Some((
            truth("==", matches!(operator, BinOp::Eq(_))),
            parse_quote!((#left, #versus, #right)),
        )),
        ([true, true], BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_)) => {
            Some((truth("<", true), parse_quote!(#left #operator #right)))
        }
        ([is_on_the_left, is_on_the_right], BinOp::Eq(_)) if is_on_the_left != is_on_the_right => {
            let [actual, expected] = if is_on_the_left { [0, 1] } else { [1, 0] };
            let inputs = inputs | &related(&uses[actual].variables, earlier);
            let is_data = related(&uses[expected].variables, earlier).is_disjoint(&inputs);
            is_data.then(|| {
                (
                    Role::Value { is_on_the_left },
                    [left, right][actual].clone(),
                )
            })
        }
        _ => None,
    }
}

/// A condition that is a single call, such as `stack.is_empty()`.
fn predicate(condition: &Expr, answer: bool) -> Option<(Role, Expr)> {
    let question = match condition {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => {
            return predicate(&unary.expr, !answer);
        }
        Expr::MethodCall(call) => call.method.to_string(),
        Expr::Call(call) if macros::parts(condition).is_none() => match &*call.func {
            Expr::Path(function) => segments(&function.path).pop()?,
            _ => return None,
        },
        Expr::Path(variable) => variable.path.get_ident()?.to_string(),
        _ => return None,
    };
    let mut condition = condition.clone();
    let opposite = OPPOSITES.iter().find(|(negative, _)| *negative == question);
    if let (Some((_, positive)), Expr::MethodCall(call)) = (opposite, &mut condition) {
        call.method = format_ident!("{positive}");
        return predicate(&condition, !answer);
    }
    Some((Role::Truth { question, answer }, condition))
}

/// Leaves out the statements whose values no longer go anywhere.
fn needed(sorted: Vec<Sorted>) -> Vec<Sorted> {
    let mut variables = BTreeSet::new();
    let is_needed = |statement: &Sorted| {
        let is_needed = match (&statement.code, &statement.binds[..]) {
            (Stmt::Item(_), _) => true,
            _ if statement.is_result || statement.role != Role::Setup => true,
            (_, []) => !statement.uses.variables.is_disjoint(&variables),
            (_, binds) => binds.iter().any(|it| variables.contains(it)),
        };
        if is_needed {
            variables.retain(|it| !statement.binds.contains(it));
            variables.extend(statement.uses.variables.iter().cloned());
        }
        is_needed
    };
    let mut needed = Vec::from_iter(sorted.into_iter().rev().filter(is_needed));
    needed.reverse();
    needed
}

fn with_holes(sorted: Vec<Sorted>, names: &Names) -> Vec<Statement> {
    let mut extractor = Extractor::new(names);
    let mut statements = Vec::new();
    for Sorted { role, code, .. } in sorted.into_iter().rev() {
        let mut form = match code {
            Stmt::Expr(expression, None) => extractor.expression(expression),
            other => extractor.statement(other),
        };
        if let Some((left, right)) = form.code.split_once(&format!(", {VERSUS} ,")) {
            form.code = format!("{}{VERSUS}{}", &left[1..], &right[..right.len() - 1]);
        }
        statements.push(Statement { role, form });
    }
    statements.reverse();
    statements
}
