//! What the library exports.

use std::sync::Arc;

use rjudge::{Error, Judge, Options, Problem, Source, Verdict};

#[tokio::test(flavor = "multi_thread")]
async fn one_judge_serves_tasks_on_many_threads() {
    let judge = Arc::new(Judge::new(Options::default()).await.unwrap());
    let tasks = ["true", "false", "1"].map(|answer| {
        let judge = judge.clone();
        let problem = Problem::load("877").unwrap();
        let source = Source::new(
            "mine.rs",
            format!("fn stone_game(_: Vec<i32>) -> bool {{ {answer} }}"),
        );
        tokio::spawn(async move { judge.run(&problem, &source).await.unwrap().verdict })
    });
    for (task, verdict) in tasks.into_iter().zip([
        Verdict::Accepted,
        Verdict::WrongAnswer,
        Verdict::CompileError,
    ]) {
        assert_eq!(task.await.unwrap(), verdict);
    }
    assert!(matches!(Problem::load("none-such"), Err(Error::Problem(_))));
    assert!(!rjudge::solvers::predict_the_winner::by_table(&[
        0, 0, 7, 6, 5, 6, 1
    ]));
}
