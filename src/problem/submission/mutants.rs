//! The small changes that can be made to a solution's source. Pure.

use std::ops::Range;

use rjudge_base::Mistake;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Token};

use crate::value::syntax;

/// What an operator or a method is mistaken for.
const SLIPS: [(&str, &[&str]); 31] = [
    ("<", &["<=", ">"]),
    ("<=", &["<", ">="]),
    (">", &[">=", "<"]),
    (">=", &[">", "<="]),
    ("==", &["!="]),
    ("!=", &["=="]),
    ("+", &["-"]),
    ("-", &["+"]),
    ("*", &["+"]),
    ("/", &["*"]),
    ("%", &["/"]),
    ("&&", &["||"]),
    ("||", &["&&"]),
    ("^", &["|", "+"]),
    ("&", &["|"]),
    ("|", &["&", "^"]),
    ("<<", &[">>"]),
    (">>", &["<<"]),
    ("+=", &["-=", "="]),
    ("-=", &["+="]),
    ("*=", &["+="]),
    ("^=", &["|="]),
    ("|=", &["&=", "="]),
    ("..", &["..="]),
    ("..=", &[".."]),
    ("min", &["max"]),
    ("max", &["min"]),
    ("any", &["all"]),
    ("all", &["any"]),
    ("first", &["last"]),
    ("last", &["first"]),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub span: Range<usize>,
    pub replacement: String,
}

impl Change {
    pub fn apply(&self, text: &str) -> String {
        [
            &text[..self.span.start],
            &self.replacement,
            &text[self.span.end..],
        ]
        .concat()
    }
}

/// Every change to `text`, in the order of the text. Some will not compile.
pub fn changes(text: &str) -> Result<Vec<Change>, Mistake> {
    syntax::parse_file(text, |file| {
        let mut finder = Finder {
            text,
            found: Vec::new(),
        };
        finder.visit_file(&file);
        finder.found.sort_by_key(|change| change.span.start);
        finder.found
    })
}

struct Finder<'a> {
    text: &'a str,
    found: Vec<Change>,
}

impl Finder<'_> {
    fn replace(&mut self, token: &impl Spanned, replacement: impl ToString) {
        self.found.push(Change {
            span: token.span().byte_range(),
            replacement: replacement.to_string(),
        });
    }

    fn slip(&mut self, token: &impl Spanned) {
        let written = self.text.get(token.span().byte_range());
        let slips = SLIPS
            .iter()
            .filter(|(right, _)| written == Some(right))
            .flat_map(|(_, wrong)| *wrong);
        slips.for_each(|wrong| self.replace(token, wrong));
    }
}

fn is_for_tests(attributes: &[syn::Attribute]) -> bool {
    attributes
        .iter()
        .any(|it| it.path().is_ident("test") || it.path().is_ident("cfg"))
}

/// The arguments of a macro such as `vec![a; b]` or `println!("{}", a)`.
fn arguments(input: ParseStream) -> syn::Result<Vec<Expr>> {
    let mut found = Vec::new();
    while !input.is_empty() {
        found.push(input.parse()?);
        input.parse::<Option<Token![,]>>()?;
        input.parse::<Option<Token![;]>>()?;
    }
    Ok(found)
}

impl<'ast> Visit<'ast> for Finder<'_> {
    fn visit_item_fn(&mut self, function: &'ast syn::ItemFn) {
        if function.sig.ident != "explain" && !is_for_tests(&function.attrs) {
            visit::visit_item_fn(self, function);
        }
    }

    fn visit_impl_item_fn(&mut self, function: &'ast syn::ImplItemFn) {
        if function.sig.ident != "explain" {
            visit::visit_impl_item_fn(self, function);
        }
    }

    fn visit_item_mod(&mut self, module: &'ast syn::ItemMod) {
        if !is_for_tests(&module.attrs) {
            visit::visit_item_mod(self, module);
        }
    }

    fn visit_attribute(&mut self, _: &'ast syn::Attribute) {}

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        arguments
            .parse2(call.tokens.clone())
            .iter()
            .flatten()
            .for_each(|argument| self.visit_expr(argument));
    }

    fn visit_bin_op(&mut self, operator: &'ast BinOp) {
        self.slip(operator);
    }

    fn visit_range_limits(&mut self, limits: &'ast syn::RangeLimits) {
        self.slip(limits);
    }

    fn visit_un_op(&mut self, operator: &'ast syn::UnOp) {
        if !matches!(operator, syn::UnOp::Deref(_)) {
            self.replace(operator, "");
        }
    }

    fn visit_expr_method_call(&mut self, call: &'ast syn::ExprMethodCall) {
        self.slip(&call.method);
        visit::visit_expr_method_call(self, call);
    }

    fn visit_lit(&mut self, literal: &'ast syn::Lit) {
        match literal {
            syn::Lit::Bool(flag) => self.replace(flag, !flag.value),
            syn::Lit::Int(number) => {
                let value = number.base10_parse::<u128>().ok();
                let neighbours = [
                    value.and_then(|it| it.checked_add(1)),
                    value.and_then(|it| it.checked_sub(1)),
                ];
                for neighbour in neighbours.into_iter().flatten() {
                    self.replace(number, format!("{neighbour}{}", number.suffix()));
                }
            }
            syn::Lit::Float(number) => {
                if let Ok(value) = number.base10_parse::<f64>() {
                    self.replace(number, format!("{:?}{}", value + 1.0, number.suffix()));
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expressions_change_and_types_comments_and_tests_do_not() {
        let text = "/// 先手 a < 1\nfn f(a: Vec<u8>) -> bool { !vec![0u8; n].any(|x| *x <= y) }\n#[test] fn t() { 1; }";
        let mutants: Vec<String> = changes(text)
            .unwrap()
            .iter()
            .map(|change| change.apply(text))
            .collect();
        let bodies: Vec<&str> = mutants
            .iter()
            .map(|text| text.split(['{', '}']).nth(1).unwrap().trim())
            .collect();
        let expected = [
            "vec![0u8; n].any(|x| *x <= y)",
            "!vec![1u8; n].any(|x| *x <= y)",
            "!vec![0u8; n].all(|x| *x <= y)",
            "!vec![0u8; n].any(|x| *x < y)",
            "!vec![0u8; n].any(|x| *x >= y)",
        ];
        assert_eq!(bodies, expected);
    }

    #[test]
    fn deep_nesting_is_parsed_or_refused() {
        let nested =
            |depth: usize| format!("fn f() {{ {}1{} }}", "(".repeat(depth), ")".repeat(depth));
        assert_eq!(changes(&nested(4900)).unwrap().len(), 2);
        assert!(
            changes(&nested(100_000))
                .unwrap_err()
                .to_string()
                .contains("limit")
        );
    }
}
