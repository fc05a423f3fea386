//! Lays Markdown out for a terminal. It uses weight and one colour only, so that it reads on light
//! and dark terminals alike.

mod table;
mod text;

use std::io::{self, IsTerminal};
use std::mem;

use anstyle::{AnsiColor, Style};
use pulldown_cmark::{Event, HeadingLevel, LinkType, Parser, Tag, TagEnd};
use rjudge_engine::report::maths;
use rjudge_engine::report::terminal::{FAINT, inert, paint};
use unicode_width::UnicodeWidthStr;

use table::Table;
use text::Text;

const MIN_WIDTH: usize = 20;
const MAX_WIDTH: usize = 100;
/// Lists and quotes that are nested deeper than this are not indented further.
const MAX_MARGINS: usize = 8;
const CODE_INDENT: &str = "    ";

/// Markdown for stdout. It is laid out only for a terminal.
pub fn for_stdout(markdown: &str) -> String {
    let text = inert(markdown);
    if !io::stdout().is_terminal() {
        return maths::as_text(&text);
    }
    let width = match rustix::termios::tcgetwinsize(io::stdout()) {
        Ok(size) if size.ws_col > 0 => usize::from(size.ws_col),
        _ => 80,
    };
    laid_out(&text, width.clamp(MIN_WIDTH, MAX_WIDTH))
}

fn laid_out(markdown: &str, width: usize) -> String {
    let mut page = Page {
        width,
        ..Page::default()
    };
    for (event, place) in Parser::new_ext(markdown, maths::MARKDOWN).into_offset_iter() {
        // A label such as "Input:" stays next to its block.
        if matches!(event, Event::Start(Tag::CodeBlock(_)))
            && markdown[..place.start].ends_with(":\n")
        {
            page.needs_gap = false;
        }
        page.add(event);
    }
    page.output
}

/// What a list item or a quote puts before each of its lines.
struct Margin {
    /// An item's bullet or number, until it has been written.
    marker: Option<String>,
    indent: String,
}

#[derive(Default)]
struct Page {
    width: usize,
    output: String,
    /// Text that has been read but not yet written.
    text: Text,
    /// Whether a blank line goes before the next block.
    needs_gap: bool,
    /// The style inside each open tag.
    styles: Vec<Style>,
    margins: Vec<Margin>,
    /// The next number of each open list, or `None` if it has bullets.
    lists: Vec<Option<u64>>,
    /// What follows the text of each open link or picture.
    addresses: Vec<String>,
    table: Table,
}

impl Page {
    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or_default()
    }

    fn add(&mut self, event: Event) {
        let style = self.style();
        match event {
            Event::Start(tag) => {
                self.styles.push(style_inside(&tag, style));
                self.start(tag);
            }
            Event::End(tag) => {
                self.styles.pop();
                self.end(tag);
            }
            // What looks like an HTML tag is usually Rust, as in `Vec<i32>`.
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.text.push(&text, style);
            }
            Event::Code(code) => {
                let coloured = style.fg_color(Some(AnsiColor::Cyan.into()));
                self.text.push(&code, coloured);
            }
            Event::InlineMath(tex) | Event::DisplayMath(tex) => {
                self.text.push(&maths::formula_as_text(&tex), style);
            }
            Event::SoftBreak => self.text.join_line(style),
            Event::HardBreak => self.text.push("\n", style),
            Event::Rule => {
                self.start_block();
                let rule = "─".repeat(self.room());
                self.write_line(&paint(FAINT, rule));
                self.needs_gap = true;
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Paragraph | Tag::Heading { .. } | Tag::CodeBlock(_) | Tag::HtmlBlock => {
                self.start_block();
            }
            Tag::BlockQuote(_) => {
                self.start_block();
                self.margins.push(Margin {
                    marker: None,
                    indent: "│ ".to_owned(),
                });
            }
            Tag::List(first_number) => self.lists.push(first_number),
            Tag::Item => self.start_item(),
            Tag::Table(alignments) => {
                self.start_block();
                self.table.alignments = alignments;
            }
            Tag::TableHead | Tag::TableRow => self.table.rows.push(Vec::new()),
            Tag::Link {
                link_type: LinkType::Autolink | LinkType::Email,
                ..
            } => self.addresses.push(String::new()),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.addresses.push(format!(" ({dest_url})"));
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::HtmlBlock => {
                self.write_text();
                self.needs_gap = true;
            }
            TagEnd::CodeBlock => {
                // Code is not wrapped, so that an example can be copied from the screen.
                for line in mem::take(&mut self.text).lines(usize::MAX) {
                    self.write_line(&format!("{CODE_INDENT}{}", line.painted));
                }
                self.needs_gap = true;
            }
            TagEnd::BlockQuote(_) | TagEnd::Item => {
                self.write_text();
                if self.margins.last().is_some_and(|it| it.marker.is_some()) {
                    self.write_line("");
                }
                self.margins.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.needs_gap |= self.lists.is_empty();
            }
            TagEnd::TableCell => {
                if let Some(row) = self.table.rows.last_mut() {
                    row.push(mem::take(&mut self.text));
                }
            }
            TagEnd::Table => {
                for line in mem::take(&mut self.table).lines(self.room()) {
                    self.write_line(&line);
                }
                self.needs_gap = true;
            }
            TagEnd::Link | TagEnd::Image => {
                let address = self.addresses.pop().unwrap_or_default();
                self.text.push(&address, self.style());
            }
            _ => {}
        }
    }

    fn start_block(&mut self) {
        self.write_text();
        if mem::take(&mut self.needs_gap) {
            self.write_line("");
        }
    }

    fn start_item(&mut self) {
        self.start_block();
        let marker = match self.lists.last_mut() {
            Some(Some(number)) => {
                let marker = format!("{number}. ");
                *number += 1;
                marker
            }
            _ => "• ".to_owned(),
        };
        self.margins.push(Margin {
            indent: " ".repeat(marker.width()),
            marker: Some(marker),
        });
    }

    fn shown_margins(&mut self) -> &mut [Margin] {
        let hidden = self.margins.len().saturating_sub(MAX_MARGINS);
        &mut self.margins[hidden..]
    }

    /// How many columns the margins leave for text.
    fn room(&mut self) -> usize {
        let margins = self.shown_margins().iter();
        let used: usize = margins.map(|margin| margin.indent.width()).sum();
        self.width.saturating_sub(used).max(MIN_WIDTH / 2)
    }

    fn write_text(&mut self) {
        for line in mem::take(&mut self.text).lines(self.room()) {
            self.write_line(&line.painted);
        }
    }

    fn write_line(&mut self, text: &str) {
        let mut line = String::new();
        for margin in self.shown_margins() {
            line += margin.marker.take().as_ref().unwrap_or(&margin.indent);
        }
        line += text;
        self.output += line.trim_end();
        self.output.push('\n');
    }
}

