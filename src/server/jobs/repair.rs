//! Notices a broken toolchain, and has the work that it failed on judged again after the repair.

use std::time::{Duration, Instant};

use super::engine_thread::EngineThread;
use super::queue::Queue;
use crate::error::Result;
use crate::monitoring::health::BrokerState;

const LOOK_EVERY: Duration = Duration::from_secs(2);
/// The server cannot see the toolchains of remote workers, so it tries their work again this often.
const REMOTE_RETRY: Duration = Duration::from_secs(30);

/// Runs until it is dropped.
pub async fn watch(queue: &Queue, engine: &EngineThread) {
    let mut last_retry = None;
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        if let Err(error) = look(queue, engine, &mut last_retry).await {
            tracing::warn!(?error, "cannot look for work that waits for the toolchain");
        }
    }
}

async fn look(
    queue: &Queue,
    engine: &EngineThread,
    last_retry: &mut Option<Instant>,
) -> Result<()> {
    let is_local = queue.vitals.lock().broker == BrokerState::Unused;
    let fault = if is_local {
        engine.toolchain_fault().await
    } else {
        None
    };
    let has_work = queue.store.has_work_awaiting_repair().await?;
    let is_broken = fault.is_some() || (has_work && !is_local);
    let was_broken = std::mem::replace(&mut queue.vitals.lock().has_broken_toolchain, is_broken);
    if is_broken && !was_broken {
        tracing::error!(fault, "the toolchain is broken");
    }
    let is_due = if is_local {
        fault.is_none()
    } else {
        last_retry.is_none_or(|last| last.elapsed() >= REMOTE_RETRY)
    };
    if has_work && is_due {
        queue.store.retry_after_repair().await?;
        queue.wake();
        *last_retry = Some(Instant::now());
    }
    Ok(())
}
