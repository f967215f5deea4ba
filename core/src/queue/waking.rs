//! Wakes as many idle workers as there are keys, so that the others cost nothing.

use std::pin::pin;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use futures::future::select;
use tokio::sync::Notify;

use super::shared::{SharedQueue, Turn};
use crate::Result;

/// A worker that was woken may be cancelled, or its host may hang. After this long, all are woken.
const UNCLAIMED: Duration = Duration::from_millis(50);

impl SharedQueue {
    pub(crate) async fn next(self: &Arc<Self>) -> Result<Turn> {
        loop {
            if let Some(turn) = self.take()? {
                return Ok(turn);
            }
            self.ready().await;
        }
    }

    /// Waits until [`Self::take`] has a key or an error to give. It consumes nothing.
    pub(crate) async fn ready(self: &Arc<Self>) {
        self.timekeeper.get_or_init(|| {
            self.runtime.spawn(keep_time(Arc::downgrade(self), self.changed.clone()))
        });
        self.attention.during(self.becomes_ready()).await;
    }

    async fn becomes_ready(&self) {
        loop {
            let mut woken = pin!(self.available.notified());
            woken.as_mut().enable();
            match self.with(|it, now| (it.is_ready(now) || it.is_drained(), it.deadline())) {
                (true, _) => return,
                (_, Some(_)) => self.changed.notify_waiters(),
                (_, None) => {}
            }
            woken.await;
        }
    }
}

/// Watches the timers for all idle workers, and the keys that none of them comes for.
async fn keep_time(queue: Weak<SharedQueue>, changed: Arc<Notify>) {
    let mut unclaimed: Option<(Instant, u64)> = None;
    loop {
        let change = pin!(changed.notified());
        let Some(queue) = queue.upgrade() else { return };
        let (is_ready, deadline) = queue.with(|it, now| (it.is_ready(now), it.deadline()));
        let is_read = queue.attention.has_waiters();
        let taken = queue.taken.load(Ordering::SeqCst);
        unclaimed =
            unclaimed.filter(|(_, before)| *before == taken).or(Some((Instant::now(), taken)));
        unclaimed = unclaimed.filter(|_| is_ready && is_read);
        if unclaimed.take_if(|(since, _)| since.elapsed() >= UNCLAIMED).is_some() {
            queue.available.notify_waiters();
        }
        let runtime = queue.runtime.clone();
        drop(queue);
        let timer = pin!(runtime.sleep_until_some(deadline.filter(|_| is_read)));
        let limit = unclaimed.map(|(since, _)| UNCLAIMED.saturating_sub(since.elapsed()));
        runtime.within(limit, select(change, timer)).await;
    }
}