fn style_inside(tag: &Tag, outside: Style) -> Style {
    match tag {
        Tag::Heading {
            level: HeadingLevel::H1,
            ..
        } => outside.bold().underline(),
        Tag::Heading { .. } | Tag::Strong | Tag::TableHead => outside.bold(),
        Tag::Emphasis => outside.italic(),
        Tag::Strikethrough => outside.strikethrough(),
        Tag::Link { .. } => outside.underline(),
        _ => outside,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(markdown: &str, width: usize) -> String {
        anstream::adapter::strip_str(&laid_out(markdown, width)).to_string()
    }

    #[test]
    fn styles_nest_and_end_with_each_line() {
        assert_eq!(
            laid_out("**a *b* cccccccc** `d`", 10),
            "\x1b[1ma \x1b[0m\x1b[1m\x1b[3mb\x1b[0m\n\x1b[1mcccccccc\x1b[0m \x1b[36md\x1b[0m\n"
        );
    }

    #[test]
    fn blocks_keep_their_margins_when_they_wrap() {
        let markdown = "\
# Title
Return a
Vec<i32>, as [this](a.md) says.

1. one two three four five
   * inner
2.

> first
>
> second

Input:
```text
1 2 3 4 5 6 7 8 9 10 11
```";
        let expected = "\
Title

Return a Vec<i32>,
as this (a.md) says.

1. one two three
   four five
   • inner
2.

│ first
│
│ second

Input:
    1 2 3 4 5 6 7 8 9 10 11
";
        assert_eq!(plain(markdown, 20), expected);
    }

    #[test]
    fn chinese_wraps_without_spaces_and_no_line_starts_with_a_comma() {
        assert_eq!(
            plain("一二三\n四五，六七八九十", 10),
            "一二三四\n五，六七八\n九十\n"
        );
    }

    #[test]
    fn a_table_is_aligned_and_its_widest_column_wraps() {
        let markdown = "| n | 名字 |\n|--:|---|\n| 100 | one two three |\n| 2 |";
        let expected = "\
┌─────┬────────────┐
│   n │ 名字       │
├─────┼────────────┤
│ 100 │ one two    │
│     │ three      │
│   2 │            │
└─────┴────────────┘
";
        assert_eq!(plain(markdown, 20), expected);
    }

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(
            laid_out("&#27;[2J \x07 ![a](&#x202e;)", 80),
            "\\u{1b}[2J \\u{7} a (\\u{202e})\n"
        );
    }

    #[test]
    fn deep_nesting_stays_within_the_width() {
        let markdown = ">".repeat(10_000) + " word";
        assert_eq!(plain(&markdown, 40), "│ ".repeat(MAX_MARGINS) + "word\n");
    }
}
