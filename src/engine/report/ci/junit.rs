//! JUnit XML, as GitLab and Jenkins read it: a suite for each problem, and a case for each test.

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};
use rjudge_problem::Verdict;

use super::sheet::{Item, Sheet, plain};
use crate::report::{TestReport, human};

type Xml = Vec<Event<'static>>;

/// XML forbids U+FFFE and U+FFFF as well as the control characters, even when they are escaped.
fn allowed(text: &str) -> String {
    plain(text)
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
        .replace('\t', "    ")
}

fn text(text: &str) -> Xml {
    vec![Event::Text(BytesText::new(&allowed(text)).into_owned())]
}

fn element(name: &'static str, attributes: &[(&str, &str)], inside: Xml) -> Xml {
    let mut tag = BytesStart::new(name);
    for (key, value) in attributes {
        tag.push_attribute((*key, allowed(value).as_str()));
    }
    if inside.is_empty() {
        return vec![Event::Empty(tag)];
    }
    let end = Event::End(BytesEnd::new(name));
    [vec![Event::Start(tag)], inside, vec![end]].concat()
}

/// An element whose attributes count the cases inside it.
fn with_totals(name: &'static str, title: &str, inside: Xml) -> Xml {
    let count = |wanted: &[u8]| {
        let found = inside.iter().filter(|event| match event {
            Event::Start(tag) | Event::Empty(tag) => tag.name().as_ref() == wanted,
            _ => false,
        });
        found.count().to_string()
    };
    let attributes = [
        ("name", title),
        ("tests", &count(b"testcase")),
        ("skipped", &count(b"skipped")),
        ("failures", &count(b"failure")),
        ("errors", &count(b"error")),
    ];
    element(name, &attributes, inside)
}

pub fn render(sheet: &Sheet) -> String {
    let suites = sheet.problems.iter().flat_map(|item| suite(sheet, item));
    let mut document = with_totals("testsuites", &sheet.title, suites.collect());
    document.insert(0, Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)));
    let mut writer = Writer::new_with_indent(Vec::new(), b' ', 4);
    for event in document {
        // Writing to memory cannot fail.
        let _ = writer.write_event(event);
    }
    String::from_utf8_lossy(writer.get_ref()).into_owned() + "\n"
}

fn suite(sheet: &Sheet, item: &Item) -> Xml {
    let property = |name: &str, value: &str| {
        element("property", &[("name", name), ("value", value)], Xml::new())
    };
    let mut properties = Xml::new();
    if let Some(score) = item.score {
        properties.extend(property("score", &human::points(score)));
    }
    properties.extend(property("max-score", &human::points(item.max_score)));
    if item.report.as_ref().is_some_and(|it| it.examples_only) {
        properties.extend(property("examples-only", "true"));
    }
    let mut inside = element("properties", &[], properties);
    inside.extend(cases(sheet, item));
    let advice = item.report.as_ref().map(human::advice).unwrap_or_default();
    if !advice.is_empty() {
        inside.extend(element("system-out", &[], text(advice.trim())));
    }
    with_totals("testsuite", &item.problem, inside)
}

fn cases(sheet: &Sheet, item: &Item) -> Xml {
    // Jenkins splits a class name at its last dot.
    let class = [&sheet.title, &item.problem]
        .map(|part| part.replace('.', "_"))
        .join(".");
    let case = |name: &str, status: Xml, time_ms: f64| {
        let seconds = format!("{:.3}", time_ms / 1000.0);
        let mut attributes = vec![("name", name), ("classname", &class), ("time", &seconds)];
        attributes.extend(item.file.as_deref().map(|file| ("file", file)));
        element("testcase", &attributes, status)
    };
    let whole = |name: &'static str| {
        let description = format!("{}\n{}", item.as_text(), sheet.notes_as_text());
        unsuccessful(name, &item.outcome(), &description)
    };
    let Some(report) = &item.report else {
        return case("submission", whole("failure"), 0.0);
    };
    let mut cases = match report.verdict {
        Verdict::JudgeError => case("judging", whole("error"), 0.0),
        Verdict::CompileError if report.is_untested() => case("compilation", whole("failure"), 0.0),
        Verdict::RuleViolation => case("rules", whole("failure"), 0.0),
        Verdict::Accepted if !item.is_accepted() => case("stress test", whole("failure"), 0.0),
        _ => Xml::new(),
    };
    // The first failure carries the whole account, with the counterexample.
    let first = report.tests.iter().position(TestReport::has_failed);
    let first = first.filter(|_| report.verdict != Verdict::RuleViolation);
    for (position, test) in report.tests.iter().enumerate() {
        let status = match test.verdict {
            Verdict::Accepted => Xml::new(),
            Verdict::Skipped => element("skipped", &[], Xml::new()),
            _ if first == Some(position) => whole("failure"),
            verdict => unsuccessful(
                "failure",
                &human::words(verdict),
                &human::failure_as_text(test),
            ),
        };
        cases.extend(case(&test.name, status, test.time_ms));
    }
    cases
}

fn unsuccessful(name: &'static str, message: &str, description: &str) -> Xml {
    let attributes = [("message", message), ("type", &message.replace(' ', "-"))];
    element(name, &attributes, text(description))
}
