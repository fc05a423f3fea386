//! A verification, for people.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use rjudge_base::{Bytes, counted};
use rjudge_engine::report::human::{duration, painted, points, words};
use rjudge_engine::report::terminal::{
    BAD, FAINT, GOOD, STRONG, WARNING, indent, inert, inert_line, paint, table,
};

use super::mutate::{Mutation, Survivor};
use super::verify::{Checked, Counterexamples, Verification};

pub fn render(verification: &Verification) -> String {
    let Verification {
        problem,
        examples,
        hidden_tests,
        faults,
        warnings,
        ..
    } = verification;
    let mut text = format!(
        "{}: {} and {}\n",
        paint(STRONG, inert_line(problem)),
        counted(*examples, "example"),
        counted(*hidden_tests, "hidden test")
    );
    text += &indent(
        &solutions(&Vec::from_iter(
            verification.solutions.iter().chain(&verification.starter),
        )),
        2,
    );
    if let Some(suggested) = verification.suggested_time_limit_ms {
        let [limit, suggested] = [verification.time_limit_ms, suggested].map(duration);
        let _ = writeln!(
            text,
            "  The time limit is {limit}; the right solutions suggest {suggested} or more."
        );
    }
    text.extend(
        verification
            .counterexamples
            .map(|it| format!("  {}\n", counterexamples(it))),
    );
    text.extend(verification.mutation.as_ref().map(mutation));
    let notes = warnings
        .iter()
        .map(|it| (WARNING, "warning:", it))
        .chain(faults.iter().map(|it| (BAD, "fault:", it)));
    for (style, label, note) in notes {
        let _ = write!(
            text,
            "  {} {}",
            paint(style, label),
            indent(&inert(note), 4).trim_start()
        );
    }
    let outcome = match (faults.len(), warnings.len()) {
        (0, 0) => paint(GOOD, "Verified."),
        (0, warnings) => paint(
            WARNING,
            format!("Verified, with {}.", counted(warnings, "warning")),
        ),
        (faults, _) => paint(BAD, format!("Not verified: {}.", counted(faults, "fault"))),
    };
    format!("{text}  {outcome}\n")
}

fn counterexamples(source: Counterexamples) -> &'static str {
    match source {
        Counterexamples::FromDriver => "Students get counterexamples from the driver.",
        Counterexamples::FromTests => {
            "Students get counterexamples, which are made by varying the tests."
        }
        Counterexamples::TurnedOff => {
            "Students get no counterexamples, because `counterexamples` is false."
        }
        Counterexamples::NoReference => {
            "Students get no counterexamples, because there is no reference."
        }
        Counterexamples::NoPlainTests => {
            "Students get no counterexamples, because no test can be varied. That takes a public one \
             that passes literals to the crate, with no fixtures or `repeat`, in a problem without \
             `limits.processes`, `limits.network` or `limits.scratch`."
        }
        Counterexamples::NothingCompiles => {
            "Students get no counterexamples, because the tests do not compile with other values. \
             Compare answers that have standard types or public fields, or write a driver."
        }
    }
}

/// A row for each solution, and a column for each group.
fn solutions(solutions: &[&Checked]) -> String {
    let Some(first) = solutions.first() else {
        return String::new();
    };
    let groups = first.groups.iter().map(|group| inert_line(&group.name));
    let header = ["solution", "verdict"]
        .map(String::from)
        .into_iter()
        .chain(groups);
    let header = header.chain(["passed", "score", "time", "memory"].map(String::from));
    let row = |it: &Checked| {
        let verdict = if it.is_as_declared {
            words(it.verdict)
        } else {
            paint(BAD, format!("{} (not as declared)", words(it.verdict)))
        };
        let groups = it
            .groups
            .iter()
            .map(|group| painted(group.verdict, &format!("{}/{}", group.passed, group.total)));
        let measures = [
            format!("{}/{}", it.passed, it.total),
            points(it.score),
            duration(it.time_ms),
            Bytes::kib(it.memory_kib).to_string(),
        ];
        [inert_line(&it.name), verdict]
            .into_iter()
            .chain(groups)
            .chain(measures)
            .collect()
    };
    let header = header.map(|name| paint(FAINT, name)).collect();
    table(
        &std::iter::once(header)
            .chain(solutions.iter().copied().map(row))
            .collect::<Vec<_>>(),
    )
}

fn mutation(mutation: &Mutation) -> String {
    let caught = mutation.mutants - mutation.survivors.len();
    let mut text = format!(
        "  The tests catch {caught} of {}.\n",
        counted(mutation.mutants, "mutant")
    );
    let (wrong, unproven): (Vec<&Survivor>, Vec<&Survivor>) =
        mutation.survivors.iter().partition(|it| it.test.is_some());
    let change = |it: &Survivor| {
        let [file, before, after] = [&it.file, &it.before, &it.after].map(|text| inert_line(text));
        format!(
            "    {file}:{}\n      - {before}\n      + {after}\n",
            it.line
        )
    };
    if !unproven.is_empty() {
        text += if mutation.was_searched {
            "  These pass, and no input was found on which they differ, so they may be right too:\n"
        } else {
            "  The tests miss these changes. Add a test for each one that makes the code wrong:\n"
        };
        text.extend(unproven.into_iter().map(change));
    }
    if !wrong.is_empty() {
        text += "  These pass, but are wrong:\n";
        text.extend(wrong.iter().map(|it| change(it)));
        let mut tests: BTreeMap<Option<&str>, BTreeSet<&str>> = BTreeMap::new();
        for survivor in wrong {
            let alike = tests.entry(survivor.test_file.as_deref()).or_default();
            alike.extend(survivor.test.as_deref());
        }
        for (file, tests) in tests {
            let place = file.map_or("the problem".to_owned(), |it| {
                format!("a file of tests that has the imports of {}", inert_line(it))
            });
            // The entry is not indented, because spaces in front would change a program's input.
            let tests = inert(&Vec::from_iter(tests).join("\n"));
            let _ = write!(
                text,
                "  To catch them, paste this into {place}:\n\n{tests}\n"
            );
        }
    }
    text
}
