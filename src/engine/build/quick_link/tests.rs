//! Compares quickly linked programs, and their fork servers, with the ordinary link and start.

use std::io::Seek;
use std::sync::Arc;
use std::time::Duration;

use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use rjudge_base::Bytes;
use rjudge_problem::submission::Source;
use rjudge_problem::{BuildSettings, Edition, Placement};
use rjudge_sandbox::{Access, Cell, Command, Ending, MemoryFile, RunLimits, Sandbox, Stream};
use tempfile::TempDir;

use crate::build::compiler::layout::Area;
use crate::build::compiler::rustc;
use crate::build::compiler::rustc_call::{Call, Stage};
use crate::build::compiler::unit::{Product, Unit};
use crate::build::{
    Builder, CrateRecipe, Executable, GENEROUS_TIME, History, Recipe, Role, TestRecipe, Variant,
    build_crate, build_program, build_tests,
};
use crate::cache::Cache;

const LIMITS: RunLimits = RunLimits {
    cpu: Duration::from_secs(20),
    idle: Duration::from_millis(100),
    memory: Bytes::mib(256),
    file_size: Bytes::mib(1),
};

/// A builder that links quickly, and one that cannot, because it has no cache.
struct Builders {
    quick: Builder,
    ordinary: Builder,
    _cache: TempDir,
}

impl Builders {
    async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache {
            folder: Ok(folder.path().to_owned()),
            ..Cache::disabled()
        };
        Self {
            quick: Builder::new(None, cache).await.unwrap(),
            ordinary: Builder::new(None, Cache::disabled()).await.unwrap(),
            _cache: folder,
        }
    }

    async fn both(&self, text: &str, settings: &BuildSettings) -> [Executable; 2] {
        let quick = build(&self.quick, text, settings).await.unwrap();
        let ordinary = build(&self.ordinary, text, settings).await.unwrap();
        assert!(quick.forkable.is_some() && ordinary.forkable.is_none());
        [quick, ordinary]
    }
}

async fn build(builder: &Builder, text: &str, settings: &BuildSettings) -> Option<Executable> {
    let recipe = Recipe {
        source: &Source::new("main.rs", text),
        role: &Role::Program,
        settings,
        variant: Variant::Plain,
        time: GENEROUS_TIME,
        linked: None,
        program_name: None,
    };
    build_program(builder, recipe).await.unwrap().ok()
}

/// Returns a cell for each route that works on this host.
async fn cells() -> Vec<Cell> {
    let mut cells = Vec::new();
    for route in [Sandbox::Landlock, Sandbox::Namespaces] {
        if route.probe().await.is_ok() {
            cells.push(Cell::open(route, Access::Nothing).unwrap());
        }
    }
    assert!(!cells.is_empty());
    cells
}

async fn run(cell: &mut Cell, executable: &Executable, input: &str) -> (Ending, String) {
    let mut output = MemoryFile::empty().unwrap();
    let input = Stream::File(MemoryFile::sealed(input.as_bytes()).unwrap().into());
    let command = Command {
        streams: vec![input, Stream::shared(&output).unwrap(), Stream::Null],
        ..executable.command(LIMITS)
    };
    let ending = cell.run(command).await.unwrap().ending;
    output.rewind().unwrap();
    (ending, std::io::read_to_string(output).unwrap())
}

