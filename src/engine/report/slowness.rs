//! Says in words why a solution ran out of time.

use rjudge_base::counted;
use rjudge_problem::Verdict;

use super::model::{Report, Search};

const BEYOND_POWERS: &str = "beyond";
const ENDLESS_LOOP: &str =
    "It runs out of time on a tiny input, so look for a loop or a recursion that never ends.";

/// The growth that is nearest to size^`exponent`. A logarithmic factor cannot be measured.
pub fn rate(exponent: f64) -> &'static str {
    match exponent {
        ..0.3 => "constant",
        ..0.75 => "√n",
        ..1.35 => "n",
        ..1.65 => "n√n",
        ..2.5 => "n²",
        ..3.5 => "n³",
        ..4.5 => "n⁴",
        _ => BEYOND_POWERS,
    }
}

fn growth(exponent: f64) -> String {
    match rate(exponent) {
        BEYOND_POWERS => "more than n⁴, and perhaps exponential".to_owned(),
        rate => format!("about {rate}"),
    }
}

/// The sentences that go with a search after a time-out. Any other report has none.
pub fn explain(report: &Report) -> Option<String> {
    let search = report.search.as_ref()?;
    if search.endless_loop {
        return Some(ENDLESS_LOOP.to_owned());
    }
    if !search.growth.is_empty() {
        return Some(of_growth(search)).filter(|text| !text.is_empty());
    }
    (report.verdict == Verdict::TimeLimit && report.counterexample.is_none()).then(|| {
        format!(
            "No slow input was found among {}. The slow test may have a shape of its own, \
             or hit an endless loop that few inputs reach.",
            counted(search.tried, "generated input")
        )
    })
}

fn of_growth(search: &Search) -> String {
    let shape = search
        .shape
        .iter()
        .map(|shape| format!("It is slow on {shape}."));
    let rate = search.exponent.map(|exponent| {
        let comparison = match search.reference_exponent {
            Some(reference) if rate(reference) == rate(exponent) => {
                ", as the reference's is, so look for slow steps such as copying or printing".into()
            }
            Some(reference) => format!(", where the reference is {}", growth(reference)),
            None => String::new(),
        };
        format!(
            "With n as the size, its time is {}{comparison}.",
            growth(exponent)
        )
    });
    shape.chain(rate).collect::<Vec<_>>().join(" ")
}
