//! The workers that the server has heard from lately.

use std::collections::HashMap;
use std::time::Instant;

use super::broker::{HEARTBEAT, WorkerCard};
use crate::common::locked::Locked;
use crate::jobs::worker_pool::Places;

/// An idle worker says nothing, so there are always a few jobs on offer beyond the known places.
const SPARE_PLACES: u32 = 2;
const MISSED_HEARTBEATS: u32 = 3;

#[derive(Default)]
pub struct ActiveWorkers(Locked<HashMap<String, (Places, Instant)>>);

impl ActiveWorkers {
    /// Returns whether the worker is new.
    pub fn note(&self, card: WorkerCard) -> bool {
        let entry = (card.places, Instant::now());
        self.0.lock().insert(card.id, entry).is_none()
    }

    /// How many jobs to hand out so that every worker is busy.
    pub fn places(&self) -> Places {
        let mut workers = self.0.lock();
        workers.retain(|_, (_, heard)| heard.elapsed() < HEARTBEAT * MISSED_HEARTBEATS);
        let places = workers.values().map(|(places, _)| places.0);
        Places(places.fold(SPARE_PLACES, u32::saturating_add))
    }
}
