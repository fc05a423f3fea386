//! The compiler's explanations of its error codes.

use std::fmt;
use std::io::{Read, Seek};
use std::time::Duration;

use rjudge_base::HostError;
use rjudge_sandbox::{Command, MemoryFile, Program, Stream};

use crate::build::builder::Builder;
use crate::build::tool_limits;

const TIME: Duration = Duration::from_secs(10);

/// A code such as `E0382`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ErrorCode(u16);

impl ErrorCode {
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix("E0").filter(|it| it.len() == 3)?;
        let is_number = digits.bytes().all(|byte| byte.is_ascii_digit());
        digits.parse().ok().filter(|_| is_number).map(Self)
    }

    /// What `rustc --explain` prints, which is Markdown. Not every code has an explanation.
    pub async fn explain(self, builder: &Builder) -> Result<Option<String>, HostError> {
        let rustc = builder.toolchain().program("rustc");
        let mut output = MemoryFile::empty()?;
        let command = Command {
            args: vec![format!("--explain={self}").into()],
            streams: vec![
                Stream::shared(&MemoryFile::empty()?)?,
                Stream::shared(&output)?,
                Stream::Log,
            ],
            ..Command::new(Program::Path(&rustc), tool_limits(TIME))
        };
        let outcome = builder.tool_cell()?.run(command).await?;
        let mut text = String::new();
        output.rewind()?;
        output.read_to_string(&mut text)?;
        Ok(outcome.succeeded().then_some(text))
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "E{:04}", self.0)
    }
}
