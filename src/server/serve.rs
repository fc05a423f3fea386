//! Starts the parts of a server, and stops them in order.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rjudge_problem::catalogue::ProblemFile;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::common::moment::Moment;
use super::data_folder::DataFolder;
use super::error::{Context, Error, Result};
use super::jobs::engine_thread::{EngineSettings, EngineThread};
use super::jobs::local_workers::LocalWorkers;
use super::jobs::queue::Queue;
use super::jobs::repair;
use super::jobs::worker_pool::{self, Places};
use super::monitoring::health::BrokerState;
use super::monitoring::metrics::Metrics;
use super::nats::{self, BrokerSettings};
use super::publish::Publisher;
use super::published::bundle_cache::BundleCache;
use super::remote::connections::Connections;
use super::store::{Quota, Store};
use super::web::{self, App, RateLimits};

/// How long the first visitors wait for the folder's problems to be verified.
const FIRST_READING: Duration = Duration::from_secs(30);
const SETTLE_EVERY: Duration = Duration::from_secs(1);
const TIDY_EVERY: Duration = Duration::from_secs(10 * 60);

pub struct Settings {
    pub data: PathBuf,
    pub listen: String,
    /// The address at which users reach the site, without a slash at the end.
    pub public_url: Option<String>,
    pub problems: Option<PathBuf>,
    /// The problems that come with the judge.
    pub bundled: Vec<ProblemFile>,
    /// The assignment file of the course that they make up.
    pub bundled_course: &'static str,
    pub offers_bundled: bool,
    pub submissions_per_minute: NonZeroU32,
    pub quota: Quota,
    pub engine: EngineSettings,
    pub broker: Option<BrokerSettings>,
}

/// What to tell the person who started the server.
pub struct Greeting {
    pub url: String,
    pub first_instructor_link: Option<String>,
}

async fn tidy(store: &Store) {
    loop {
        let trials = store.forget_old_trials().await;
        let credentials = store.forget_expired_credentials().await;
        if let Err(error) = trials.and(credentials) {
            tracing::warn!(?error, "cannot tidy the database");
        }
        tokio::time::sleep(TIDY_EVERY).await;
    }
}

/// Spreads the work of the ledger over time, so that a gradebook finds little left to do.
async fn keep_grades_settled(publisher: &Publisher) {
    loop {
        if let Err(error) = publisher.hold().await {
            tracing::warn!(?error, "cannot bring the grades up to date");
        }
        tokio::time::sleep(SETTLE_EVERY).await;
    }
}

fn problems_folder(path: &Path) -> Result<PathBuf> {
    let real = path.canonicalize().ok().filter(|real| real.is_dir());
    real.ok_or_else(|| {
        Error::Invalid(format!(
            "there is no folder {}; check --problems",
            path.display()
        ))
    })
}

