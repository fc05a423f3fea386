//! A cluster of three brokers, each of which is lost in turn.

use std::time::{Duration, Instant};

use async_nats::jetstream::{self, consumer, object_store, stream};

use crate::rig::{Batch, Broker, RIGHT, Site, WRONG, Worker, slowed};
use crate::support::eventually;

const STREAMS: [&str; 3] = ["rjudge", "OBJ_rjudge-bundles", "OBJ_rjudge-parcels"];
/// The manual promises that judging goes on within this time.
const PROMISE: Duration = Duration::from_secs(30);

/// Tries `work` until it gives something, as a cluster answers only once it has its leaders.
fn ask<T>(url: &str, what: &str, work: impl AsyncFn(jetstream::Context) -> Option<T>) -> T {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let mut answer = None;
    eventually(what, || {
        std::thread::sleep(Duration::from_millis(250));
        answer = runtime.block_on(async {
            let mut context = jetstream::new(async_nats::connect(url).await.ok()?);
            context.set_timeout(Duration::from_secs(2));
            work(context).await
        });
        answer.is_some()
    });
    answer.unwrap()
}

/// Makes what the first release made, with one copy of each, and a setting of an operator's.
fn create_unreplicated_streams(url: &str) {
    ask(url, "the streams exist", async |context| {
        let config = stream::Config {
            name: "rjudge".into(),
            description: Some("Ours".into()),
            subjects: vec!["rjudge.jobs.*".into(), "rjudge.results.*".into()],
            retention: stream::RetentionPolicy::WorkQueue,
            ..Default::default()
        };
        let stream = context.get_or_create_stream(config).await.ok()?;
        for name in ["jobs", "results"] {
            let config = consumer::pull::Config {
                durable_name: Some(name.into()),
                filter_subject: format!("rjudge.{name}.*"),
                ack_wait: Duration::from_secs(10),
                max_ack_pending: -1,
                ..Default::default()
            };
            stream.get_or_create_consumer(name, config).await.ok()?;
        }
        for name in ["rjudge-bundles", "rjudge-parcels"] {
            let config = object_store::Config {
                bucket: name.into(),
                ..Default::default()
            };
            context.create_object_store(config).await.ok()?;
        }
        Some(())
    });
}

fn wait_until_all_members_have_everything(url: &str) {
    let is_whole = |cluster: &Option<stream::ClusterInfo>| {
        let others = cluster.iter().flat_map(|cluster| &cluster.replicas);
        others.filter(|it| it.current && !it.offline).count() == 2
    };
    ask(url, "all members have everything", async |context| {
        for name in STREAMS {
            let stream = context.get_stream(name).await.ok()?;
            is_whole(&stream.cached_info().cluster).then_some(())?;
        }
        let queue = context.get_stream("rjudge").await.ok()?;
        for name in ["jobs", "results"] {
            is_whole(&queue.consumer_info(name).await.ok()?.cluster).then_some(())?;
        }
        Some(())
    });
}

fn addresses(members: &[Broker]) -> String {
    let urls: Vec<String> = members.iter().map(Broker::url).collect();
    urls.join(",")
}

#[test]
#[ignore = "needs nats-server"]
fn older_streams_are_replicated_and_then_any_member_can_be_lost() {
    let mut members = Broker::cluster();
    let queue = addresses(&members);
    create_unreplicated_streams(&members[0].url());
    let site = Site::teaching(&[], &["--queue", &queue]);
    let mut batch = Batch::submit(&site, 2);
    eventually("the streams are replicated", || {
        site.metric("rjudge_broker_replicas") == 3
    });
    let description = ask(&members[0].url(), "it answers", async |context| {
        let stream = context.get_stream("rjudge").await.ok()?;
        Some(stream.cached_info().config.description.clone())
    });
    assert_eq!(description.as_deref(), Some("Ours"));

    let _worker = Worker::start(&["--queue", &queue, "--jobs", "1"]);
    for (at, member) in members.iter_mut().enumerate() {
        wait_until_all_members_have_everything(&member.url());
        let in_flight = batch.client.submit("sum", &slowed(WRONG, 400));
        batch.expected.push((in_flight, "wrong-answer"));
        eventually("a job is under way", || {
            batch.client.state(in_flight)["status"] != "queued"
        });
        member.process.kill();
        let killed_at = Instant::now();
        // A source of this size goes through an object store.
        let large = format!("{RIGHT} // {}", "x".repeat(300_000));
        for source in [RIGHT, &large] {
            let id = batch.client.submit("sum", source);
            batch.expected.push((id, "accepted"));
        }
        let (resumed, _) = batch.expected[batch.expected.len() - 2];
        batch.client.report(resumed);
        let took = killed_at.elapsed();
        eprintln!("A new submission was judged {took:?} after member {at} was lost.");
        assert!(took < PROMISE, "{took:?}");
        batch.assert_each_is_judged_once(&site);
        site.wait_until_readiness_says("ready");
        member.process = Broker::launch(&member.home);
    }
}

#[test]
#[ignore = "needs nats-server"]
fn new_streams_on_a_cluster_are_replicated() {
    let members = Broker::cluster();
    let site = members[0].site(&[]);
    let _worker = members[1].worker();
    wait_until_all_members_have_everything(&members[2].url());
    let student = site.token_holder("student", "student");
    assert_eq!(student.judged("sum", RIGHT)["verdict"], "accepted");
}
