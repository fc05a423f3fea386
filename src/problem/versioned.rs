//! Reads a TOML file that states its format, and explains the mistakes in it.

use serde::Deserialize;

use super::spec::At;
use super::{Place, ProblemError};
use crate::base::suggest;
use crate::submission::Source;

/// Keys that people write below a table's header, which makes them that table's.
const TOP_KEYS: [&str; 10] = [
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
];

/// Reads a versioned TOML file. A newer format is named before any key that it may have added.
pub fn parse_versioned<T: serde::de::DeserializeOwned>(
    file: &Source,
    newest: i64,
) -> Result<T, ProblemError> {
    #[derive(Deserialize)]
    struct Version {
        format: Option<At<i64>>,
    }
    let explain = |error: toml::de::Error| {
        let place = Place(error.span().unwrap_or(0..0));
        let line = file.text.lines().nth(place.line_in(file) - 1).unwrap_or("");
        let message = with_suggestion(error.message(), line);
        let vague = if message.starts_with("unknown key") {
            &message
        } else {
            "this hidden test is not valid TOML"
        };
        ProblemError::concealing(file, &place, vague, &message)
    };
    let document = toml::de::DeTable::parse(&file.text).map_err(explain)?;
    let only_format = document
        .get_ref()
        .iter()
        .filter(|(key, _)| key.get_ref() == "format")
        .map(|(k, v)| (k.clone(), v.clone()));
    let only_format = toml::Spanned::new(0..0, only_format.collect::<toml::de::DeTable>());
    match Version::deserialize(toml::de::Deserializer::from(only_format))
        .map_err(explain)?
        .format
    {
        Some(format) if (1..=newest).contains(&*format) => {
            T::deserialize(toml::de::Deserializer::from(document)).map_err(explain)
        }
        Some(format) => {
            let message = format!(
                "format {} is unknown to this rjudge, which reads format {newest}; update rjudge",
                *format
            );
            Err(ProblemError::at(file, &format.place(), &message))
        }
        None => Err(ProblemError::at(
            file,
            &Place(0..0),
            &format!("the format is not stated; start the file with `format = {newest}`"),
        )),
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
    use crate::problem::catalogue::from_text;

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
            assert!(
                error
                    .to_string()
                    .rsplit_once("help: ")
                    .is_some_and(|(_, help)| help.contains(cure)),
                "{error}"
            );
        }
    }
}
