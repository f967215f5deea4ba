//! A work queue that tasks share, on a clock and with metrics.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::select;
use parking_lot::Mutex;
use prometheus::{Histogram, IntCounter};
use tokio::sync::Notify;

use super::state::{Job, WorkQueue};
use super::{Fed, Outcome, Priority, QueueSettings};
use crate::instruments::Instruments;
use crate::runtime::{Attention, Busy, Runtime};
use crate::{Error, Result};

/// A retry that is this near counts as work under way.
const PROMPT_RETRY: Duration = Duration::from_millis(100);

pub(crate) struct SharedQueue {
    pub name: String,
    pub runtime: Runtime,
    state: Mutex<WorkQueue>,
    changed: Notify,
    attention: Attention,
    adds: IntCounter,
    retries: IntCounter,
    waiting: Histogram,
    working: Histogram,
}

/// One worker's hold on one key. Dropping it gives the key back, with `outcome`.
pub(crate) struct Turn {
    queue: Arc<SharedQueue>,
    began: Instant,
    pub job: Job,
    pub outcome: Outcome,
}

impl SharedQueue {
    pub(crate) fn new(
        name: &str,
        settings: QueueSettings,
        runtime: Runtime,
        instruments: &Instruments,
    ) -> Arc<Self> {
        let labels = &[name, name];
        runtime.activity.clone().track(Self {
            attention: Attention::default(),
            name: name.to_owned(),
            runtime,
            state: Mutex::new(WorkQueue::new(settings)),
            changed: Notify::new(),
            adds: instruments.queue_adds.with_label_values(labels),
            retries: instruments.queue_retries.with_label_values(labels),
            waiting: instruments.queue_wait.with_label_values(labels),
            working: instruments.queue_work.with_label_values(labels),
        })
    }

    fn with<T>(&self, change: impl FnOnce(&mut WorkQueue, Instant) -> T) -> T {
        let mut state = self.state.lock();
        let before = state.adds;
        let result = change(&mut state, self.runtime.now());
        self.adds.inc_by(state.adds - before);
        result
    }

    fn update(&self, change: impl FnOnce(&mut WorkQueue, Instant)) {
        self.with(change);
        self.changed.notify_waiters();
    }

    pub(crate) fn add_all<K: AsRef<str>>(
        &self,
        keys: impl IntoIterator<Item = (K, Priority, Option<Fed>)>,
    ) {
        self.update(|queue, now| {
            keys.into_iter()
                .for_each(|(key, priority, event)| queue.add(key.as_ref(), priority, event, now));
        });
    }

    pub(crate) fn add_after(&self, key: &str, wait: Duration) -> Result<()> {
        self.check_open()?;
        self.update(|queue, now| match wait {
            Duration::ZERO => queue.add(key, Priority::Change, None, now),
            _ => queue.add_at(key, now + wait),
        });
        Ok(())
    }

    pub(crate) fn check_open(&self) -> Result<()> {
        if self.state.lock().is_closed() { Err(self.closed()) } else { Ok(()) }
    }

    /// Waits until [`Self::take`] has a key or an error to give. It consumes nothing.
    pub(crate) async fn ready(&self) {
        self.attention.during(self.becomes_ready()).await;
    }

    async fn becomes_ready(&self) {
        loop {
            let changed = std::pin::pin!(self.changed.notified());
            match self
                .with(|queue, now| (queue.is_ready(now) || queue.is_drained(), queue.deadline()))
            {
                (true, _) => return,
                (_, Some(due)) => {
                    select(changed, std::pin::pin!(self.runtime.sleep_until(due))).await;
                }
                (_, None) => changed.await,
            }
        }
    }

    pub(crate) fn take(self: &Arc<Self>) -> Result<Option<Turn>> {
        let (job, drained) = self.with(|queue, now| (queue.pop(now), queue.is_drained()));
        if drained {
            // Other workers may be waiting for what was the last key.
            self.changed.notify_waiters();
        }
        let Some(job) = job else { return if drained { Err(self.closed()) } else { Ok(None) } };
        self.waiting.observe(job.waited.as_secs_f64());
        Ok(Some(Turn { queue: self.clone(), began: Instant::now(), job, outcome: Outcome::Unrun }))
    }

    pub(crate) async fn next(self: &Arc<Self>) -> Result<Turn> {
        loop {
            if let Some(turn) = self.take()? {
                return Ok(turn);
            }
            self.ready().await;
        }
    }

    pub(crate) fn close(&self) {
        self.update(|queue, _| queue.close());
    }

    pub(crate) fn depth(&self) -> usize {
        self.with(|queue, now| if queue.is_ready(now) { queue.depth() } else { 0 })
    }

    /// Adds to the gauges that are worked out only when somebody looks.
    pub(crate) fn measure(&self, instruments: &Instruments) {
        let ages: Vec<_> = self.with(|queue, now| {
            queue.running().map(|(_, since)| (now - since).as_secs_f64()).collect()
        });
        let labels = &[&self.name, &self.name];
        instruments.queue_depth.with_label_values(labels).add(self.depth() as f64);
        instruments.queue_unfinished.with_label_values(labels).add(ages.iter().sum());
        let longest = instruments.queue_longest.with_label_values(labels);
        longest.set(ages.into_iter().fold(longest.get(), f64::max));
    }

    fn closed(&self) -> Error {
        Error::closed(&format!("the queue {:?}", self.name))
    }
}

impl Busy for SharedQueue {
    fn pending(&self) -> Vec<String> {
        let is_read = self.attention.is_paid();
        self.with(|queue, now| {
            queue.is_ready(now);
            let waiting = queue.due_by(now + PROMPT_RETRY).filter(|_| is_read);
            let keys = queue.running().map(|(key, _)| key).chain(waiting);
            keys.take(10).map(|key| format!("{:?} is busy with {key}", self.name)).collect()
        })
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let Self { queue, began, job, outcome } = self;
        if *outcome != Outcome::Unrun {
            queue.working.observe(began.elapsed().as_secs_f64());
            queue.retries.inc_by(u64::from(*outcome != Outcome::Done));
        }
        queue.attention.note();
        queue.update(|state, now| state.finish(&job.key, *outcome, now));
    }
}
