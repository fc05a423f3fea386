//! Takes the inputs out of code, and leaves holes.
//!
//! An input is a literal that reaches the arguments of a call. Every other literal stays, because
//! it may be a part of the instructor's check.

use std::collections::BTreeMap;
use std::mem::{replace, take};

use quote::format_ident;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, Lit, Pat, Stmt, UnOp, parse_quote};

use super::dependence::{Names, bound, segments};
use super::macros;
use crate::value::{IntType, Value};
use crate::variation::term::{
    Brackets, FLOAT_UNIT, Form, HOLE, Hole, Literal, Term, is_capitalised,
};

const COLLECTIONS: [&str; 5] = ["BTreeMap", "BTreeSet", "HashMap", "HashSet", "VecDeque"];
const WRAPPERS: [&str; 7] = ["Arc", "Box", "Cursor", "Rc", "String", "Vec", "std"];
/// The standard methods whose arguments become a part of the value that they are called on.
const FILLING_METHODS: [&str; 6] = ["add", "extend", "insert", "push", "push_back", "repeat"];

/// It must see a test's statements from the last to the first, so that it knows where the value of
/// each variable goes when it reaches its `let`.
pub struct Extractor<'a> {
    names: &'a Names,
    /// The argument that each variable is passed as.
    destinations: BTreeMap<String, String>,
    /// The argument that is being visited, and the number of holes in it so far.
    argument: Option<(String, usize)>,
    holes: Vec<Hole>,
    /// How many times a variable has been named so far.
    variables_seen: usize,
}

impl<'a> Extractor<'a> {
    pub fn new(names: &'a Names) -> Self {
        Self {
            names,
            destinations: BTreeMap::new(),
            argument: None,
            holes: Vec::new(),
            variables_seen: 0,
        }
    }

    pub fn statement(&mut self, mut statement: Stmt) -> Form {
        self.visit_stmt_mut(&mut statement);
        self.form(macros::code(&statement))
    }

    pub fn expression(&mut self, mut expression: Expr) -> Form {
        self.visit_expr_mut(&mut expression);
        self.form(macros::code(&expression))
    }

    fn form(&mut self, code: String) -> Form {
        Form {
            family: code.clone(),
            code,
            holes: take(&mut self.holes),
            has_variable: true,
        }
    }

    fn visit_as(&mut self, argument: Option<String>, expression: &mut Expr) {
        let outer = replace(&mut self.argument, argument.map(|key| (key, 0)));
        self.visit_expr_mut(expression);
        self.argument = outer;
    }

    /// A form that lies within another term.
    fn inner_form(&mut self, expression: &Expr, family: Option<String>) -> Term {
        let (holes, argument) = (take(&mut self.holes), self.argument.clone());
        let mut expression = expression.clone();
        let variables_before = self.variables_seen;
        self.visit_parts(&mut expression);
        let mut form = self.form(macros::code(&expression));
        (self.holes, self.argument) = (holes, argument);
        form.has_variable = self.variables_seen > variables_before;
        form.family = family.unwrap_or(form.family);
        Term::Form(form)
    }

