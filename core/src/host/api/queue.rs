//! Work queues.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::{Calls, Watch};
use crate::Result;
use crate::facade::{self, FeedOptions};
use crate::host::arguments::Timeout;
use crate::store::Event;

pub(crate) struct Queue {
    pub(super) queue: facade::Queue,
    /// A host's collector must not drop a cluster whose queue is in use.
    pub(super) _cluster: facade::Cluster,
}

/// A key that was handed out, and the hold on it.
pub(crate) struct Turn {
    pub key: String,
    pub attempt: u32,
    pub events: Vec<Event>,
    /// The number of each event's feed.
    pub feeds: Vec<usize>,
    pub work: Work,
}

impl Queue {
    pub fn add(&self, key: String, after: Duration) -> Result<()> {
        self.queue.add(&key, after)
    }

    /// Gives the feed's number.
    pub fn feed(
        &self,
        watch: Arc<Watch>,
        filter: Option<Arc<Calls>>,
        options: FeedOptions,
    ) -> Result<usize> {
        self.queue.feed(&watch.watch, filter.map(Calls::role).transpose()?, options)
    }

    /// Waits until `take` has work or an error to give. It consumes nothing.
    pub async fn ready(&self, timeout: Option<Timeout>) -> Result<()> {
        self.queue.ready(timeout.map(|it| it.0)).await
    }

    pub fn take(&self) -> Result<Option<Turn>> {
        Ok(self.queue.take()?.map(|work| Turn {
            key: work.key().to_owned(),
            attempt: work.attempt(),
            events: work.events().cloned().collect(),
            feeds: work.feeds().collect(),
            work: Work(Mutex::new(Some(work))),
        }))
    }

    pub fn depth(&self) -> usize {
        self.queue.depth()
    }

    pub fn close(&self) {
        self.queue.close();
    }
}

/// Only the first way of ending it counts.
pub(crate) struct Work(Mutex<Option<facade::Work>>);

impl Work {
    pub fn done(&self) {
        self.0.lock().take().into_iter().for_each(facade::Work::done);
    }

    pub fn requeue(&self, after: Duration) {
        self.0.lock().take().into_iter().for_each(|work| work.requeue(after));
    }

    pub fn retry(&self) {
        self.0.lock().take().into_iter().for_each(facade::Work::retry);
    }
}
