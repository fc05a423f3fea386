//! A problem's statement as Markdown, completed from what the problem file declares.

use std::fmt::Write;

use rjudge_problem::submission::helper_crates;
use rjudge_problem::{Check, Example, Group, Limits, Problem, Rules, Strictness};

use super::human::{duration, points};
use crate::exercise::{Task, kinds};

struct Headings {
    signature: &'static str,
    layout: &'static str,
    constraints: &'static str,
    groups: &'static str,
    example: &'static str,
    input: &'static str,
    output: &'static str,
    limits: &'static str,
    crates: &'static str,
    points: &'static str,
    requires: &'static str,
    the_examples: &'static str,
    a_crate: &'static str,
    is_fixed: &'static str,
    keep_statements: &'static str,
    public_tests: &'static str,
    more_tests: &'static str,
    driver: &'static str,
    arguments: &'static str,
    rules: &'static str,
    no_unsafe: &'static str,
    no_loops: &'static str,
    no_recursion: &'static str,
    no_item: &'static str,
    required: &'static str,
    advises: &'static str,
    no_points: &'static str,
    a_program: &'static str,
    a_member: &'static str,
    write_tests: &'static str,
    processes: &'static str,
    loopback: &'static str,
    sanitized: &'static str,
    repeated: &'static str,
}

const ENGLISH: Headings = Headings {
    signature: "What to write",
    layout: "Input layout",
    constraints: "Constraints",
    groups: "Groups",
    example: "Example",
    input: "Input",
    output: "Output",
    limits: "Limits for each test",
    crates: "Allowed crates",
    points: "points",
    requires: "needs",
    the_examples: "the examples",
    a_crate: "A crate, which the tests know as",
    is_fixed: "is fixed: the judge uses its own copy",
    keep_statements: "Keep the checks, calls and messages that the starter has in `main` and in its tests. Repair them where needed.",
    public_tests: "Public tests",
    more_tests: "`rjudge start` writes a project with all the public tests.\n",
    driver: "The driver that gives generated inputs to your crate",
    arguments: "Arguments",
    rules: "Rules",
    no_unsafe: "Do not use `unsafe` code.",
    no_loops: "Do not use loops: `for`, `while` or `loop`.",
    no_recursion: "Do not use recursion, whether direct or through other functions.",
    no_item: "Do not use",
    required: "must have no complaint.",
    advises: "gives advice, which does not change the score.",
    no_points: "A solution that breaks a rule gets no points.",
    a_program: "A program, which the tests know as",
    a_member: "is a crate of your own, which is judged as it is in this project. If you wrote it for another exercise, copy your code there.",
    write_tests: "Your own `#[test]` functions, in `src` or `tests`. They earn points by failing on wrong solutions. A test counts only if it passes with a right one.",
    processes: "The most processes at once, which share these limits:",
    loopback: "A test can use TCP and UDP on `localhost`, and no other network.",
    sanitized: "A memory error or a leak fails the test.",
    repeated: "Some tests must pass many times, with threads that switch at different places.",
};

const CHINESE: Headings = Headings {
    signature: "需要实现",
    layout: "输入格式",
    constraints: "数据范围",
    groups: "子任务",
    example: "示例",
    input: "输入",
    output: "输出",
    limits: "每个测试点的限制",
    crates: "可用的 crate",
    points: "分",
    requires: "依赖",
    the_examples: "全部示例",
    a_crate: "一个 crate，测试中的名字是",
    is_fixed: "是固定的：评测时使用评测方的版本",
    keep_statements: "请保留初始代码中 `main` 和测试里的断言、调用和输出，必要时修正它们。",
    public_tests: "公开测试",
    more_tests: "`rjudge start` 会生成包含全部公开测试的项目。\n",
    driver: "把生成的输入交给你的 crate 的驱动函数",
    arguments: "命令行参数",
    rules: "规则",
    no_unsafe: "不得使用 `unsafe` 代码。",
    no_loops: "不得使用循环：`for`、`while` 或 `loop`。",
    no_recursion: "不得使用递归，包括间接递归。",
    no_item: "不得使用",
    required: "的检查必须通过。",
    advises: "只给出建议，不影响得分。",
    no_points: "违反规则的解答不得分。",
    a_program: "一个程序，测试中的名字是",
    a_member: "是你自己的 crate，评测时使用本项目中的这一份。如果你已在别的练习中写过它，请把代码复制过来。",
    write_tests: "你自己的 `#[test]` 函数，放在 `src` 或 `tests` 中。它们在错误的解答上失败才能得分；只有在正确的解答上能通过的测试才算数。",
    processes: "同时运行的进程共用这些限制，其数量上限为：",
    loopback: "测试可以在 `localhost` 上使用 TCP 和 UDP，不能使用其他网络。",
    sanitized: "内存错误或内存泄漏会使测试失败。",
    repeated: "部分测试必须多次通过，每次线程在不同的位置切换。",
};

