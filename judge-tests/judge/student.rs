//! `start`, `try`, `show` and `list`.

use crate::support::{Run, Workspace, repository};

pub fn cargo_test(workspace: &Workspace, project: &str) -> Run {
    Run::of(
        workspace
            .program(env!("CARGO"))
            .args(["test", "--offline"])
            .current_dir(workspace.path(project)),
    )
}

pub fn inside(workspace: &Workspace, folder: &str, args: &[&str]) -> Run {
    Run::of(workspace.command(args).current_dir(workspace.path(folder)))
}

#[test]
fn every_starter_fails_for_the_reason_that_it_should() {
    let workspace = Workspace::new();
    for problem in workspace
        .run(&["list", "--format=json"])
        .json()
        .as_array()
        .unwrap()
    {
        let id = problem["id"].as_str().unwrap();
        let reason = match id {
            "first-game" => "cannot assign twice",
            "pass-the-cards" => "use of moved value",
            "board-squares" => "non-exhaustive patterns",
            "read-a-move" => "`Result::unwrap()`",
            "dice-table" => "is private",
            "rival-players" => "no method named `name`",
            "undo-history" => "expected `u32`",
            "word-chain" => "missing lifetime specifier",
            "dice-streaks" => "loop",
            "think-in-parallel" => "borrowed data escapes",
            "game-phases" => "generic argument",
            "test-the-scorer" => "fails on a right solution",
            id if crate::catalogue::NEED_NAMESPACES.contains(&id) => continue,
            _ => "not yet implemented",
        };
        workspace.run(&["start", id]).exits(0);
        inside(&workspace, id, &["run", "--no-search"])
            .exits(1)
            .says(reason);
    }
}

#[test]
fn a_project_works_with_cargo_and_needs_no_arguments() {
    let workspace = Workspace::new();
    workspace
        .run(&["start", "pruning-game", "--out", "game"])
        .exits(0);
    cargo_test(&workspace, "game")
        .exits(101)
        .says("2 failed")
        .never_says("warning");
    let stub = workspace.read("game/src/lib.rs");
    let body = "let root = root.unwrap(); let root = root.borrow(); root.left.as_ref().is_some_and(|it| it.borrow().left.is_some())";
    workspace.write(
        "game/src/lib.rs",
        stub.replace("todo!(\"root = {root:?}\")", body),
    );
    cargo_test(&workspace, "game").exits(0).says("2 passed");
    inside(&workspace, "game/src", &["try", "[1,2,3]"])
        .exits(0)
        .says("piles of 1 and 1");
    inside(&workspace, "game", &["show"])
        .exits(0)
        .says("# Pruning Game");

    let report = inside(
        &workspace,
        "game",
        &["run", "--format=json", "--search=100s"],
    )
    .exits(1)
    .json();
    let pasted =
        workspace.read("game/src/lib.rs") + report["counterexample"]["test"].as_str().unwrap();
    cargo_test(workspace.write("game/src/lib.rs", &pasted), "game")
        .exits(101)
        .says("test counterexample ... FAILED");

    workspace
        .run(&["start", "pruning-game", "--out", "game"])
        .exits(2)
        .says("exists already");
    assert_eq!(workspace.read("game/src/lib.rs"), pasted);
}

#[test]
fn a_project_holds_nothing_hidden() {
    let workspace = Workspace::new();
    let problem = "format = 1\ntitle = 'T'\nstatement = 'S'\neditorial = 'MARKER'\nhints = ['MARKER']\n\
        examples = [{ input = 'shown' }]\ntests = [{ input = 'MARKER' }]\nreference.source = 'fn main() { print!(\"answer\") } // MARKER'";
    workspace
        .write("p.toml", problem)
        .run(&["start", "p.toml", "--out", "mine"])
        .exits(0);
    let all = workspace.read_all("mine");
    assert!(
        all.contains("shown") && all.contains("\"answer\"") && !all.contains("MARKER"),
        "{all}"
    );
}

#[test]
fn a_link_out_of_a_project_is_not_followed() {
    let workspace = Workspace::new();
    workspace.write("outside.rs", "pub fn wins() -> bool { true }");
    workspace.write(
        "mine/src/lib.rs",
        "mod helper;\nfn stone_game(_: Vec<i32>) -> bool { helper::wins() }",
    );
    std::os::unix::fs::symlink(
        workspace.path("outside.rs"),
        workspace.path("mine/src/helper.rs"),
    )
    .unwrap();
    workspace
        .run(&["run", "877", "mine"])
        .exits(1)
        .says("file not found for module `helper`");
}

#[test]
fn source_in_utf_16_or_past_the_size_limit() {
    let workspace = Workspace::new();
    let source = "\u{feff}// 先手\r\nfn stone_game(_: Vec<i32>) -> bool { true }";
    workspace.write(
        "wide.rs",
        source
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>(),
    );
    workspace.run(&["run", "877", "wide.rs"]).exits(0);
    workspace
        .write("huge.rs", " ".repeat(2 << 20))
        .run(&["run", "877", "huge.rs"])
        .exits(2)
        .says("limit of 1 MiB");
}

#[test]
fn try_checks_the_input_and_explains_the_answer() {
    let workspace = Workspace::new();
    let solution = repository("problems/predict-the-winner/solutions/even-odd.rs");
    let attempt = |input: &str| workspace.run(&["try", "486", solution.to_str().unwrap(), input]);
    attempt("nums = [0,0,7,6,5,6,1]")
        .exits(1)
        .says("expected  false")
        .says("yours     true")
        .says("12 to 13");
    attempt("[2,1]").exits(0).says("accepted");
    attempt("[]").exits(2).says("must be in 1..=20");
    attempt("[1,")
        .exits(2)
        .says("write it like `nums = [1,5,2]`");
}

