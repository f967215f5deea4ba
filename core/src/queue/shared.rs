//! A work queue that tasks share, on a clock and with metrics.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use prometheus::{Histogram, IntCounter};
use tokio::sync::Notify;

use super::causes::CauseType;
use super::events::FeedEvent;
use super::priority::Priority;
use super::state::{Job, Outcome, QueueSettings, WorkQueue};
use crate::metrics::{Metrics, Series};
use crate::runtime::{Attention, Busy, Runtime, Task};
use crate::{Error, Result};

/// A retry that is this near counts as work under way.
const PROMPT_RETRY: Duration = Duration::from_millis(100);

pub(crate) struct SharedQueue {
    pub name: String,
    pub runtime: Runtime,
    state: Mutex<WorkQueue>,
    /// Signalled on every change, for the one task that keeps the queue's time.
    pub changed: Arc<Notify>,
    /// Signalled once for each key that joins the line.
    pub(super) available: Notify,
    pub(super) timekeeper: OnceLock<Task>,
    pub(super) taken: AtomicU64,
    pub attention: Attention,
    /// `None` once it is closed.
    series: Mutex<Option<Series>>,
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
        metrics: &Arc<Metrics>,
    ) -> Arc<Self> {
        let labels = &[name, name];
        runtime.activity.clone().track(Self {
            attention: Attention::default(),
            name: name.to_owned(),
            runtime,
            state: Mutex::new(WorkQueue::new(settings)),
            changed: Arc::default(),
            available: Notify::new(),
            timekeeper: OnceLock::new(),
            taken: AtomicU64::new(0),
            series: Mutex::new(Some(metrics.keep_series(name))),
            adds: metrics.queue_adds.with_label_values(labels),
            retries: metrics.queue_retries.with_label_values(labels),
            waiting: metrics.queue_wait.with_label_values(labels),
            working: metrics.queue_work.with_label_values(labels),
        })
    }

    pub(crate) fn with<T>(&self, change: impl FnOnce(&mut WorkQueue, Instant) -> T) -> T {
        let mut state = self.state.lock();
        let adds = state.adds;
        let depth = state.depth();
        let result = change(&mut state, self.runtime.now());
        self.adds.inc_by(state.adds - adds);
        let joined = state.depth().saturating_sub(depth);
        let is_drained = state.is_drained();
        drop(state);
        if is_drained {
            self.available.notify_waiters();
        } else if self.timekeeper.get().is_some() {
            (0..joined).for_each(|_| self.available.notify_one());
        }
        result
    }

    fn update(&self, change: impl FnOnce(&mut WorkQueue, Instant)) {
        self.with(change);
        self.changed.notify_waiters();
    }

    pub(crate) fn add_all<K: AsRef<str>>(
        &self,
        keys: impl IntoIterator<Item = (K, Priority, Option<FeedEvent>)>,
    ) {
        self.update(|queue, now| {
            keys.into_iter()
                .for_each(|(key, priority, event)| queue.add(key.as_ref(), priority, event, now));
        });
    }

    /// As [`Self::add_all`], for keys with no event.
    pub(crate) fn add_for<'a>(
        &self,
        keys: impl IntoIterator<Item = &'a str>,
        priority: Priority,
        cause: CauseType,
    ) {
        self.update(|queue, now| {
            for key in keys {
                queue.add(key, priority, None, now);
                queue.note(key, cause);
            }
        });
    }

    pub(crate) fn add_after(&self, key: &str, wait: Duration) -> Result<()> {
        self.check_open()?;
        self.update(|queue, now| match wait {
            Duration::ZERO => {
                queue.add(key, Priority::Change, None, now);
                queue.note(key, CauseType::Enqueued);
            }
            _ => queue.add_at(key, now + wait),
        });
        Ok(())
    }

    pub(crate) fn check_open(&self) -> Result<()> {
        if self.state.lock().is_closed() { Err(self.closed()) } else { Ok(()) }
    }

    pub(crate) fn take(self: &Arc<Self>) -> Result<Option<Turn>> {
        // Keys whose timers are due must join the line by themselves, so that each wakes a worker.
        self.with(WorkQueue::is_ready);
        // Both under one lock, so that they agree.
        let (job, drained) = self.with(|queue, now| (queue.pop(now), queue.is_drained()));
        let Some(job) = job else { return if drained { Err(self.closed()) } else { Ok(None) } };
        self.taken.fetch_add(1, Ordering::SeqCst);
        self.count_start(&job);
        Ok(Some(Turn { queue: self.clone(), began: Instant::now(), job, outcome: Outcome::Unrun }))
    }

    pub(crate) fn count_start(&self, job: &Job) {
        self.waiting.observe(job.waited.as_secs_f64());
    }

    pub(crate) fn count_end(&self, began: Instant, outcome: Outcome) {
        if outcome != Outcome::Unrun {
            self.working.observe(began.elapsed().as_secs_f64());
            self.retries.inc_by(u64::from(!matches!(outcome, Outcome::Done | Outcome::GaveUp)));
        }
        self.attention.note();
    }

    pub(crate) fn close(&self) {
        self.update(|queue, _| queue.close());
        self.series.lock().take();
    }

    pub(crate) fn depth(&self) -> usize {
        self.with(|queue, now| if queue.is_ready(now) { queue.depth() } else { 0 })
    }

    /// Adds to the gauges that are worked out only when somebody looks.
    pub(crate) fn measure(&self, metrics: &Metrics) {
        if self.series.lock().is_none() {
            return;
        }
        let ages: Vec<_> = self.with(|queue, now| {
            queue.running().map(|(_, since)| (now - since).as_secs_f64()).collect()
        });
        let labels = &[&self.name, &self.name];
        metrics.queue_depth.with_label_values(labels).add(self.depth() as f64);
        metrics.queue_unfinished.with_label_values(labels).add(ages.iter().sum());
        let longest = metrics.queue_longest.with_label_values(labels);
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
        queue.count_end(*began, *outcome);
        queue.update(|state, now| state.finish(&job.key, *outcome, now));
    }
}
