//! Reads a TOML file that states its format, and explains the mistakes in it.

use rjudge_base::suggest;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::de::{DeTable, Deserializer};

use super::error::ProblemError;
use super::place::Place;
use super::spec::At;
use crate::submission::Source;

/// Keys that people write below a table's header, which makes them that table's.
const TOP_KEYS: [&str; 11] = [
    "title",
    "statement",
    "editorial",
    "hints",
    "aliases",
    "tags",
    "difficulty",
    "signature",
    "inputs",
    "layout",
    "starter",
];

/// What is wrong with a TOML file.
pub struct Mistake {
    pub place: Place,
    /// It may quote a value from the file.
    pub message: String,
    /// A message for students. It may name a key, but quotes no value.
    pub vague: String,
}

/// Reads a versioned TOML file that holds no secret, so that errors may quote it.
pub fn parse_versioned<T: DeserializeOwned>(file: &Source, newest: i64) -> Result<T, ProblemError> {
    parse(&file.text, newest)
        .map_err(|mistake| ProblemError::at(file, &mistake.place, &mistake.message))
}

/// A newer format is reported before any key that it may have added.
pub fn parse<T: DeserializeOwned>(text: &str, newest: i64) -> Result<T, Mistake> {
    #[derive(Deserialize)]
    struct Version {
        format: Option<At<i64>>,
    }
    let document =
        DeTable::parse(text).map_err(|error| explain(text, &error, "this is not valid TOML"))?;
    let misfit = |error| explain(text, &error, "this value does not fit its key");
    let format = document
        .get_ref()
        .iter()
        .filter(|(key, _)| key.get_ref() == "format");
    let only_format: DeTable = format
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect();
    let version = Version::deserialize(Deserializer::from(toml::Spanned::new(0..0, only_format)));
    let (place, message) = match version.map_err(misfit)?.format {
        Some(format) if (1..=newest).contains(&*format) => {
            return T::deserialize(Deserializer::from(document)).map_err(misfit);
        }
        Some(format) => (
            format.place(),
            format!(
                "format {} is unknown to this rjudge, which reads format {newest}; update rjudge",
                *format
            ),
        ),
        None => (
            Place(0..0),
            format!("the format is not stated; start the file with `format = {newest}`"),
        ),
    };
    Err(Mistake {
        place,
        vague: message.clone(),
        message,
    })
}

/// `in_general` stands for the parser's message where that may quote a value.
fn explain(text: &str, error: &toml::de::Error, in_general: &str) -> Mistake {
    let place = Place(error.span().unwrap_or(0..0));
    let line = &text[place.first_line(text)];
    let message = with_suggestion(error.message(), line);
    let is_about_a_key = ["unknown field", "missing field"]
        .iter()
        .any(|start| error.message().starts_with(start));
    let vague = match cure(error.message(), line) {
        _ if is_about_a_key => message.clone(),
        Some(cure) => format!("{in_general}; {cure}"),
        None => in_general.to_owned(),
    };
    Mistake {
        place,
        message,
        vague,
    }
}

/// The parser's message about `line`, then a semicolon and the likeliest cure.
pub fn with_suggestion(message: &str, line: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (message.split(" `").next(), quoted.next()) {
        (Some("unknown field"), Some(key))
            if TOP_KEYS.contains(&key) && !message.contains("`format`") =>
        {
            format!(
                "unknown key `{key}` in this table; move it above the first header in square brackets"
            )
        }
        (Some("unknown field"), Some(key)) => {
            format!("unknown key `{key}`; {}", suggest(key, quoted))
        }
        (Some("unknown variant"), Some(value)) => {
            format!("unknown value `{value}`; {}", suggest(value, quoted))
        }
        (Some("missing field"), Some(key)) => format!("`{key}` is missing; add `{key} = …`"),
        _ => cure(message, line).map_or_else(
            || message.trim().to_owned(),
            |cure| format!("{}; {cure}", message.trim()),
        ),
    }
}

fn cure(message: &str, line: &str) -> Option<&'static str> {
    let (found, wanted) = message
        .strip_prefix("invalid type: ")
        .and_then(|it| it.rsplit_once(", expected "))
        .unzip();
    Some(match (found, wanted) {
        (Some(_), _) if line.starts_with("[[") => {
            "there is only one of these, so write the header as [name]"
        }
        (Some("map"), Some("a sequence")) => {
            "there may be several of these, so write the header as [[name]]"
        }
        (_, Some("a sequence")) => "write a list, in square brackets",
        (_, Some("a string")) => "put it in quotes",
        (_, Some(wanted)) if wanted.starts_with("struct") || wanted == "a map" => {
            "write a table, as `{ key = … }`"
        }
        (Some(found), _) if found.starts_with("string") => "remove the quotes",
        (Some(_), _) => return None,
        _ if message.contains("escape") || message.contains("unicode value") => {
            "between double quotes a backslash starts an escape, so put maths between ''' and '''"
        }
        _ if message.contains("duplicate key") => "keep one of them",
        _ if line.starts_with("```") => "remove the Markdown fence",
        _ if line.contains(['\u{a0}', '\u{3000}']) => {
            "the line has an unusual space, so retype its spaces"
        }
        _ if line.contains(['“', '”', '‘', '’']) => "use straight quotes",
        _ if message.contains("must be quoted") => "put it in quotes",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use crate::catalogue::from_text;

    #[test]
    fn a_common_slip_gets_its_cure() {
        for (line, cure) in [
            (r#"editorial = "$1 \le n$""#, "backslash"),
            ("editorial = “a”", "straight quotes"),
            ("difficulty =\u{a0}'easy'", "unusual space"),
            ("difficulty = easy", "put it in quotes"),
            ("[examples]", "[[name]]"),
            ("[[reference]]\nfile = 'a.rs'", "[name]"),
            ("reference = 'a.rs'", "write a table"),
            ("hints = 'a'", "square brackets"),
            ("aliases = [877]", "put it in quotes"),
            ("constant-answer = 'true'", "remove the quotes"),
            ("title = 'again'", "keep one"),
            ("```toml", "fence"),
        ] {
            let error = from_text(
                "p",
                &format!("format = 1\ntitle = ''\nstatement = ''\n{line}\n"),
            )
            .unwrap_err();
            assert!(error.to_string().contains(cure), "{error}");
            let help = error.revealed().rsplit_once("help: ");
            assert!(help.is_some_and(|(_, help)| help.contains(cure)), "{error}");
        }
    }
}