    fn list<'e>(&mut self, brackets: Brackets, items: impl IntoIterator<Item = &'e Expr>) -> Term {
        let item = |item: &Expr| {
            self.term(item)
                .unwrap_or_else(|| self.inner_form(item, None))
        };
        Term::List(brackets, items.into_iter().map(item).collect())
    }

    fn term(&mut self, expression: &Expr) -> Option<Term> {
        if let Some(literal) = literal(expression) {
            return Some(literal);
        }
        if let Some((name, arguments)) = macros::parts(expression) {
            return (name == "vec").then(|| self.list(Brackets::Vec, arguments));
        }
        match expression {
            Expr::Array(array) => Some(self.list(Brackets::Array, &array.elems)),
            Expr::Reference(reference) => match (&*reference.expr, reference.mutability) {
                (Expr::Array(array), None) => Some(self.list(Brackets::Slice, &array.elems)),
                (Expr::Array(array), Some(_)) => {
                    Some(self.list(Brackets::MutableSlice, &array.elems))
                }
                _ => None,
            },
            _ => enum_of(expression).map(|name| self.inner_form(expression, Some(name))),
        }
    }

    fn visit_call(&mut self, call: &mut syn::ExprCall) {
        let Expr::Path(function) = &mut *call.func else {
            return visit_mut::visit_expr_call_mut(self, call);
        };
        let path = segments(&function.path);
        let (first, last) = (path[0].as_str(), &path[path.len() - 1]);
        let owner = path.iter().rev().nth(1).filter(|it| is_capitalised(it));
        if COLLECTIONS.contains(&first)
            && last == "from"
            && let Some(segment) = function.path.segments.last_mut()
        {
            // This takes a list of any length.
            segment.ident = format_ident!("from_iter");
        }
        let is_wrapper = (COLLECTIONS.contains(&first) || WRAPPERS.contains(&first))
            && !self.names.api.contains(first);
        // A further argument of a check may be what it expects, or how much it tolerates.
        let is_check = self.names.checkers.contains(last)
            && (call.args.len() > 1 || !self.names.callers.contains(last));
        let name = owner.map_or(last.clone(), |owner| format!("{owner}::{last}"));
        for (position, argument) in call.args.iter_mut().enumerate() {
            if is_wrapper || (is_capitalised(last) && !self.names.api.contains(last)) {
                self.visit_expr_mut(argument);
            } else {
                let key = (!is_check).then(|| format!("{name}/{position}"));
                self.visit_as(key, argument);
            }
        }
    }

    fn visit_method_call(&mut self, call: &mut syn::ExprMethodCall) {
        let name = call.method.to_string();
        let is_api = self.names.api.contains(&name);
        if is_api || name == "parse" {
            self.visit_as(Some(format!("{name}/self")), &mut call.receiver);
        } else {
            self.visit_expr_mut(&mut call.receiver);
        }
        let is_input = is_api || FILLING_METHODS.contains(&name.as_str());
        for (position, argument) in call.args.iter_mut().enumerate() {
            self.visit_as(is_input.then(|| format!("{name}/{position}")), argument);
        }
    }

    /// Visits what lies within `expression`.
    fn visit_parts(&mut self, expression: &mut Expr) {
        let called_macro = macros::parts(expression).map(|(name, _)| name);
        match (expression, called_macro.as_deref()) {
            (Expr::Call(call), Some(name)) => {
                let most = if name == "matches" { 1 } else { usize::MAX };
                let arguments = call.args.iter_mut().take(most);
                for argument in arguments.skip((name == "format").into()) {
                    self.visit_expr_mut(argument);
                }
            }
            (Expr::Call(call), None) => self.visit_call(call),
            (Expr::MethodCall(call), _) => self.visit_method_call(call),
            (Expr::Path(path), _) => {
                let name = path.path.get_ident().map(ToString::to_string);
                let name = name.filter(|it| !is_capitalised(it) || *it == it.to_uppercase());
                self.variables_seen += usize::from(name.is_some());
                if let (Some(name), Some((key, _))) = (name, &self.argument) {
                    self.destinations.insert(name, key.clone());
                }
            }
            (Expr::Struct(value), _) => {
                let name = segments(&value.path).join("::");
                for field in &mut value.fields {
                    field.colon_token.get_or_insert_default();
                    let key = format!("{name}/{}", macros::code(&field.member));
                    self.visit_as(Some(key), &mut field.expr);
                }
            }
            (Expr::ForLoop(each), _) => {
                // The body comes first, because it tells where the loop's variable goes.
                let earlier = take(&mut self.holes);
                self.visit_block_mut(&mut each.body);
                let in_body = replace(&mut self.holes, earlier);
                match &mut *each.expr {
                    Expr::Range(syn::ExprRange { end: Some(end), .. }) => {
                        self.visit_as(Some("for".to_owned()), end);
                    }
                    items => self.visit_as(self.destination(&each.pat), items),
                }
                self.holes.extend(in_body);
            }
            (Expr::Index(index), _) => self.visit_expr_mut(&mut index.expr),
            (Expr::Repeat(repeat), _) => self.visit_expr_mut(&mut repeat.expr),
            (Expr::Closure(_) | Expr::Const(_), _) => {}
            (other, _) => visit_mut::visit_expr_mut(self, other),
        }
    }

    /// Where the value goes that `pattern` binds, if each of its variables is an input.
    fn destination(&self, pattern: &Pat) -> Option<String> {
        let variables = bound(pattern);
        let keys = variables.iter().map(|it| self.destinations.get(it));
        keys.collect::<Option<Vec<_>>>()?.pop().cloned()
    }
}

