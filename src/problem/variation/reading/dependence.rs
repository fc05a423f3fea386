//! Tells the code that depends on the crate under test from the data that a test only compares with.

use std::collections::BTreeSet;

use syn::visit::{self, Visit};
use syn::{Expr, Stmt};

use super::macros;
use crate::variation::secrets::PLAIN_WORDS;
use crate::variation::term::{is_capitalised, word_set};

/// What the names in a file of tests stand for.
#[derive(Clone, Default)]
pub struct Names {
    /// The crate's items.
    pub api: BTreeSet<String>,
    /// The file's own functions that use the crate.
    pub callers: BTreeSet<String>,
    /// The file's own functions that assert something.
    pub checkers: BTreeSet<String>,
}

pub fn segments(path: &syn::Path) -> Vec<String> {
    let segments = path.segments.iter();
    segments.map(|it| it.ident.to_string()).collect()
}

/// The variables that a pattern binds.
pub fn bound(pattern: &syn::Pat) -> Vec<String> {
    struct Finder(Vec<String>);
    impl Visit<'_> for Finder {
        fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
            self.0.push(pattern.ident.to_string());
        }
    }
    let mut finder = Finder(Vec::new());
    finder.visit_pat(pattern);
    finder.0
}

/// What some code uses.
#[derive(Default)]
pub struct Uses {
    pub variables: BTreeSet<String>,
    pub calls_crate: bool,
    /// The crate's functions that it calls and that belong to no type.
    pub functions: BTreeSet<String>,
}

/// The variables of one test, as far as it has been read.
pub struct Dependence<'a> {
    pub names: &'a Names,
    pub variables: BTreeSet<String>,
    /// Those whose values come from the crate.
    pub results: BTreeSet<String>,
}

impl Dependence<'_> {
    pub fn of_expression(&self, expression: &Expr) -> Uses {
        let mut finder = Finder(self, Uses::default());
        finder.visit_expr(expression);
        finder.1
    }

    pub fn of_statement(&self, statement: &Stmt) -> Uses {
        let mut finder = Finder(self, Uses::default());
        finder.visit_stmt(statement);
        // A type alone can lead to the crate's code, as in `"1".parse::<Number>()`.
        let words = word_set(&macros::code(statement));
        let is_type = |word: &String| is_capitalised(word) && self.names.api.contains(word);
        finder.1.calls_crate |= words.contains("parse") && words.iter().any(is_type);
        finder.1
    }

    pub fn is_result(&self, uses: &Uses) -> bool {
        uses.calls_crate || !uses.variables.is_disjoint(&self.results)
    }
}

struct Finder<'a>(&'a Dependence<'a>, Uses);

impl Visit<'_> for Finder<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        match macros::parts(expression) {
            Some((name, arguments)) if name == "matches" => {
                arguments.first().inspect(|it| self.visit_expr(it));
            }
            _ => visit::visit_expr(self, expression),
        }
    }

    fn visit_expr_path(&mut self, path: &syn::ExprPath) {
        let Self(test, uses) = self;
        let segments = segments(&path.path);
        let Some((last, owners)) = segments.split_last() else {
            return;
        };
        let is_api = |word: &String| test.names.api.contains(word);
        if owners.is_empty() && test.variables.contains(last) {
            uses.variables.insert(last.clone());
        } else if is_capitalised(last) {
            uses.calls_crate |= is_api(last) && last.len() > 1 && *last == last.to_uppercase();
        } else if owners.iter().any(|it| is_capitalised(it)) {
            uses.calls_crate |= owners.iter().any(|it| is_capitalised(it) && is_api(it));
        } else {
            uses.calls_crate |= is_api(last) || test.names.callers.contains(last);
            uses.functions.extend(is_api(last).then(|| last.clone()));
        }
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        let name = call.method.to_string();
        let receiver = self.0.of_expression(&call.receiver);
        // A common name such as `push` is the crate's only on one of the crate's values.
        self.1.calls_crate |= receiver.calls_crate
            || (self.0.names.api.contains(&name)
                && (self.0.is_result(&receiver) || !PLAIN_WORDS.contains(&name.as_str())));
        self.1.variables.extend(receiver.variables);
        self.1.functions.extend(receiver.functions);
        call.args.iter().for_each(|it| self.visit_expr(it));
    }

    fn visit_lit_str(&mut self, text: &syn::LitStr) {
        let text = text.value();
        let variables = self.0.variables.iter();
        let formatted = variables.filter(|it| text.contains(&format!("{{{it}")));
        self.1.variables.extend(formatted.cloned());
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let words = word_set(&macros::code(call));
        let Self(test, uses) = self;
        uses.variables.extend(&words & &test.variables);
        let mut called = words.iter().filter(|it| !is_capitalised(it));
        uses.calls_crate |=
            called.any(|it| test.names.api.contains(it) || test.names.callers.contains(it));
    }
}