#[test]
fn a_search_that_finds_nothing_says_so() {
    let solution = repository("problems/predict-the-winner/solutions/table.rs");
    let args = [
        "run",
        "486",
        solution.to_str().unwrap(),
        "--stress",
        "--search=200ms",
    ];
    Workspace::new()
        .run(&args)
        .exits(0)
        .says("No failure among");
}

#[test]
fn show_gives_one_thing_at_a_time_and_list_filters() {
    let workspace = Workspace::new();
    workspace
        .run(&["show", "486"])
        .exits(0)
        .says("1 ≤ nums.len() ≤ 20")
        .never_says("unbroken stretch")
        .never_says("0,0,7");
    workspace
        .run(&["show", "486", "--hint"])
        .says("unbroken stretch")
        .never_says("one number instead");
    workspace
        .run(&["show", "486", "--hint=3"])
        .exits(2)
        .says("has 2 hints");
    Run::of(
        workspace
            .command(&["show", "486"])
            .env("LANGUAGE", "zh_CN:en"),
    )
    .says("预测赢家");
    workspace
        .run(&["list", "--tag=Bits", "--difficulty=hard"])
        .says("chalkboard-xor-game")
        .never_says("nim-move");
}

#[test]
fn completions_and_manual_pages_know_the_commands() {
    let workspace = Workspace::new();
    workspace
        .run(&["completions", "fish"])
        .exits(0)
        .says("stress");
    workspace.run(&["man", "--out", "pages"]).exits(0);
    assert!(workspace.read("pages/rjudge-verify.1").contains("mutate"));
}

#[test]
#[ignore = "fetches and builds crates"]
fn one_more_crate_is_built_alone_but_another_problem_starts_afresh() {
    let workspace = Workspace::new();
    workspace.write(
        "mine.rs",
        "fn main() { print!(\"{}\", itoa::Buffer::new().format(7)) }",
    );
    // The sandbox could not read this, so it must not be looked for.
    workspace.write("cache/.cargo/config.toml", "build.jobs = 1");
    let built_at = |crates: &str| {
        workspace.write("p.toml", format!("format = 1\ntitle = 'T'\nstatement = 'S'\nexamples = [{{ input = '', output = '7' }}]\n[build.crates]\nitoa = '1.0.15'\n{crates}"));
        Run::of(
            workspace
                .command(&["run", "p.toml", "mine.rs"])
                .env("RJUDGE_CACHE_DIR", workspace.path("cache")),
        )
        .exits(0);
        let pattern = workspace.path("cache/entries/crates-build-*/**/libitoa-*.rlib");
        let library = glob::glob(pattern.to_str().unwrap())
            .unwrap()
            .flatten()
            .next()
            .unwrap();
        library.metadata().unwrap().modified().unwrap()
    };
    let first = built_at("anyhow = '1.0.98'");
    assert_eq!(built_at("anyhow = '1.0.98'\neither = '1.15.0'"), first);
    assert_ne!(built_at("either = '1.15.0'"), first);
}

#[test]
#[ignore = "fetches and builds crates"]
fn allowed_crates_are_fetched_once_and_then_work_offline() {
    let workspace = Workspace::new();
    let problem = "format = 1\ntitle = 'T'\nstatement = 'S'\nexamples = [{ input = '2 b a', output = 'a-b' }]\n[build.crates]\n\
        proconio = { version = '0.5.0', features = ['derive'] }\nitertools = '0.14.0'\nrand = '0.8.5'\nregex = '1.11.1'";
    let source = r#"use itertools::Itertools;
        #[proconio::fastout]
        fn main() {
            proconio::input! { count: usize, words: [String; count] }
            assert!(regex::Regex::new("^.$").unwrap().is_match(&words[rand::random::<usize>() % count]));
            println!("{}", words.iter().sorted().join("-"));
        }"#;
    workspace
        .write("p.toml", problem)
        .write("mine.rs", source)
        .run(&["run", "p.toml", "mine.rs"])
        .exits(0);
    workspace.write("mine.rs", source.replace("\"-\"", "\"+\""));
    let mut offline = workspace.command(&["run", "p.toml", "mine.rs"]);
    Run::of(
        offline
            .env("CARGO_HOME", workspace.path("empty"))
            .env("CARGO_NET_OFFLINE", "true"),
    )
    .exits(1)
    .says("a+b");
}

#[test]
fn a_statement_says_that_a_group_needs_the_examples() {
    let problem = "format = 1\ntitle = 'T'\nstatement = 'S'\n\
        groups = [{ name = 'all', points = 5, requires = ['examples'] }]\n\
        examples = [{ input = '1', output = '1' }]\ntests = [{ input = '2', output = '2' }]";
    let workspace = Workspace::new();
    workspace
        .write("p.toml", problem)
        .run(&["show", "p.toml"])
        .exits(0)
        .says("5 points, needs the examples");
}

#[test]
fn a_warning_is_in_every_format() {
    let workspace = Workspace::new();
    workspace.write("mine.rs", "fn stone_game(spare: Vec<i32>) -> bool { true }");
    for format in [
        "human",
        "json",
        "junit",
        "github",
        "gradescope",
        "classroom50",
    ] {
        let run = workspace
            .run(&["run", "877", "mine.rs", "--format", format])
            .exits(0)
            .says("unused variable: `spare`");
        if format == "github" {
            run.says("::warning file=mine.rs,line=1,title=unused_variables::");
        }
    }
}