impl VisitMut for Extractor<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        let term = self.argument.is_some().then(|| self.term(expression));
        let (Some(term), Some((argument, count))) = (term.flatten(), &mut self.argument) else {
            return self.visit_parts(expression);
        };
        let key = format!("{argument}#{count}");
        *count += 1;
        self.holes.push(Hole { key, term });
        let hole = format_ident!("{HOLE}");
        *expression = parse_quote!(#hole);
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        let Some(value) = &mut local.init else {
            return;
        };
        match (&local.pat, &mut *value.expr) {
            (Pat::Tuple(patterns), Expr::Tuple(values)) => {
                for (pattern, value) in patterns.elems.iter().zip(&mut values.elems) {
                    self.visit_as(self.destination(pattern), value);
                }
            }
            (pattern, value) => self.visit_as(self.destination(pattern), value),
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_pat_mut(&mut self, _: &mut Pat) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
}

/// The path of the enum, if `expression` is a variant. One that is written without a path has "".
fn enum_of(expression: &Expr) -> Option<String> {
    let (path, may_be_bare) = match expression {
        Expr::Lit(literal) => return matches!(literal.lit, Lit::Bool(_)).then(|| "bool".into()),
        Expr::Path(path) => (&path.path, true),
        Expr::Call(call) => match &*call.func {
            Expr::Path(path) => (&path.path, true),
            _ => return None,
        },
        Expr::Struct(value) => (&value.path, false),
        _ => return None,
    };
    let mut path = segments(path);
    let name = path.pop().filter(|it| is_capitalised(it))?;
    let is_constant = name.len() > 1 && name == name.to_uppercase();
    let has_owner = path.last().map_or(may_be_bare, |it| is_capitalised(it));
    (has_owner && !is_constant).then(|| path.join("::"))
}

fn literal(expression: &Expr) -> Option<Term> {
    let text = |kind: Literal, text: String| Some(Term::Literal(kind, Value::Str(text)));
    if let Some((kind, number)) = number(expression) {
        return Some(Term::Literal(kind, Value::Int(number)));
    }
    if let Some((_, parts)) = macros::parts(expression).filter(|(name, _)| name == "concat") {
        let part = |part: &Expr| match literal(part)? {
            Term::Literal(Literal::Text, Value::Str(text)) => Some(text),
            _ => None,
        };
        return text(
            Literal::Text,
            parts.into_iter().map(part).collect::<Option<_>>()?,
        );
    }
    let Expr::Lit(written) = expression else {
        return None;
    };
    match &written.lit {
        Lit::Str(it) => text(Literal::Text, it.value()),
        Lit::Char(it) => text(Literal::Char, it.value().into()),
        Lit::Byte(it) => text(Literal::Byte, char::from(it.value()).into()),
        Lit::ByteStr(it) => text(
            Literal::Bytes,
            it.value().into_iter().map(char::from).collect(),
        ),
        _ => None,
    }
}

/// A number that is written as a literal, as a limit of its type, or as arithmetic on those.
fn number(expression: &Expr) -> Option<(Literal, i128)> {
    let int_type = |name: &str| IntType::ALL.into_iter().find(|it| it.name == name);
    match expression {
        Expr::Lit(written) => match &written.lit {
            Lit::Int(it) if !it.suffix().starts_with('f') => {
                Some((Literal::Int(it.suffix().into()), it.base10_parse().ok()?))
            }
            Lit::Float(it) => {
                let exact: f64 = it.base10_parse().ok()?;
                let units = (exact * FLOAT_UNIT as f64).round();
                let is_whole = units / FLOAT_UNIT as f64 == exact && units < 1e18;
                is_whole.then(|| (Literal::Float(it.suffix().into()), units as i128))
            }
            _ => None,
        },
        Expr::Path(path) => match &segments(&path.path)[..] {
            [name, limit] if limit == "MAX" => {
                Some((Literal::Int(name.clone()), int_type(name)?.max()))
            }
            [name, limit] if limit == "MIN" => {
                Some((Literal::Int(name.clone()), int_type(name)?.min()))
            }
            _ => None,
        },
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            number(&unary.expr).and_then(|(kind, it)| Some((kind, it.checked_neg()?)))
        }
        Expr::Cast(cast) => {
            let name = int_type(&macros::code(&cast.ty))?.name;
            Some((Literal::Int(name.into()), integer(&cast.expr)?.1))
        }
        Expr::Binary(binary) => {
            let ((kind, left), (_, right)) = (integer(&binary.left)?, integer(&binary.right)?);
            let result = match binary.op {
                BinOp::Add(_) => left.checked_add(right),
                BinOp::Sub(_) => left.checked_sub(right),
                BinOp::Mul(_) => left.checked_mul(right),
                BinOp::Div(_) => left.checked_div(right),
                BinOp::Rem(_) => left.checked_rem(right),
                BinOp::Shl(_) => left.checked_shl(right.try_into().ok()?),
                _ => None,
            };
            Some((kind, result?))
        }
        _ => None,
    }
}

fn integer(expression: &Expr) -> Option<(Literal, i128)> {
    match expression {
        Expr::Paren(inner) => integer(&inner.expr),
        _ => number(expression).filter(|(kind, _)| matches!(kind, Literal::Int(_))),
    }
}