const A_BIT_OF_EVERYTHING: &str = r#"
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[repr(align(4096))]
struct Aligned(u8);
struct Loud(&'static str);
impl Drop for Loud {
    fn drop(&mut self) { println!("dropped {}", self.0) }
}

thread_local!(static SEVEN: Cell<u64> = const { Cell::new(7) });
thread_local!(static KEPT: RefCell<Vec<Loud>> = RefCell::default());
static ALIGNED: Aligned = Aligned(3);
static RUNS: AtomicU64 = AtomicU64::new(1);
static ZEROS: [AtomicU64; 1 << 24] = [const { AtomicU64::new(0) }; 1 << 24];

fn main() {
    let n: u128 = std::io::read_to_string(std::io::stdin()).unwrap().parse().unwrap();
    println!("run {}", RUNS.fetch_add(1, Relaxed) + ZEROS[(1 << 24) - n as usize].fetch_add(1, Relaxed));
    SEVEN.set(SEVEN.get() + 1);
    std::thread::spawn(|| {
        KEPT.with_borrow_mut(|kept| kept.push(Loud("by a thread")));
        println!("{}", SEVEN.get());
    }).join().unwrap();
    let x = n as f64;
    let numbers = [x.powf(1.3), x.sin(), x.cbrt(), x.ln(), x.atan2(2.0), (x / 3.0).round(), x % 2.5, x.powi(n as i32)];
    println!("{:?}", HashMap::from([(u128::MAX / n, numbers)]));
    let aligned = std::hint::black_box(&ALIGNED);
    println!("{} {} {}", SEVEN.get(), aligned.0, aligned as *const _ as usize % 4096);
    println!("{:?} {:?}", std::env::vars().count(), std::env::args());
    let _ = std::panic::catch_unwind(|| {
        let _loud = Loud("by a panic");
        vec![1][n as usize]
    });
    if n == 2 { std::process::abort() }
    assert!(n != 3);
}"#;

async fn programs_act_alike(builders: &Builders) {
    for optimize in [true, false] {
        let settings = BuildSettings {
            optimize,
            ..BuildSettings::default()
        };
        let [quick, ordinary] = builders.both(A_BIT_OF_EVERYTHING, &settings).await;
        let loaded = Executable {
            forkable: None,
            ..quick.clone()
        };
        for mut cell in cells().await {
            for input in ["5", "2", "3", "5"] {
                let expected = run(&mut cell, &ordinary, input).await;
                assert!(expected.1.starts_with("run 1\n7\ndropped by a thread\n"));
                assert!(expected.1.ends_with("dropped by a panic\n"));
                assert_eq!(run(&mut cell, &quick, input).await, expected);
                assert_eq!(run(&mut cell, &loaded, input).await, expected);
            }
        }
    }
}

async fn unusual_programs_get_the_ordinary_link(builders: &Builders) {
    let settings = BuildSettings::default();
    for item in [
        "#[global_allocator] static OWN: std::alloc::System = std::alloc::System;",
        "#[unsafe(no_mangle)] fn getpid() -> i32 { 1 }",
        "#[used] #[unsafe(link_section = \".init_array\")] static EARLY: fn() = || ();",
        "thread_local!(static LARGE: [std::cell::Cell<u8>; 5000] = const { [const { std::cell::Cell::new(1) }; 5000] });\
         #[used] static USE: fn() = || LARGE.with(|it| _ = std::hint::black_box(it));",
    ] {
        let text = format!("{item} fn main() {{}}");
        let built = build(&builders.quick, &text, &settings).await;
        assert!(built.unwrap().forkable.is_none(), "{item}");
    }
    let missing = "#[link(name = \"absent\")] unsafe extern \"C\" {} fn main() {}";
    assert!(build(&builders.quick, missing, &settings).await.is_none());
}

/// It makes the system call that its input names, and prints the error. With no input it prints
/// the address of its stack, which only the children of one fork server have in common.
const ONE_CALL: &str = r#"
fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let words: Vec<i64> = input.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let [number, first] = words[..] else { return print!("{:p}", &input) };
    let result: i64;
    unsafe {
        std::arch::asm!(
            "syscall", inlateout("rax") number => result, in("rdi") first, in("rsi") 0, in("rdx") 0,
            in("r10") 0, in("r8") 0, in("r9") 0, out("rcx") _, out("r11") _,
        )
    };
    print!("{}", result.min(0));
}"#;

async fn forked_tests_are_as_confined_as_others(builders: &Builders) {
    let [quick, ordinary] = builders.both(ONE_CALL, &BuildSettings::default()).await;
    // Outside a signal handler, `rt_sigreturn` loads the registers with whatever is on the stack.
    let numbers = (0..470).filter(|number| *number != libc::SYS_rt_sigreturn);
    let every_call = numbers.map(|number| (number, 0));
    let every_descriptor = (0..16).map(|descriptor| (libc::SYS_dup, descriptor));
    for mut cell in cells().await {
        let stack = run(&mut cell, &quick, "").await;
        for (number, first) in every_call.clone().chain(every_descriptor.clone()) {
            let input = format!("{number} {first}");
            let expected = run(&mut cell, &ordinary, &input).await;
            assert_eq!(run(&mut cell, &quick, &input).await, expected, "{input}");
        }
        // Both programs crash on `rt_sigreturn`, which shows that their filters let it through.
        for program in [&quick, &ordinary] {
            let input = format!("{} 0", libc::SYS_rt_sigreturn);
            let (ending, _) = run(&mut cell, program, &input).await;
            let has_crashed = matches!(ending, Ending::Signalled(it) if it != libc::SIGSYS);
            assert!(has_crashed, "{ending:?}");
        }
        let fork = run(&mut cell, &quick, &format!("{} 0", libc::SYS_fork)).await;
        assert_eq!(fork.0, Ending::Signalled(libc::SIGSYS));
        assert_eq!(run(&mut cell, &quick, "").await, stack);

        // A program that turns out to have no fork server is started in the ordinary way.
        let broken = Executable {
            file: Arc::new(MemoryFile::executable(b"no program").unwrap()),
            forkable: Some(rjudge_sandbox::ForkableId::unused()),
            ..quick.clone()
        };
        let error = cell.run(broken.command(LIMITS)).await.unwrap_err();
        assert_eq!(error.0.matches("cannot run solution").count(), 1, "{error}");
    }
}

