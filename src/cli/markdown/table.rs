//! Draws a table, and wraps its widest columns if it does not fit.

use pulldown_cmark::Alignment;
use rjudge_engine::report::terminal::{FAINT, paint};

use super::text::{Line, Text};

/// A column is not narrowed beyond this, even if the table then overflows.
const MIN_COLUMN_WIDTH: usize = 4;
/// The border before a cell, and a space on each side of it.
const CELL_FRAME: usize = 3;

#[derive(Default)]
pub struct Table {
    pub alignments: Vec<Alignment>,
    /// The first row is the header.
    pub rows: Vec<Vec<Text>>,
}

impl Table {
    pub fn lines(&self, width: usize) -> Vec<String> {
        let widths = self.column_widths(width);
        let bars: Vec<String> = widths.iter().map(|&width| "─".repeat(width)).collect();
        let border =
            |left, cross, right| paint(FAINT, format!("{left}{}{right}", bars.join(cross)));
        let mut lines = vec![border("┌─", "─┬─", "─┐")];
        for (at, row) in self.rows.iter().enumerate() {
            if at == 1 {
                lines.push(border("├─", "─┼─", "─┤"));
            }
            lines.extend(self.row_lines(row, &widths));
        }
        lines.push(border("└─", "─┴─", "─┘"));
        lines
    }

    fn column_widths(&self, width: usize) -> Vec<usize> {
        let mut widths = vec![0; self.alignments.len()];
        for row in &self.rows {
            for (widest, cell) in widths.iter_mut().zip(row) {
                *widest = cell.width().max(*widest);
            }
        }
        let fits = |&limit: &usize| {
            let columns = widths.iter().map(|&full| full.min(limit) + CELL_FRAME);
            columns.sum::<usize>() < width
        };
        let limit = (MIN_COLUMN_WIDTH..width).rfind(fits);
        let limit = limit.unwrap_or(MIN_COLUMN_WIDTH);
        widths.iter().map(|&full| full.min(limit)).collect()
    }

    fn row_lines(&self, row: &[Text], widths: &[usize]) -> Vec<String> {
        let cells = row.iter().zip(widths);
        let cells: Vec<Vec<Line>> = cells.map(|(cell, &width)| cell.lines(width)).collect();
        let height = cells.iter().map(Vec::len).fold(1, usize::max);
        let bar = paint(FAINT, "│");
        let blank = Line::default();
        let mut lines = vec![bar.clone(); height];
        for ((cell, &width), &alignment) in cells.iter().zip(widths).zip(&self.alignments) {
            for (at, line) in lines.iter_mut().enumerate() {
                let part = aligned(cell.get(at).unwrap_or(&blank), width, alignment);
                *line += &format!(" {part} {bar}");
            }
        }
        lines
    }
}

fn aligned(line: &Line, width: usize, alignment: Alignment) -> String {
    let spare = width.saturating_sub(line.width);
    let left = match alignment {
        Alignment::None | Alignment::Left => 0,
        Alignment::Center => spare / 2,
        Alignment::Right => spare,
    };
    " ".repeat(left) + &line.painted + &" ".repeat(spare - left)
}
