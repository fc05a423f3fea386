mod common;

use common::run;

#[test]
fn reads_the_file_that_is_named() {
    std::fs::write("scores.txt", "green 9\nred 9\nblue 2\n").unwrap();
    let (status, output, _) = run(&["scores.txt"], "grey 1\n");
    assert_eq!((status, output.as_str()), (Some(0), "green\n"));
}

#[test]
fn no_lines_print_nothing() {
    assert_eq!(run(&[], ""), (Some(0), String::new(), String::new()));
}

#[test]
fn a_missing_file_is_an_error() {
    let (status, output, error) = run(&["nowhere.txt"], "");
    assert_eq!((status, output.as_str()), (Some(1), ""));
    assert!(error.contains("nowhere.txt"));
}

#[test]
fn a_bad_line_is_an_error() {
    let (status, output, error) = run(&[], "red many\nblue 1\n");
    assert_eq!((status, output.as_str()), (Some(1), ""));
    assert!(error.contains("line 1"));
}
