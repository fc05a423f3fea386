//! Writes the calls of standard macros as calls of functions, so that their arguments get visited.

use quote::{ToTokens, format_ident};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Stmt, Token, parse_quote};

const PREFIX: &str = "__macro_";
/// Each macro with the number of its arguments that are kept. The others are only a message.
const MACROS: [(&str, usize); 7] = [
    ("assert", 1),
    ("assert_eq", 2),
    ("assert_ne", 2),
    ("concat", usize::MAX),
    ("format", usize::MAX),
    ("matches", 2),
    ("vec", usize::MAX),
];

pub struct MacrosAsCalls;

fn as_call(call: &syn::Macro) -> Option<Expr> {
    let name = &call.path.segments.last()?.ident;
    let (_, kept) = MACROS.iter().find(|(known, _)| name == known)?;
    let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
    let arguments = arguments.ok()?.into_iter().take(*kept);
    let name = format_ident!("{PREFIX}{name}");
    Some(parse_quote!(#name(#(#arguments),*)))
}

impl VisitMut for MacrosAsCalls {
    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::Macro(written) => {
                if let Some(call) = as_call(&written.mac) {
                    *statement = Stmt::Expr(call, written.semi_token);
                }
            }
            Stmt::Local(local) => local.attrs.clear(),
            _ => {}
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        if let Expr::Macro(written) = expression
            && let Some(call) = as_call(&written.mac)
        {
            *expression = call;
        }
        visit_mut::visit_expr_mut(self, expression);
    }
}

/// The name and the arguments of a macro that [`MacrosAsCalls`] has rewritten.
pub fn parts(expression: &Expr) -> Option<(String, Vec<&Expr>)> {
    let Expr::Call(call) = expression else {
        return None;
    };
    let Expr::Path(function) = &*call.func else {
        return None;
    };
    let name = function.path.get_ident()?.to_string();
    let name = name.strip_prefix(PREFIX)?;
    Some((name.to_owned(), call.args.iter().collect()))
}

/// The code of `syntax`, with its macros as macros again.
pub fn code(syntax: &impl ToTokens) -> String {
    let mut code = syntax.to_token_stream().to_string();
    for (name, _) in MACROS {
        code = code.replace(&format!("{PREFIX}{name} ("), &format!("{name} ! ("));
    }
    code
}
