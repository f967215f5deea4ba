//! The handle on a work queue.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::subscription::resync;
use super::{FeedOptions, Watch};
use crate::controller::{EventReader, Filter};
use crate::queue::{Outcome, Priority, SharedQueue, Turn};
use crate::runtime::{LONGEST, Task};
use crate::store::Event;
use crate::{ErrorKind, Result};

/// Keys that wait for any number of workers.
///
/// - No key is with two workers at once, and any number of adds meanwhile cause one more turn.
/// - Changes go ahead of the initial list and of resyncs.
/// - After [`Self::close`], the keys in line are still handed out.
///
/// Clones are the same handle.
#[derive(Clone)]
pub struct Queue {
    queue: Arc<SharedQueue>,
    feeds: Arc<Mutex<Vec<Task>>>,
}

impl Queue {
    pub(super) fn new(queue: Arc<SharedQueue>) -> Self {
        Self { queue, feeds: Arc::default() }
    }

    /// Adds a key once `after` has passed. Of several delays, the one that ends first counts.
    pub fn add(&self, key: &str, after: Duration) -> Result<()> {
        self.queue.add_after(key, after.min(LONGEST))
    }

    /// Adds the key of each event that passes `when`, along with the event.
    ///
    /// Returns the number by which [`Work::feeds`] tells this feed from others.
    pub fn feed(&self, watch: &Watch, when: Option<Filter>, options: FeedOptions) -> Result<usize> {
        self.queue.check_open()?;
        let options = options.subscription();
        let watch = watch.clone();
        let queue = self.queue.clone();
        let period = options.resync_period()?;
        let reader = EventReader::open(watch.view(), options.mailbox(), &queue.runtime);
        let resync = period.map(|it| {
            resync(watch.runtime().clone(), watch.view().clone(), reader.mailbox.clone(), it)
        });
        let mut feeds = self.feeds.lock();
        let number = feeds.len();
        feeds.push(self.queue.runtime.spawn(async move {
            let _resync = resync.map(|resync| queue.runtime.spawn(resync));
            if let Err(error) = watch.watched().synced().await
                && error.kind() != ErrorKind::Closed
            {
                tracing::error!("the queue {:?} gets no events: {error}", queue.name);
            }
            while let Ok(mut events) = reader.next().await {
                if let Some(when) = &when {
                    let mut verdicts = when.verdicts(events.clone()).await;
                    events.retain(|_| verdicts.next() == Some(true));
                }
                let item = |event: Event| {
                    Some((event.key()?.to_owned(), Priority::of(&event), Some((number, event))))
                };
                queue.add_all(events.into_iter().filter_map(item));
            }
        }));
        Ok(number)
    }

    /// Waits until [`Self::take`] has work or an error to give. It consumes nothing.
    pub fn ready(
        &self,
        timeout: Option<Duration>,
    ) -> impl Future<Output = Result<()>> + Send + use<> {
        let queue = self.queue.clone();
        async move {
            let late = || {
                crate::Error::timeout(format!(
                    "no work came in time from the queue {:?}",
                    queue.name
                ))
            };
            queue.runtime.within(timeout, queue.ready()).await.ok_or_else(late)
        }
    }

    /// The next key, if one is due. It fails with [`ErrorKind::Closed`] once closed and drained.
    pub fn take(&self) -> Result<Option<Work>> {
        Ok(self.queue.take()?.map(Work::new))
    }

    /// Waits for the next key; `None` once it is closed and drained. Cancelling loses nothing.
    pub async fn next(&self) -> Option<Work> {
        self.queue.next().await.ok().map(Work::new)
    }

    /// How many keys are due and wait for a worker.
    pub fn depth(&self) -> usize {
        self.queue.depth()
    }

    /// Takes no more keys, and drops the delayed ones. Closing twice is harmless.
    pub fn close(&self) {
        self.queue.close();
        self.feeds.lock().clear();
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Queue({})", self.queue.name)
    }
}

/// One worker's turn with one key. Dropping it unfinished counts as a failure.
pub struct Work(Turn);

impl Work {
    fn new(mut turn: Turn) -> Self {
        turn.outcome = Outcome::Failed;
        Self(turn)
    }

    /// The key.
    pub fn key(&self) -> &str {
        &self.0.job.key
    }

    /// 1, plus the failures since the key was last done.
    pub fn attempt(&self) -> u32 {
        self.0.job.attempt
    }

    /// All of the key's events since it was last done, merged if the queue passed its budget.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.0.job.events.iter().map(|(_, event)| event)
    }

    /// The number of each event's feed.
    pub fn feeds(&self) -> impl Iterator<Item = usize> {
        self.0.job.events.iter().map(|(feed, _)| *feed)
    }

    /// Ends the turn, and forgets the key's events and failures.
    pub fn done(mut self) {
        self.0.outcome = Outcome::Done;
    }

    /// As [`Self::done`], and the key comes again after this long.
    pub fn requeue(mut self, after: Duration) {
        self.0.outcome = Outcome::Again(after.min(LONGEST));
    }

    /// Ends the turn as a failure. The key comes again after its backoff, with its events.
    pub fn retry(self) {}
}

impl fmt::Debug for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Work({})", self.key())
    }
}
