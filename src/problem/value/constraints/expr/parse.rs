//! Converts an expression from `syn`'s tree to an [`Expr`], and resolves its names.

use rjudge_base::{Mistake, suggest};

use super::methods::METHODS;
use super::{Cast, Closure, Expr, Formula, Operator, Pattern};
use crate::value::types::syntax;
use crate::value::{IntType, Value};

const MAX_DEPTH: usize = 64;

/// Why a constraint cannot be read.
#[derive(Debug)]
pub struct ParseError {
    pub message: String,
    /// The name that is not in scope, if that is the cause.
    pub unknown_name: Option<String>,
}

impl ParseError {
    /// Puts `context` and a colon before the message.
    pub fn within(self, context: &str) -> Self {
        Self {
            message: format!("{context}: {}", self.message),
            ..self
        }
    }
}

impl From<Mistake> for ParseError {
    fn from(mistake: Mistake) -> Self {
        mistake.to_string().into()
    }
}

impl From<String> for ParseError {
    fn from(message: String) -> Self {
        Self {
            message,
            unknown_name: None,
        }
    }
}

impl From<&str> for ParseError {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

pub fn parse(text: &str, params: &[&str]) -> Result<Formula, ParseError> {
    let mut converter = Converter {
        names: params.iter().map(|name| (*name).to_owned()).collect(),
        ..Default::default()
    };
    let converted = syntax::parse(text, |parsed: syn::Expr| Ok(converter.expr(&parsed)))?;
    converter.uses.retain(|at| *at < params.len());
    Ok(Formula {
        text: text.trim().to_owned(),
        expr: converted?,
        uses: converter.uses,
    })
}

/// Parses `low..=high`, `low..high` or a single value, and returns it as a range.
pub fn parse_range(text: &str, params: &[&str]) -> Result<Formula, ParseError> {
    if text.contains('^') {
        return Err("`^` is XOR in Rust; write a power out, as 10_000_000 or 1e7".into());
    }
    let mut formula = parse(text, params)?;
    if !matches!(formula.expr, Expr::Range { .. }) {
        let end = Some(Box::new(formula.expr));
        formula.expr = Expr::Range {
            start: end.clone(),
            end,
            inclusive: true,
        };
    }
    Ok(formula)
}

#[derive(Default)]
struct Converter {
    names: Vec<String>,
    uses: Vec<usize>,
    depth: usize,
}

impl Converter {
    fn expr(&mut self, parsed: &syn::Expr) -> Result<Expr, ParseError> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(format!("it nests deeper than the limit of {MAX_DEPTH}").into());
        }
        let expr = self.convert(parsed);
        self.depth -= 1;
        expr
    }

    fn all<'a>(
        &mut self,
        parsed: impl IntoIterator<Item = &'a syn::Expr>,
    ) -> Result<Vec<Expr>, ParseError> {
        parsed.into_iter().map(|item| self.expr(item)).collect()
    }

    fn convert(&mut self, parsed: &syn::Expr) -> Result<Expr, ParseError> {
        Ok(match parsed {
            syn::Expr::Lit(literal) => Expr::Literal(literal_value(&literal.lit)?),
            syn::Expr::Paren(inner) => self.expr(&inner.expr)?,
            syn::Expr::Reference(inner) => self.expr(&inner.expr)?,
            syn::Expr::Path(path) => self.path(&path.path)?,
            syn::Expr::Unary(unary) => match (&unary.op, self.expr(&unary.expr)?) {
                (syn::UnOp::Not(_), inner) => Expr::Not(Box::new(inner)),
                (syn::UnOp::Neg(_), inner) => Expr::Binary(
                    Operator::Sub,
                    Box::new([Expr::Literal(Value::Int(0)), inner]),
                ),
                (_, inner) => inner,
            },
            syn::Expr::Binary(binary) => Expr::Binary(
                operator(&binary.op)?,
                Box::new([self.expr(&binary.left)?, self.expr(&binary.right)?]),
            ),
            syn::Expr::Cast(cast) => {
                let to = match &*cast.ty {
                    syn::Type::Path(to) if to.path.is_ident("f64") || to.path.is_ident("f32") => {
                        Cast::Float
                    }
                    syn::Type::Path(to) if to.path.is_ident("char") => Cast::Char,
                    _ => Cast::Int,
                };
                Expr::Cast(Box::new(self.expr(&cast.expr)?), to)
            }
            syn::Expr::Index(index) => Expr::Index(Box::new([
                self.expr(&index.expr)?,
                self.expr(&index.index)?,
            ])),
            syn::Expr::Field(field) => {
                let position = match &field.member {
                    syn::Member::Unnamed(position) => position,
                    syn::Member::Named(name) => {
                        let base = Box::new(self.expr(&field.base)?);
                        return Ok(Expr::Field(base, name.to_string()));
                    }
                };
                Expr::Index(Box::new([
                    self.expr(&field.base)?,
                    Expr::Literal(Value::Int(position.index.into())),
                ]))
            }
            syn::Expr::Range(range) => Expr::Range {
                start: range
                    .start
                    .as_ref()
                    .map(|start| self.expr(start))
                    .transpose()?
                    .map(Box::new),
                end: range
                    .end
                    .as_ref()
                    .map(|end| self.expr(end))
                    .transpose()?
                    .map(Box::new),
                inclusive: matches!(range.limits, syn::RangeLimits::Closed(_)),
            },
            syn::Expr::Array(array) => Expr::List(self.all(&array.elems)?),
            syn::Expr::Tuple(tuple) => Expr::List(self.all(&tuple.elems)?),
            syn::Expr::MethodCall(call) => self.method(call)?,
            _ => {
                return Err(
                    "use only operators, indexing, ranges, method calls and closures".into(),
                );
            }
        })
    }

    fn path(&mut self, path: &syn::Path) -> Result<Expr, ParseError> {
        let parts: Vec<String> = path
            .segments
            .iter()
            .map(|segment| segment.ident.to_string())
            .collect();
        if let [ty, limit] = &parts[..]
            && let Some(int) = IntType::ALL.into_iter().find(|int| int.name == ty)
            && (limit == "MIN" || limit == "MAX")
        {
            return Ok(Expr::Literal(Value::Int(if limit == "MIN" {
                int.min()
            } else {
                int.max()
            })));
        }
        let name = parts.join("::");
        let at = self.names.iter().rposition(|known| *known == name);
        let at = at.ok_or_else(|| ParseError {
            message: format!(
                "`{name}` is unknown; {}",
                suggest(&name, self.names.iter().map(String::as_str))
            ),
            unknown_name: Some(name),
        })?;
        self.uses.push(at);
        Ok(Expr::Variable(at))
    }

    fn method(&mut self, call: &syn::ExprMethodCall) -> Result<Expr, ParseError> {
        let mut written = call.method.to_string();
        if written == "collect"
            && let Some(syn::GenericArgument::Type(syn::Type::Path(into))) =
                call.turbofish.as_ref().and_then(|t| t.args.first())
            && into
                .path
                .segments
                .last()
                .is_some_and(|last| last.ident.to_string().ends_with("Set"))
        {
            written = "unique".to_owned();
        }
        let Some(name) = METHODS.split_whitespace().find(|known| *known == written) else {
            return Err(format!(
                "the method `{written}` is not supported; {}",
                suggest(&written, METHODS.split_whitespace())
            )
            .into());
        };
        let receiver = Box::new(self.expr(&call.receiver)?);
        let mut arguments = Vec::new();
        let mut closure = None;
        for argument in &call.args {
            let syn::Expr::Closure(written) = argument else {
                arguments.push(self.expr(argument)?);
                continue;
            };
            let outer = self.names.len();
            let patterns = written
                .inputs
                .iter()
                .map(|pattern| self.pattern(pattern))
                .collect::<Result<_, _>>()?;
            closure = Some(Box::new(Closure {
                patterns,
                body: self.expr(&written.body)?,
            }));
            self.names.truncate(outer);
        }
        Ok(Expr::Method {
            name,
            receiver,
            arguments,
            closure,
        })
    }

    fn pattern(&mut self, parsed: &syn::Pat) -> Result<Pattern, ParseError> {
        match parsed {
            syn::Pat::Reference(inner) => return self.pattern(&inner.pat),
            syn::Pat::Type(inner) => return self.pattern(&inner.pat),
            syn::Pat::Tuple(tuple) => {
                return tuple
                    .elems
                    .iter()
                    .map(|field| self.pattern(field))
                    .collect::<Result<_, _>>()
                    .map(Pattern::Tuple);
            }
            syn::Pat::Ident(name) => self.names.push(name.ident.to_string()),
            syn::Pat::Wild(_) => self.names.push("_".to_owned()),
            _ => return Err("a closure takes names or tuples of names".into()),
        }
        Ok(Pattern::Bind)
    }
}

