//! The bundled games.

use crate::support::{Workspace, repository};

#[test]
fn the_even_odd_shortcut_comes_down_to_seven_small_numbers() {
    let solution = repository("problems/predict-the-winner/solutions/even-odd.rs");
    let report = Workspace::new()
        .run(&["run", "486", solution.to_str().unwrap(), "--format=json", "--search=60s"])
        .exits(1)
        .json();
    let nums = report["counterexample"]["input"]["nums"].as_array().unwrap();
    assert!(nums.len() == 7 && nums.iter().all(|number| number.as_i64().unwrap() <= 1), "{nums:?}");
    assert_eq!(report["counterexample"]["expected"], false);
}
