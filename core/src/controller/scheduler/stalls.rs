//! Says which keys wait too long, and why.

use std::time::{Duration, Instant};

use super::{Scheduler, TermPhase};
use crate::queue::WorkQueue;
use crate::runtime::STUCK;

/// The key that has been due for longest.
pub(crate) struct Wait {
    pub key: String,
    pub time: Duration,
    pub reason: &'static str,
}

impl Scheduler {
    /// It looks only at the head of each line, as handlers may ask for the health in every call.
    pub(crate) fn longest_wait(&self, queue: &WorkQueue, now: Instant) -> Option<Wait> {
        let TermPhase::Working { since: began } = self.phase else { return None };
        let waiting = |key, reason| Some((queue.due_since(key)?, key, reason));
        let in_line = queue.first_in_line().filter_map(|key| waiting(key, "a worker"));
        let held = queue.first_held().filter_map(|(key, _)| waiting(key, "the caches"));
        let running = self.running.iter().filter_map(|(key, it)| match it.cancelled {
            Some(since) => Some((since, &**key, "its cancelled handler to end")),
            None => waiting(key, "its last reconcile to end"),
        });
        let (since, key, reason) = in_line.chain(held).chain(running).min()?;
        Some(Wait { key: key.to_owned(), time: now - since.max(began), reason })
    }

    pub(crate) fn overdue_keys(&self, queue: &WorkQueue, now: Instant) -> usize {
        let TermPhase::Working { since: began } = self.phase else { return 0 };
        let unqueued = self.running.iter().filter(|(key, _)| queue.due_since(key).is_none());
        let waits = queue.all_due_since().chain(unqueued.filter_map(|(_, it)| it.cancelled));
        waits.filter(|since| now - began.max(*since) >= STUCK).count()
    }

    /// One of the keys, if every worker has a handler that ignores its cancellation.
    pub(crate) fn deadlock(&self, now: Instant) -> Option<&str> {
        let is_stuck = |it: &super::Running| it.cancelled.is_some_and(|since| now - since >= STUCK);
        (!self.has_free_worker() && self.running.values().all(is_stuck)).then_some(())?;
        self.running.keys().map(|key| &**key).min()
    }
}