/// Runs the server until `stop` is cancelled.
pub async fn serve(
    settings: Settings,
    stop: CancellationToken,
    greet: impl FnOnce(Greeting),
) -> Result<()> {
    let folder = settings
        .problems
        .as_deref()
        .map(problems_folder)
        .transpose()?;
    let is_new = !settings.data.exists();
    let data = DataFolder::create(&settings.data)?;
    let private = folder
        .iter()
        .cloned()
        .chain([data.path().to_owned()])
        .collect();
    let running = EngineThread::start(settings.engine, private)
        .await
        .inspect_err(|_| {
            if is_new {
                let _ = std::fs::remove_dir(data.path());
            }
        })?;
    let lock = data.lock()?;
    let listener = TcpListener::bind(&settings.listen).await.map_err(|error| {
        Error::Invalid(format!(
            "cannot listen on {}: {error}; choose another --listen HOST:PORT",
            settings.listen
        ))
    })?;
    let address = listener.local_addr().doing("listen")?;
    let broker = match &settings.broker {
        Some(broker) => Some((broker.connect().await?, &broker.name)),
        None => None,
    };

    let store = data.store().await?.with_quota(settings.quota);
    let bundle_cache = Arc::new(BundleCache::new(data.fresh_scratch(&lock)?));
    let metrics = Arc::new(Metrics::default());
    let queue = Arc::new(Queue::new(store.clone(), metrics.clone()));
    if broker.is_some() {
        queue.vitals.lock().broker = BrokerState::Away;
    }
    let publisher = Publisher::open(
        store.clone(),
        bundle_cache.clone(),
        running.engine.clone(),
        &settings.bundled,
        settings.offers_bundled,
    )
    .await?;
    let limits = RateLimits::new(settings.submissions_per_minute);
    let public_url = settings.public_url.clone();
    let app = Arc::new(App {
        store: store.clone(),
        queue: queue.clone(),
        publisher,
        engine: running.engine.clone(),
        metrics,
        limits,
        replies: web::Replies::default(),
        turns: Default::default(),
        claims: Default::default(),
        bundled_course: toml::from_str(settings.bundled_course).doing("read the bundled course")?,
        proposals: Default::default(),
        connections: Connections::new(store.clone()),
        public_url,
        data: data.path().to_owned(),
    });
    if !address.ip().is_loopback() && !app.is_https() {
        tracing::warn!(
            "passwords cross the network in the clear; add a TLS proxy, and name it with --public-url"
        );
    }
    let url = settings
        .public_url
        .unwrap_or_else(|| format!("http://{address}"));
    let invitation = store.invite_first_instructor().await?;
    let first_instructor_link = invitation.map(|secret| format!("{url}/join/{}", secret.expose()));

    let read_once = CancellationToken::new();
    let watching = async {
        match &folder {
            Some(folder) => app.publisher.watch(folder, read_once.clone()).await,
            None => read_once.cancel(),
        }
    };
    let answering = async {
        stop.run_until_cancelled(tokio::time::timeout(FIRST_READING, read_once.cancelled()))
            .await;
        if let Err(error) = app.publisher.make_up_for_downtime().await {
            tracing::error!(?error, "cannot give exams the time of the last outage back");
        }
        tracing::info!(%address, data = %data.path().display(), "listening");
        greet(Greeting {
            url,
            first_instructor_link,
        });
        tokio::join!(
            web::listen(listener, app.clone(), stop.clone()),
            stop.run_until_cancelled(app.publisher.keep_heartbeat())
        );
        if let Err(error) = store.set_heartbeat(Moment::now()).await {
            tracing::warn!(?error, "cannot store the heartbeat");
        }
    };
    let judging = async {
        if let Some((client, name)) = &broker {
            stop.run_until_cancelled(nats::dispatch(&queue, client, name))
                .await;
            return Ok(());
        }
        // A job that was running when the last server died may have caused that, so its attempt
        // counts.
        store
            .recall_jobs(false)
            .await
            .inspect_err(|_| stop.cancel())?;
        let places = Places::for_processors(running.jobs);
        let workers = LocalWorkers {
            queue: queue.clone(),
            bundle_cache,
            engine: running.engine.clone(),
            places,
        };
        worker_pool::work(Arc::new(workers), places, stop.clone()).await;
        store.recall_jobs(true).await
    };
    let Connections {
        outbox, services, ..
    } = &app.connections;
    let (judged, ..) = tokio::join!(
        judging,
        answering,
        stop.run_until_cancelled(watching),
        stop.run_until_cancelled(queue.watch_for_stalls()),
        stop.run_until_cancelled(repair::watch(&queue, &running.engine)),
        stop.run_until_cancelled(keep_grades_settled(&app.publisher)),
        stop.run_until_cancelled(outbox.run(&store, &app.publisher, services)),
        stop.run_until_cancelled(tidy(&store))
    );
    drop(running);
    store.close().await;
    tracing::info!("stopped");
    judged
}
