//! Counts for Prometheus. No label holds anything that a user wrote.

use std::time::Duration;

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use rjudge_problem::Verdict;

use super::health::{BrokerState, Health};
use crate::common::moment::Moment;
use crate::error::{Context, Result};
use crate::store::{JobState, Store};

type Labelled<M, const COUNT: usize> = Family<[(&'static str, String); COUNT], M>;

pub struct Metrics {
    registry: Registry,
    pub submissions: Counter,
    results: Labelled<Counter, 1>,
    jobs: Labelled<Gauge, 1>,
    requests: Labelled<Counter, 2>,
    request_time: Histogram,
}

impl Default for Metrics {
    fn default() -> Self {
        let submissions: Counter = Counter::default();
        let results = Labelled::<Counter, 1>::default();
        let jobs = Labelled::<Gauge, 1>::default();
        let requests = Labelled::<Counter, 2>::default();
        let request_time = Histogram::new(exponential_buckets(0.003_125, 2.0, 12));
        let mut registry = Registry::with_prefix("rjudge");
        registry.register(
            "submissions",
            "Submissions that were accepted for judging",
            submissions.clone(),
        );
        registry.register(
            "results",
            "Reports that were stored, by verdict",
            results.clone(),
        );
        registry.register("jobs", "Unfinished jobs, by state", jobs.clone());
        registry.register(
            "http_requests",
            "Requests, by route and status",
            requests.clone(),
        );
        registry.register(
            "http_request_seconds",
            "Time to answer a request",
            request_time.clone(),
        );
        Self {
            registry,
            submissions,
            results,
            jobs,
            requests,
            request_time,
        }
    }
}

impl Metrics {
    pub fn count_result(&self, verdict: Verdict) {
        self.results
            .get_or_create(&[("verdict", verdict.to_string())])
            .inc();
    }

    pub fn count_request(&self, route: &str, status: u16, took: Duration) {
        self.requests
            .get_or_create(&[("route", route.to_owned()), ("status", status.to_string())])
            .inc();
        self.request_time.observe(took.as_secs_f64());
    }

    pub async fn render(&self, store: &Store, health: &Health) -> Result<String> {
        for (name, state) in [
            ("waiting", JobState::Waiting),
            ("offered", JobState::Offered),
            ("running", JobState::Running),
        ] {
            let count = store.count_jobs(state).await?;
            self.jobs
                .get_or_create(&[("state", name.to_owned())])
                .set(count.into());
        }
        let present = present_state(health, store.oldest_job().await?);
        let mut page = String::new();
        text::encode_registry(&mut page, &self.registry)
            .and_then(|()| text::encode(&mut page, &present))
            .doing("write the metrics")?;
        Ok(page)
    }
}

/// The gauges that are measured anew for each request.
fn present_state(health: &Health, oldest_job: Option<Moment>) -> Registry {
    let mut registry = Registry::with_prefix("rjudge");
    let mut gauge = |name: &str, help: &str, value: u64| {
        registry.register(name, help, ConstGauge::new(value));
    };
    gauge(
        "ready",
        "Whether the readiness check passes",
        health.troubles().is_empty().into(),
    );
    gauge(
        "queue_stalled_seconds",
        "How long there have been jobs but no worker at work",
        health.stalled_for.as_secs(),
    );
    let age = |came: Moment| Moment::now().timestamp().duration_since(came.timestamp());
    gauge(
        "oldest_job_seconds",
        "The age of the oldest unfinished submission or trial run",
        oldest_job.map_or(0, |came| age(came).as_secs().max(0).unsigned_abs()),
    );
    gauge(
        "disk_free_bytes",
        "The room left on the data folder's disk",
        health.free_disk.0,
    );
    gauge(
        "disk_size_bytes",
        "The size of the data folder's disk",
        health.whole_disk.0,
    );
    let replicas = match health.broker {
        BrokerState::Unused => return registry,
        BrokerState::Away => 0,
        BrokerState::Answering { replicas } => replicas as u64,
    };
    gauge(
        "broker_replicas",
        "The fewest copies that a stream is set to have, or 0 while the broker does not answer",
        replicas,
    );
    registry
}