/// Assembly in a solution can put nearly anything in its object file.
async fn a_damaged_object_never_causes_a_panic(builder: &Builder) {
    let settings = BuildSettings::default();
    let source = Source::new("main.rs", A_BIT_OF_EVERYTHING);
    let unit = Unit::new(
        "main",
        Product::Program,
        Area::Solution,
        &source,
        &settings,
        GENEROUS_TIME,
    );
    let base = rustc::base(builder).await.unwrap();
    let base = super::Base::parse(&base).unwrap();
    let mut call = Call::prepare(builder, &unit, Stage::Object, None)
        .await
        .unwrap();
    let object = call
        .run(Edition::Rust2024)
        .await
        .unwrap()
        .ok()
        .unwrap()
        .objects
        .remove(0);
    let changes = prop::collection::vec((0..object.len(), any::<u8>()), 1..20);
    let mut runner = TestRunner::deterministic();
    let mut refusals = 0;
    for _ in 0..200 {
        let mut damaged = object.clone();
        for (offset, byte) in changes.new_tree(&mut runner).unwrap().current() {
            damaged[offset] = byte;
        }
        refusals += usize::from(super::link(&base, &[damaged], &[]).is_none());
    }
    assert!((1..200).contains(&refusals), "{refusals}");
}

/// Nothing else would fail if a new toolchain's names no longer matched those in `base_order.ld`.
async fn the_code_that_every_test_runs_is_together(builder: &Builder) {
    let bytes = rustc::base(builder).await.unwrap();
    let base = object::File::parse(&bytes[..]).unwrap();
    let common = base.section_by_name(".text.common").unwrap().index();
    for name in ["serve_if_asked", "lang_start_internal", "_int_malloc"] {
        let mut symbols = base.symbols();
        let symbol = symbols.find(|it| {
            it.kind() == SymbolKind::Text && it.name().is_ok_and(|full| full.contains(name))
        });
        assert_eq!(symbol.unwrap().section_index(), Some(common), "{name}");
    }
}

/// The system's C library may be updated while the cache keeps a program but loses its base.
async fn a_program_is_linked_again_to_another_base(cache: &Cache) {
    let text = "fn main() { print!(\"again\") }";
    let settings = BuildSettings::default();
    let first = Builder::new(None, cache.clone()).await.unwrap();
    build(&first, text, &settings).await.unwrap();
    let key = first.key("base", &[]);
    cache.put(&key, &super::with_id(b"not the same".to_vec()));
    let second = Builder::new(None, cache.clone()).await.unwrap();
    let program = build(&second, text, &settings).await.unwrap();
    let (_, output) = run(&mut cells().await[0], &program, "").await;
    assert_eq!(output, "again");
}

/// Nothing else would fail if the base lacked a part of the library of tests.
async fn tests_are_linked_quickly(builder: &Builder) {
    for history in [None, Some(History::named(b"edits"))] {
        let settings = BuildSettings::default();
        let source = Source::new(
            "lib.rs",
            format!("pub fn one() -> Vec<u8> {{ vec![1] }} // {history:?}"),
        );
        let recipe = CrateRecipe {
            name: "mine",
            source: &source,
            settings: &settings,
            has_tests_inside: false,
            fixed_modules: &[],
            model: None,
            variant: Variant::Plain,
            time: GENEROUS_TIME,
            history,
        };
        let own = build_crate(builder, recipe).await.unwrap().ok().unwrap();
        let recipe = TestRecipe {
            own: &own,
            tests: &Source::new(
                "tests.rs",
                "#[test] fn a() { assert_eq!(mine::one(), [1]) }",
            ),
            placement: Some(&Placement::Beside),
            settings: &settings,
            edition: None,
            model: None,
            hides_crate: false,
            time: GENEROUS_TIME,
        };
        let program = build_tests(builder, recipe, &[]).await.unwrap();
        assert!(program.executable.unwrap().forkable.is_some());
    }
}

/// The checks share one test, so that the base is built once.
#[tokio::test]
async fn the_quick_link_and_fork_servers_change_nothing_that_a_program_does() {
    let builders = Builders::new().await;
    programs_act_alike(&builders).await;
    unusual_programs_get_the_ordinary_link(&builders).await;
    forked_tests_are_as_confined_as_others(&builders).await;
    tests_are_linked_quickly(&builders.quick).await;
    a_damaged_object_never_causes_a_panic(&builders.quick).await;
    the_code_that_every_test_runs_is_together(&builders.quick).await;
    a_program_is_linked_again_to_another_base(builders.quick.cache()).await;
}
