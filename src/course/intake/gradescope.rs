//! Gradescope's accounts of who handed in what, and when.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use rjudge_base::{Bytes, Mistake, text};
use serde::Deserialize;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::error::InputError;
use crate::grading::Student;
use crate::times::{Edge, parse_time};

/// This file lies beside the folders of an export.
pub const EXPORT_METADATA: &str = "submission_metadata.yml";
/// It repeats the autograder's output for every attempt of every student.
pub const MAX_METADATA: Bytes = Bytes::mib(512);

/// The export spells each key with a colon in front; the autograder's file does not.
#[derive(Default, Deserialize)]
pub struct Record {
    #[serde(rename = ":submitters", alias = "submitters", alias = "users")]
    submitters: Option<Vec<Submitter>>,
    #[serde(rename = ":created_at", alias = "created_at")]
    created_at: Option<Value>,
}

#[derive(Deserialize)]
struct Submitter {
    #[serde(rename = ":name", alias = "name")]
    name: Option<String>,
    #[serde(rename = ":sid", alias = "sid")]
    sid: Option<String>,
    #[serde(rename = ":email", alias = "email")]
    email: Option<String>,
}

fn filled(field: &Option<String>) -> Option<String> {
    let text = field.as_ref()?.trim();
    (!text.is_empty()).then(|| text.nfc().collect())
}

impl Record {
    /// There are several students for group work.
    pub fn students(&self) -> Vec<Student> {
        let student = |submitter: &Submitter| {
            let name = filled(&submitter.name);
            let sis_id = filled(&submitter.sid);
            let email = filled(&submitter.email);
            let known = Student::new(name.as_ref().or(email.as_ref()).or(sis_id.as_ref())?);
            Some(Student {
                name,
                sis_id,
                email,
                ..known
            })
        };
        self.submitters
            .iter()
            .flatten()
            .filter_map(student)
            .collect()
    }

    pub fn time(&self) -> Option<Timestamp> {
        // Ruby writes a time with a zone as a table.
        let written = self
            .created_at
            .as_ref()
            .map(|written| written.get("utc").unwrap_or(written))?;
        parse_time(written.as_str()?, None, Edge::Start)
            .ok()
            .map(|time| time.timestamp())
    }

    /// Reads the `submission_metadata.json` that an autograder is given.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let text = text::read_file(path, MAX_METADATA).map_err(|error| error.to_string());
        let record =
            text.and_then(|text| serde_json::from_str(&text).map_err(|error| error.to_string()));
        record.map_err(|why| {
            InputError(format!(
                "cannot read {}: {why}; name Gradescope's submission_metadata.json",
                path.display()
            ))
        })
    }
}

/// Reads the records of an export, by the name of each one's folder.
pub fn records(bytes: &[u8]) -> Result<BTreeMap<String, Record>, Mistake> {
    let most = bytes.len().max(1 << 20);
    let options = serde_saphyr::options! {
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_events: most,
            max_nodes: most,
            max_anchors: most,
            max_aliases: most,
            max_total_scalar_bytes: most,
            enforce_alias_anchor_ratio: false,
        },
    };
    let text = text::decode(bytes).map_err(|error| error.to_string())?;
    Ok(serde_saphyr::from_str_with_options(&text, options).map_err(|error| error.to_string())?)
}
