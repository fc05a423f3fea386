//! A problem's public tests, in the form that a statement shows them.

use std::path::Path;

use rjudge_base::{Bytes, text};

use super::problem::{Problem, TestData, WrittenTest};
use super::text::Text;
use crate::value::{Input, Value, notation, wire};

/// A larger example is still a test, but is of no use in a statement.
const MAX_SHOWN: Bytes = Bytes::kib(64);

pub struct Example {
    pub values: Input,
    pub input: String,
    /// This is `None` if the problem file states no answer, so that the reference must give it.
    pub answer: Option<Value>,
    pub output: Option<String>,
    pub note: Option<Text>,
    pub arguments: Vec<String>,
}

impl Problem {
    /// The examples as they are written. Nothing is compiled.
    pub fn examples(&self) -> Vec<Example> {
        let shown = |test: &WrittenTest| {
            let example = match &test.data {
                TestData::Inline { input, output } => self.example(input, output.as_deref()),
                TestData::Files { input, output } => self
                    .example_from_files(input, test.shown_output.as_deref().or(output.as_deref())),
            };
            Some(Example {
                note: test.note.clone(),
                arguments: test.surroundings.arguments.clone(),
                ..example?
            })
        };
        self.written
            .iter()
            .filter(|test| test.is_public && !test.hides_input)
            .filter_map(shown)
            .collect()
    }

    /// An example from its stored input and answer.
    pub fn example(&self, input: &[u8], answer: Option<&[u8]>) -> Option<Example> {
        let codec = self.codec();
        let values = codec
            .load_input(self.domain.as_ref(), input)
            .ok()
            .filter(|_| input.len() as u64 <= MAX_SHOWN.0)?;
        let answer =
            answer.and_then(|stored| codec.load_answer(&codec.answer_type(&values), stored).ok());
        let output = answer.as_ref().map(|answer| codec.show_answer(answer));
        let input = if codec.is_text() {
            String::from_utf8_lossy(input).into_owned()
        } else {
            codec.show_input(&values)
        };
        Some(Example {
            values,
            input,
            answer,
            output,
            note: None,
            arguments: Vec::new(),
        })
    }

    fn example_from_files(&self, input: &Path, output: Option<&Path>) -> Option<Example> {
        let read = |path: &Path| text::decode(&self.folder.read(path, MAX_SHOWN).ok()?).ok();
        let input = read(input)?;
        let output = output.and_then(read);
        if self.codec().is_text() {
            return self.example(input.as_bytes(), output.as_ref().map(String::as_bytes));
        }
        let values = self.codec().parse_input(None, &input).ok()?;
        let ty = self.codec().answer_type(&values);
        let answer = output
            .and_then(|text| notation::parse(&ty, &text).ok())
            .map(|answer| wire::encode_value(&ty, &answer));
        self.example(&self.codec().store_input(&values), answer.as_deref())
    }
}
