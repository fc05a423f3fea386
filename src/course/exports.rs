//! The files that hold a class's results. `grade` writes each, and the server offers each.

use super::exhibits::{Exhibits, ranked_pairs};
use super::{gradebook, pages};
use crate::grading::results::Results;
use rjudge_engine::report::json;

pub const GRADES: &str = "grades.csv";
pub const REPORT: &str = "report.html";
pub const SIMILARITY: &str = "similarity.csv";
pub const RESULTS: &str = "results.json";

#[derive(Clone, Copy)]
pub enum Media {
    Html,
    Csv,
    Json,
}

/// How much of each counted submission a file needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// The verdict and the points.
    Points,
    /// The failed tests and the source's hash too.
    Reports,
    /// The sources too, and which of them are alike.
    Sources,
}

pub struct Export {
    pub file: &'static str,
    pub label: &'static str,
    pub media: Media,
    pub depth: Depth,
    pub render: fn(&Results, &Exhibits) -> String,
}

/// `results.json` is last, because the next run of `grade` takes it to mean that the others are in
/// place.
pub const EXPORTS: [Export; 7] = [
    Export {
        file: REPORT,
        label: "Class report",
        media: Media::Html,
        depth: Depth::Sources,
        render: pages::class_report,
    },
    Export {
        file: GRADES,
        label: "Spreadsheet",
        media: Media::Csv,
        depth: Depth::Points,
        render: |results, _| gradebook::grades(results),
    },
    Export {
        file: "canvas.csv",
        label: "Canvas",
        media: Media::Csv,
        depth: Depth::Points,
        render: |results, _| gradebook::canvas(results),
    },
    Export {
        file: "moodle.csv",
        label: "Moodle",
        media: Media::Csv,
        depth: Depth::Points,
        render: |results, _| gradebook::moodle(results),
    },
    Export {
        file: "brightspace.csv",
        label: "Brightspace",
        media: Media::Csv,
        depth: Depth::Points,
        render: |results, _| gradebook::brightspace(results),
    },
    Export {
        file: SIMILARITY,
        label: "Similarity",
        media: Media::Csv,
        depth: Depth::Sources,
        render: |results, exhibits| gradebook::similarity(&ranked_pairs(results, exhibits)),
    },
    Export {
        file: RESULTS,
        label: "JSON",
        media: Media::Json,
        depth: Depth::Reports,
        render: |results, _| json::render(results),
    },
];
