//! Processor slots, shared fairly among the parties that ask for them.
//!
//! A free slot goes to the waiting party that has held slots for the least time. One party's
//! requests are served in order. Nothing that holds a slot is ever interrupted or joined by
//! another, so sharing changes when a test runs and never how it runs.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use tokio::time::Instant;

/// A party that has been away may use this much time before those that have been busy get a turn.
const HEAD_START: Duration = Duration::from_secs(5);
/// Between two tests a party asks for nothing, and would lose its slot to one long run after
/// another. So the slot waits for it, for this fraction of the next party's longest run.
const PAUSE_DIVISOR: u32 = 20;
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

tokio::task_local! {
    static PARTY: Party;
}

/// Someone for whom work is done. Work that is done for nobody in particular has the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Party(Option<i64>);

impl Party {
    pub fn numbered(number: i64) -> Self {
        Self(Some(number))
    }

    /// Does `work`, and counts every slot that it takes against this party.
    pub async fn account_for<T>(self, work: impl Future<Output = T>) -> T {
        PARTY.scope(self, work).await
    }
}

struct Request {
    count: usize,
    made_at: Instant,
    reply: oneshot::Sender<Slot>,
}

#[derive(Default)]
struct Account {
    used: Duration,
    longest_run: Duration,
    released_at: Option<Instant>,
    holding: usize,
    waiting: VecDeque<Request>,
}

#[derive(Default)]
struct Ledger {
    free: usize,
    accounts: HashMap<Party, Account>,
    /// What a party that has always been busy has used. It never goes back.
    level: Duration,
    /// When the slots are next dealt because a pause ends.
    alarm: Option<Instant>,
}

enum Step {
    Grant(Party, Request),
    PauseUntil(Instant),
    Wait,
}

impl Ledger {
    /// Nobody counts as having used less than this, so that nobody saves up time.
    fn floor(&self) -> Duration {
        self.level.saturating_sub(HEAD_START)
    }

    fn add(&mut self, party: Party, request: Request) {
        let floor = self.floor();
        let account = self.accounts.entry(party).or_default();
        account.used = account.used.max(floor);
        account.waiting.push_back(request);
    }

    fn release(&mut self, party: Party, count: usize, held_for: Duration) {
        let used = held_for * count as u32;
        self.free += count;
        // The level rises even while only newcomers run, so that they cannot starve the others.
        let accounts = self.accounts.values();
        let busy = accounts.filter(|it| it.holding > 0 || !it.waiting.is_empty());
        self.level += used / busy.count().max(1) as u32;
        let account = self.accounts.entry(party).or_default();
        account.holding -= count;
        account.used += used;
        account.longest_run = account.longest_run.max(held_for);
        account.released_at = Some(Instant::now());
        let floor = self.floor();
        self.accounts.retain(|other, it| {
            *other == party || it.used > floor || it.holding > 0 || !it.waiting.is_empty()
        });
    }

    fn next_step(&mut self) -> Step {
        for account in self.accounts.values_mut() {
            while account
                .waiting
                .pop_front_if(|it| it.reply.is_closed())
                .is_some()
            {}
        }
        let next = self
            .accounts
            .iter()
            .filter_map(|(party, account)| Some((*party, account, account.waiting.front()?)))
            .min_by_key(|(_, account, request)| (account.used, request.made_at))
            .filter(|(.., request)| request.count <= self.free);
        let Some((party, account, request)) = next else {
            return Step::Wait;
        };
        let pause = (account.longest_run / PAUSE_DIVISOR).min(LONGEST_PAUSE);
        let now = Instant::now();
        let expected = self
            .accounts
            .values()
            .filter(|other| other.used < account.used)
            .filter_map(|other| Some(other.released_at? + pause))
            .filter(|until| *until > now);
        if request.count + expected.clone().count() > self.free {
            return expected.min().map_or(Step::Wait, Step::PauseUntil);
        }
        let account = self.accounts.entry(party).or_default();
        let Some(request) = account.waiting.pop_front() else {
            return Step::Wait;
        };
        account.holding += request.count;
        self.free -= request.count;
        self.level = self.level.max(account.used);
        Step::Grant(party, request)
    }
}

#[derive(Clone)]
pub struct Slots(Arc<Mutex<Ledger>>);

/// The right to use some processors, until it is dropped.
pub struct Slot {
    slots: Slots,
    party: Party,
    count: usize,
    granted_at: Instant,
}

impl Drop for Slot {
    fn drop(&mut self) {
        let held_for = self.granted_at.elapsed();
        self.slots
            .ledger()
            .release(self.party, self.count, held_for);
        self.slots.deal();
    }
}

/// Deals again when a request is given up, as it may have held up the others.
struct Waiting<'a> {
    slots: &'a Slots,
    answer: oneshot::Receiver<Slot>,
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.answer.close();
        self.slots.deal();
    }
}

impl Slots {
    pub fn new(count: usize) -> Self {
        Self(Arc::new(Mutex::new(Ledger {
            free: count,
            ..Ledger::default()
        })))
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for `count` slots, which must be no more than there are.
    pub async fn take(&self, count: usize) -> Option<Slot> {
        let party = PARTY.try_get().unwrap_or_default();
        let (reply, answer) = oneshot::channel();
        let request = Request {
            count,
            made_at: Instant::now(),
            reply,
        };
        self.ledger().add(party, request);
        self.deal();
        let mut waiting = Waiting {
            slots: self,
            answer,
        };
        (&mut waiting.answer).await.ok()
    }

    fn deal(&self) {
        loop {
            // The ledger is unlocked before the answer is sent, as a slot that nobody takes is
            // released at once.
            let step = self.ledger().next_step();
            match step {
                Step::Grant(party, Request { count, reply, .. }) => drop(reply.send(Slot {
                    slots: self.clone(),
                    party,
                    count,
                    granted_at: Instant::now(),
                })),
                Step::PauseUntil(time) => return self.deal_at(time),
                Step::Wait => return,
            }
        }
    }

    fn deal_at(&self, time: Instant) {
        let is_new = self.ledger().alarm.replace(time) != Some(time);
        if is_new && let Ok(runtime) = tokio::runtime::Handle::try_current() {
            let slots = self.clone();
            runtime.spawn(async move {
                tokio::time::sleep_until(time).await;
                slots.deal();
            });
        }
    }
}
