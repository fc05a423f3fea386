mod common;

use common::run;

#[test]
fn reads_standard_input() {
    let (status, output, _) = run(&[], "red 3\nblue 7\n");
    assert_eq!(output, "blue\n");
    assert_eq!(status, Some(0));
}

#[test]
fn names_a_bad_line() {
    let (_, _, error) = run(&[], "red 3\nblue\n");
    assert!(error.contains("line 2"), "standard error has {error:?}");
}
