//! The conditions under which a design problem's methods may be called, or the variants of an
//! enum may come in a sequence.

use rjudge_base::suggest;

use super::expr::{self, Formula, ParseError, Scope};
use super::violation::Violation;
use crate::value::{Method, Value, notation};

/// A condition for calling one method. It may use the parameters, the number of earlier calls to
/// each method, and the call's own arguments.
#[derive(Clone, Debug)]
pub struct Guard {
    method: usize,
    condition: Formula,
    /// The condition in words, for a reader.
    pub rule: String,
}

#[derive(Clone, Debug, Default)]
pub struct Guards {
    pub each: Vec<Guard>,
    methods: usize,
}

impl Guards {
    /// `written` maps the names of methods to their conditions.
    pub fn parse(
        methods: &[Method],
        written: &toml::Value,
        params: &[&str],
    ) -> Result<Self, ParseError> {
        const ADVICE: &str =
            "write a table of conditions in quotes, such as `{ pop = \"push > pop\" }`";
        let known = || methods.iter().map(|method| method.name.as_str());
        let guard = |(name, text): (&String, &toml::Value)| {
            let method = notation::find_name(known(), name);
            let method = method.ok_or_else(|| {
                format!("there is no method `{name}`; {}", suggest(name, known()))
            })?;
            // If a parameter and a method have the same name, the name means the parameter.
            let counts = known().map(|name| if params.contains(&name) { "" } else { name });
            let arguments = methods[method]
                .params
                .iter()
                .map(|param| param.name.as_str());
            let names: Vec<&str> = params
                .iter()
                .copied()
                .chain(counts)
                .chain(arguments)
                .collect();
            let condition = expr::parse(text.as_str().ok_or(ADVICE)?, &names)?;
            let counts_calls = condition
                .uses
                .iter()
                .any(|at| (params.len()..params.len() + methods.len()).contains(at));
            let note = if counts_calls {
                ", counting earlier calls"
            } else {
                ""
            };
            let rule = format!(
                "{}() only when {}{note}",
                methods[method].name, condition.text
            );
            Ok(Guard {
                method,
                condition,
                rule,
            })
        };
        let each = written
            .as_table()
            .ok_or(ADVICE)?
            .iter()
            .map(guard)
            .collect::<Result<_, ParseError>>()?;
        Ok(Self {
            each,
            methods: methods.len(),
        })
    }

    /// Returns the history before the first call.
    pub fn start(&self, input: &[Value]) -> History<'_> {
        let counts = std::iter::repeat_n(Value::Int(0), self.methods);
        History {
            guards: self,
            first_count: input.len(),
            values: input.iter().cloned().chain(counts).collect(),
        }
    }
}

pub struct History<'a> {
    guards: &'a Guards,
    first_count: usize,
    values: Vec<Value>,
}

impl History<'_> {
    /// Records `call`, or fails if its guard does not allow it now.
    pub fn admit(&mut self, call: &Value) -> Result<(), Violation> {
        let Some(method) = call.choice() else {
            return Ok(());
        };
        let arguments = call.items();
        let guards = self.guards.each.iter().filter(|it| it.method == method);
        for Guard {
            condition, rule, ..
        } in guards
        {
            self.values.extend_from_slice(arguments);
            let holds = Scope::new(&self.values).holds(&condition.expr);
            self.values.truncate(self.values.len() - arguments.len());
            if !holds.map_err(|failure| Violation::of_formula(condition, failure))? {
                return Err(Violation::new(format!("call {rule}"), None));
            }
        }
        if let Some(Value::Int(count)) = self.values.get_mut(self.first_count + method) {
            *count += 1;
        }
        Ok(())
    }
}
