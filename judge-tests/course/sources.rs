//! The source that counted is on the pages, and is exported for other tools.

use crate::class::*;

#[test]
fn both_pages_show_the_source_that_counted_with_the_compilers_advice() {
    let course = course();
    course.write_all(
        "class/one",
        &[
            (
                "word_size.rs",
                "fn size(word: String) -> usize { let replaced = 0; replaced }",
            ),
            (
                "word_size (2).rs",
                "mod count;\npub fn size(word: String) -> usize { count::of(&word) }",
            ),
            (
                "count.rs",
                "// </script><b>\npub fn of(word: &str) -> usize { let spare = 1; word.len() }",
            ),
        ],
    );
    course.grade(&[]).exits(0);
    for page in ["out/report.html", "out/feedback/one.html"] {
        let html = course.read(page);
        for part in [
            "<span class=k>mod</span> count;",
            "<figcaption>count.rs</figcaption>",
            "&lt;/script&gt;&lt;b&gt;",
            "() }</code><p>unused variable: `spare`",
        ] {
            assert!(html.contains(part), "{part} is not in {page}");
        }
        assert!(!html.contains("replaced"), "{page}");
    }
}

#[test]
fn the_export_has_a_file_for_each_solution_and_leaves_other_files_alone() {
    let course = course();
    let with_module = "mod count;\npub fn size(word: String) -> usize { count::of(&word) }\n";
    let module = "pub fn of(word: &str) -> usize { word.len() }\n";
    course.write_all(
        "class",
        &[
            ("one/p1.rs", with_module),
            ("one/count.rs", module),
            ("two/echo.rs", RIGHT_ECHO),
        ],
    );
    course
        .write("out/sources/echo/mine.rs", "")
        .grade(&[])
        .exits(0);
    assert_eq!(course.read("out/sources/echo/two.rs"), RIGHT_ECHO);
    assert_eq!(
        course.read("out/sources/word-size/one.rs"),
        format!("{with_module}\n// The file count.rs\n{module}")
    );
    assert!(
        course
            .read("out/sources/word-size.starter.rs")
            .contains("fn size(word: String)")
    );

    std::fs::remove_dir_all(course.path("class/two")).unwrap();
    course.grade(&[]).exits(0);
    assert_eq!(
        files_under(&course.path("out/sources/echo")),
        [course.path("out/sources/echo/mine.rs")]
    );
    course
        .run(&["grade", "week.toml", "out/sources/echo", "--out", "out"])
        .exits(2)
        .says("would replace");
}