fn literal_value(literal: &syn::Lit) -> Result<Value, Mistake> {
    Ok(match literal {
        syn::Lit::Int(number) => {
            Value::unsigned(number.base10_parse().map_err(|error| error.to_string())?)
        }
        syn::Lit::Float(number) => {
            Value::float(number.base10_parse().map_err(|error| error.to_string())?)
        }
        syn::Lit::Bool(flag) => Value::Bool(flag.value),
        syn::Lit::Char(letter) => Value::Char(letter.value()),
        syn::Lit::Byte(byte) => Value::Int(byte.value().into()),
        syn::Lit::Str(text) => Value::Str(text.value()),
        _ => return Err("use numbers, characters, strings, `true` or `false`".into()),
    })
}

fn operator(parsed: &syn::BinOp) -> Result<Operator, Mistake> {
    use syn::BinOp;
    Ok(match parsed {
        BinOp::Add(_) => Operator::Add,
        BinOp::Sub(_) => Operator::Sub,
        BinOp::Mul(_) => Operator::Mul,
        BinOp::Div(_) => Operator::Div,
        BinOp::Rem(_) => Operator::Rem,
        BinOp::And(_) => Operator::And,
        BinOp::Or(_) => Operator::Or,
        BinOp::BitAnd(_) => Operator::BitAnd,
        BinOp::BitOr(_) => Operator::BitOr,
        BinOp::BitXor(_) => Operator::BitXor,
        BinOp::Shl(_) => Operator::Shl,
        BinOp::Shr(_) => Operator::Shr,
        BinOp::Eq(_) => Operator::Eq,
        BinOp::Ne(_) => Operator::Ne,
        BinOp::Lt(_) => Operator::Lt,
        BinOp::Le(_) => Operator::Le,
        BinOp::Gt(_) => Operator::Gt,
        BinOp::Ge(_) => Operator::Ge,
        _ => return Err("a constraint cannot assign".into()),
    })
}
