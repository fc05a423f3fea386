//! Turns the code blocks of documentation comments into tests. Pure.
//!
//! Every line of code stays on its line, so that messages point into the documented file.

/// The tests in one file's documentation.
#[derive(Debug, Default)]
pub struct Doctests {
    /// A file with a `#[test]` for each block that must compile.
    pub tests: Option<String>,
    pub rejected: Vec<RejectedBlock>,
}

/// A block that is marked `compile_fail`.
#[derive(Debug)]
pub struct RejectedBlock {
    pub name: String,
    pub text: String,
    pub code: Option<String>,
}

struct Block<'a> {
    /// The position of the opening fence among the lines.
    start: usize,
    tags: Vec<&'a str>,
    lines: Vec<&'a str>,
}

fn blocks(text: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut open: Option<(&str, Block)> = None;
    for (position, line) in text.lines().enumerate() {
        let line = line.trim_start();
        let comment = line.strip_prefix("///").or(line.strip_prefix("//!"));
        let Some(comment) = comment.map(|it| it.strip_prefix(' ').unwrap_or(it)) else {
            open = None;
            continue;
        };
        let trimmed = comment.trim();
        let tags = trimmed.trim_start_matches(['`', '~']);
        let fence = &trimmed[..trimmed.len() - tags.len()];
        match open.take() {
            Some((opening, block)) if fence.starts_with(opening) && tags.is_empty() => {
                blocks.push(block)
            }
            Some((opening, mut block)) => {
                // A line that starts with `# ` is hidden from readers, but is compiled.
                let hidden = trimmed
                    .strip_prefix("# ")
                    .or((trimmed == "#").then_some(""));
                block.lines.push(hidden.unwrap_or(comment));
                open = Some((opening, block));
            }
            None if fence.len() >= 3 && !tags.contains('`') => {
                let tags = tags
                    .split([',', ' '])
                    .filter(|tag| !tag.is_empty())
                    .collect();
                open = Some((
                    fence,
                    Block {
                        start: position,
                        tags,
                        lines: Vec::new(),
                    },
                ));
            }
            None => {}
        }
    }
    blocks
}

fn is_error_code(tag: &str) -> bool {
    tag.len() == 5 && tag.starts_with('E') && tag[1..].bytes().all(|digit| digit.is_ascii_digit())
}

impl Block<'_> {
    fn has(&self, tag: &str) -> bool {
        self.tags.contains(&tag)
    }

    /// A block in another language, or one that is marked `ignore`, is not a test.
    fn is_test(&self) -> bool {
        let is_known = |tag: &&str| {
            ["rust", "should_panic", "no_run", "compile_fail"].contains(tag)
                || tag.starts_with("edition")
                || is_error_code(tag)
        };
        self.tags.iter().all(is_known)
    }

    fn name(&self) -> String {
        format!("doc_line_{}", self.start + 1)
    }

    /// The block as a `#[test]` of as many lines as it has with its fences.
    fn function(&self) -> String {
        let attributes = if self.has("should_panic") {
            "#[test] #[should_panic]"
        } else {
            "#[test]"
        };
        let has_main = self.lines.iter().any(|line| line.contains("fn main("));
        let body: String = self.lines.iter().map(|line| format!("{line}\n")).collect();
        let call = if has_main { "main()" } else { "" };
        let run = if self.has("no_run") {
            "let _ = example;"
        } else {
            "let status = std::process::Termination::report(example()); \
             assert!(status == std::process::ExitCode::SUCCESS, \"the example returned an error\");"
        };
        format!(
            "{attributes} fn {}() {{ let example = || {{\n{body}{call} }}; {run} }}\n",
            self.name()
        )
    }
}

pub fn has_doctests(text: &str) -> bool {
    blocks(text).iter().any(Block::is_test)
}

pub fn doctests(text: &str) -> Doctests {
    let mut found = Doctests::default();
    for block in blocks(text).into_iter().filter(Block::is_test) {
        if block.has("compile_fail") {
            found.rejected.push(RejectedBlock {
                name: block.name(),
                text: "\n".repeat(block.start) + &block.function(),
                code: block
                    .tags
                    .iter()
                    .find(|tag| is_error_code(tag))
                    .map(|code| code.to_string()),
            });
        } else {
            let tests = found.tests.get_or_insert_default();
            *tests += &"\n".repeat(block.start - tests.matches('\n').count());
            *tests += &block.function();
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_keeps_its_line_and_other_blocks_are_left_out() {
        let text = "/// ```text\n/// no\n/// ```\n/// ```\n/// # let a = 1;\n/// ```\nfn f() {}\n\
                    //! ```compile_fail,E0382\n//! bad();\n//! ```\n/// ```ignore\n/// no\n/// ```\n";
        let found = doctests(text);
        let tests = found.tests.unwrap();
        assert_eq!(tests.lines().nth(4), Some("let a = 1;"));
        assert_eq!(tests.matches("#[test]").count(), 1);
        let [rejected] = &found.rejected[..] else {
            panic!("{:?}", found.rejected)
        };
        assert_eq!(rejected.text.lines().nth(8), Some("bad();"));
        assert_eq!(rejected.code.as_deref(), Some("E0382"));
    }
}
