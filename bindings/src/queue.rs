//! The core's work queue.

use std::sync::Arc;

use deckwatch::host::{Options, duration, time_limit};
use deckwatch::{Queue, Work};
use parking_lot::Mutex;

use crate::calls::{NativeCalls, role};
use crate::operation::{NativeOperation, start};
use crate::values::{NativeEvent, Result};
use crate::watch::NativeWatch;

#[derive(uniffi::Object)]
pub struct NativeQueue(pub Queue);

#[derive(uniffi::Record)]
pub struct NativeTurn {
    key: String,
    attempt: i32,
    events: Vec<NativeEvent>,
    /// The number of each event's feed.
    feeds: Vec<i32>,
    work: Arc<NativeWork>,
}

#[uniffi::export]
impl NativeQueue {
    fn add(&self, key: String, after: f64) -> Result<()> {
        Ok(self.0.add(&key, duration(after)?)?)
    }

    fn feed(
        &self,
        watch: Arc<NativeWatch>,
        filter: Option<Arc<NativeCalls>>,
        options: String,
    ) -> Result<i32> {
        Ok(self.0.feed(&watch.0.watch, role(filter)?, Options::from_json(&options)?)? as i32)
    }

    fn ready(&self, timeout: Option<f64>) -> Result<NativeOperation> {
        Ok(start(self.0.ready(time_limit(timeout)?)))
    }

    fn take(&self) -> Result<Option<NativeTurn>> {
        Ok(self.0.take()?.map(|work| NativeTurn {
            key: work.key().to_owned(),
            attempt: work.attempt().cast_signed(),
            events: work.events().map(Into::into).collect(),
            feeds: work.events_by_feed().iter().map(|(feed, _)| *feed as i32).collect(),
            work: Arc::new(NativeWork(Mutex::new(Some(work)))),
        }))
    }

    fn depth(&self) -> i32 {
        self.0.depth() as i32
    }

    fn shut(&self) {
        self.0.close();
    }
}

/// Only the first way of ending it counts.
#[derive(uniffi::Object)]
pub struct NativeWork(Mutex<Option<Work>>);

#[uniffi::export]
impl NativeWork {
    fn done(&self) {
        self.0.lock().take().into_iter().for_each(Work::done);
    }

    fn requeue(&self, after: f64) -> Result<()> {
        let after = duration(after)?;
        self.0.lock().take().into_iter().for_each(|work| work.requeue(after));
        Ok(())
    }

    fn retry(&self) {
        self.0.lock().take().into_iter().for_each(Work::retry);
    }
}
