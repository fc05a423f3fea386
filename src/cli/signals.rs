//! The signals that ask rjudge to stop.

use rjudge_sandbox::signal::is_ignored;
use tokio::signal::unix::{SignalKind, signal};

/// The signals that ask the judge to stop. A hang-up that `nohup` has switched off stays off.
pub fn stop_signals() -> Vec<SignalKind> {
    let hears_hangup = !is_ignored(libc::SIGHUP);
    [SignalKind::interrupt(), SignalKind::terminate()]
        .into_iter()
        .chain(hears_hangup.then(SignalKind::hangup))
        .collect()
}

/// The number of the first such signal. It listens from the call on, not from the first poll.
pub fn interruption() -> std::io::Result<impl Future<Output = i32>> {
    let listen = |kind: SignalKind| {
        let mut arrivals = signal(kind)?;
        Ok(Box::pin(async move {
            arrivals.recv().await;
            kind.as_raw_value()
        }))
    };
    let listeners = stop_signals()
        .into_iter()
        .map(listen)
        .collect::<std::io::Result<Vec<_>>>()?;
    Ok(async { futures_util::future::select_all(listeners).await.0 })
}
