//! The queue's order, its one result for each job, and what a result leaves stale, on a real database.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rjudge_engine::report::Audience;

use super::{Action, HandIn, JobState, Role, Settlement, Store, UserName};
use crate::common::moment::Moment;
use crate::error::Result;
use crate::jobs::job::{Code, Outcome};
use crate::jobs::worker_pool::Places;

const USERS: usize = 4;

/// Plays a list of steps. A step below [`USERS`] is a submission by that user. Any other step is a
/// worker that takes a job and answers twice.
async fn play(steps: &[usize]) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let store = crate::DataFolder::create(folder.path())?.store().await?;
    let version = serde_json::from_str("\"v\"")?;
    let code = Code::new(None, "", Default::default())?;
    store.add_bundle(&version, Vec::new()).await?;
    let mut lanes = Vec::new();
    for number in 0..USERS {
        let user = store
            .add_user(&UserName::new(&number.to_string(), "")?, Role::Student)
            .await?;
        lanes.push((user.id, std::collections::VecDeque::new()));
    }
    // How often each user has been served since each other one came to the front of their own lane.
    let mut overtaken = [[0; USERS]; USERS];
    for &step in steps {
        if let Some((user, waiting)) = lanes.get_mut(step) {
            waiting.push_back(
                store
                    .submit(HandIn {
                        user: *user,
                        problem: &step.to_string(),
                        version: &version,
                        code: &code,
                        time: Moment::now(),
                        spent_on: &[],
                    })
                    .await?,
            );
        } else if let Some(served) = serve_twice(&store).await? {
            let oldest = lanes[served].1.pop_front().unwrap();
            assert_eq!(store.results(oldest, Audience::Student, 9).await?.len(), 1);
            overtaken[served] = [0; USERS];
            for other in (0..USERS).filter(|other| *other != served && !lanes[*other].1.is_empty())
            {
                overtaken[other][served] += 1;
                assert!(
                    overtaken[other][served] <= 2,
                    "{served} went before {other} three times"
                );
            }
        } else {
            assert!(lanes.iter().all(|(_, waiting)| waiting.is_empty()));
        }
    }
    store.close().await;
    Ok(())
}

async fn serve_twice(store: &Store) -> Result<Option<usize>> {
    let Some(claimed) = store.claim(JobState::Running, Places(1)).await? else {
        return Ok(None);
    };
    let ticket = &claimed.job.ticket;
    let outcome = Outcome::judge_error("", "", "");
    assert!(store.finish(ticket, &outcome).await? && !store.finish(ticket, &outcome).await?);
    Ok(claimed.job.problem.parse().ok())
}

#[tokio::test]
async fn a_grade_stays_stale_if_a_change_overtakes_its_settlement() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let store = crate::DataFolder::create(folder.path())?.store().await?;
    let version = serde_json::from_str("\"v\"")?;
    store.add_bundle(&version, Vec::new()).await?;
    let user = store
        .add_user(&UserName::new("one", "")?, Role::Student)
        .await?;
    let work = HandIn {
        user: user.id,
        problem: "0",
        version: &version,
        code: &Code::new(None, "", Default::default())?,
        time: Moment::now(),
        spent_on: &[],
    };
    store.submit_for(work, &user, &Action::Retried).await?;
    let last = store.last_stale_mark().await?.unwrap();
    let (problem, mut stale) = store.stale_grades(last, 1).await?.unwrap();

    serve_twice(&store).await?;
    let settlement = Settlement {
        stale: stale.remove(0),
        entries: Vec::new(),
        moves: Vec::new(),
    };
    store.settle(&problem, &[settlement]).await?;

    let (_, again) = store.stale_grades(last, 1).await?.unwrap();
    assert!(again[0].change_id.is_some());
    store.close().await;
    Ok(())
}

proptest! {
    #![proptest_config(Config { cases: 6, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn users_take_turns(steps in prop::collection::vec(prop_oneof![Just(0), 0..USERS, Just(USERS)], 80)) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(play(&[steps, vec![USERS; 80]].concat())).unwrap();
    }
}