fn fenced(language: &str, text: &str) -> String {
    let longest_run = text
        .split(|letter| letter != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!(
        "{fence}{language}\n{}\n{fence}\n",
        text.trim_end_matches('\n')
    )
}

fn rules(rules: &Rules, words: &Headings) -> String {
    let sentences = [
        (rules.forbids_unsafe, words.no_unsafe),
        (rules.forbids_loops, words.no_loops),
        (rules.forbids_recursion, words.no_recursion),
    ];
    let mut text = String::new();
    for (_, sentence) in sentences.iter().filter(|(applies, _)| *applies) {
        let _ = writeln!(text, "* {sentence}");
    }
    for item in &rules.forbidden_items {
        let _ = writeln!(text, "* {} `{}`", words.no_item, item.path);
    }
    for (tool, strictness) in [
        ("`cargo clippy`", rules.clippy),
        ("`cargo fmt --check`", rules.rustfmt),
    ] {
        let sentence = match strictness {
            Strictness::Off => continue,
            Strictness::Advise => words.advises,
            Strictness::Require => words.required,
        };
        let _ = writeln!(text, "* {tool} {sentence}");
    }
    if rules.can_be_broken() {
        let _ = writeln!(text, "\n{}", words.no_points);
    }
    text
}

/// The result holds nothing hidden: no test but the examples, no reference, no hint and no editorial.
pub fn markdown(problem: &Problem, language: &str) -> String {
    let headings = problem.about.statement.chosen_language(language);
    markdown_with_headings(problem, language, headings)
}

/// The same, with what the judge adds in the language `headings`.
pub fn markdown_with_headings(problem: &Problem, language: &str, headings: &str) -> String {
    let about = &problem.about;
    let words = if headings.starts_with("zh") {
        CHINESE
    } else {
        ENGLISH
    };
    let mut text = format!(
        "# {}\n\n{}\n",
        about.title.in_language(language),
        about.statement.in_language(language).trim()
    );
    let mut section = |heading: &str, body: String| {
        if !body.is_empty() {
            let _ = write!(text, "\n## {heading}\n\n{body}");
        }
    };
    match kinds::task(problem) {
        Task::Signature(signature) => section(words.signature, fenced("rust", &signature)),
        Task::Layout(layout) => section(words.layout, fenced("text", &layout)),
        Task::Crate {
            name,
            fixed,
            tests,
            has_more_tests,
            driver,
        } => {
            let mut fixed: String = fixed
                .iter()
                .map(|path| format!("* `{path}` {}\n", words.is_fixed))
                .collect();
            if let Some(kind) = problem.kind.as_crate() {
                for program in &kind.programs {
                    let file = program.root.as_deref().unwrap_or("main.rs");
                    let _ = writeln!(
                        fixed,
                        "* {} `{}` (`src/{file}`)",
                        words.a_program, program.name
                    );
                }
                for member in problem.starter.iter().flat_map(helper_crates::of) {
                    let folder = format!("{}/{}", helper_crates::MEMBER_FOLDER, member.name);
                    let _ = writeln!(fixed, "* `{folder}` {}", words.a_member);
                }
                if kind.grades_tests() {
                    let _ = writeln!(fixed, "* {}", words.write_tests);
                }
            }
            let mut entries = problem.kind.rust_entries().iter();
            if problem.starter.is_some()
                && entries.any(|it| matches!(it.check, Check::Runs | Check::OwnTests { .. }))
            {
                let _ = writeln!(fixed, "* {}", words.keep_statements);
            }
            section(
                words.signature,
                format!("* {} `{name}`\n{fixed}", words.a_crate),
            );
            let more = if has_more_tests { words.more_tests } else { "" };
            section(
                words.public_tests,
                tests
                    .iter()
                    .map(|text| fenced("rust", text))
                    .collect::<String>()
                    + more,
            );
            section(
                words.driver,
                driver.map(|text| fenced("rust", &text)).unwrap_or_default(),
            );
        }
        Task::AsStated => {}
    }
    section(words.rules, rules(&problem.rules, &words));
    let constraints = problem.domain.iter().flat_map(|domain| domain.describe());
    section(
        words.constraints,
        constraints.map(|line| format!("* `{line}`\n")).collect(),
    );
    if problem.has_groups() {
        let line = |group: &Group| group_line(problem, group, &words);
        section(words.groups, problem.groups.iter().map(line).collect());
    }
    for (number, example) in (1..).zip(problem.examples()) {
        let body = example_body(problem, &example, language, &words);
        section(&format!("{} {number}", words.example), body);
    }
    section(words.limits, limits(problem, &words));
    let crates = problem.build.crates.iter();
    let crates = crates.map(|(name, wanted)| match wanted.version() {
        Some(version) => format!("* `{name}` {version}\n"),
        None => format!("* `{name}`\n"),
    });
    section(words.crates, crates.collect());
    text
}

fn time_and_memory(limits: &Limits) -> String {
    format!(
        "{}, {}",
        duration(limits.time.as_secs_f64() * 1000.0),
        limits.memory
    )
}

fn limits(problem: &Problem, words: &Headings) -> String {
    let surroundings = &problem.surroundings;
    let repeats = problem.kind.rust_entries().iter().any(|it| it.repeat > 1);
    let sentences = [
        surroundings
            .processes
            .map(|most| format!("{} {most}", words.processes)),
        surroundings.has_loopback.then(|| words.loopback.to_owned()),
        problem.build.sanitize.then(|| words.sanitized.to_owned()),
        repeats.then(|| words.repeated.to_owned()),
    ];
    let list: String = sentences
        .iter()
        .flatten()
        .map(|it| format!("* {it}\n"))
        .collect();
    let gap = if list.is_empty() { "" } else { "\n" };
    format!("{}\n{gap}{list}", time_and_memory(&problem.limits))
}

fn group_line(problem: &Problem, group: &Group, words: &Headings) -> String {
    let mut line = format!(
        "* **{}**: {} {}",
        group.name,
        points(group.points),
        words.points
    );
    for constraint in group.domain.iter().flat_map(|domain| domain.describe()) {
        let _ = write!(line, ", `{constraint}`");
    }
    if group.limits != problem.limits {
        let _ = write!(line, ", {}", time_and_memory(&group.limits));
    }
    if group.requires_examples {
        let _ = write!(line, ", {} {}", words.requires, words.the_examples);
    }
    for earlier in &group.requires {
        let name = &problem.groups[earlier.0].name;
        let _ = write!(line, ", {} {name}", words.requires);
    }
    line + "\n"
}

fn example_body(problem: &Problem, example: &Example, language: &str, words: &Headings) -> String {
    let mut parts = Vec::new();
    if !example.arguments.is_empty() {
        parts.push((words.arguments, format!("{:?}", example.arguments)));
    }
    parts.push((words.input, example.input.clone()));
    if let Some(output) = &example.output
        && problem.kind.has_answers()
    {
        parts.push((words.output, output.clone()));
    }
    let parts = parts.into_iter();
    let mut body: String = if problem.codec().is_text() {
        let blocks = parts.map(|(label, text)| format!("{label}:\n{}", fenced("text", &text)));
        blocks.collect()
    } else {
        let lines = parts.map(|(label, text)| format!("{label}: {text}\n"));
        fenced("text", &lines.collect::<String>())
    };
    if let Some(note) = &example.note {
        let _ = writeln!(body, "\n{}", note.in_language(language).trim());
    }
    body
}
