//! Watches, their events, and sources other than Kubernetes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::FutureExt;

use super::{Batch, Calls, Library};
use crate::facade::{self, SourceOptions, SubscribeOptions, duration};
use crate::host::arguments::{Scalar, Shown, Timeout};
use crate::host::documents::Document;
use crate::host::function::Fetch;
use crate::host::operation::Pending;
use crate::host::selectors::selector;
use crate::object::{DecodeCache, Object};
use crate::selector::Selector;
use crate::store::Event;
use crate::{Error, ErrorKind, Result};

/// A batch spreads the cost of a call, and is small enough to stay in the processor's cache.
const BATCH_ITEMS: usize = 256;
const BATCH_BYTES: usize = 48 << 10;

/// A watch, and what its host has found out by decoding its objects.
///
/// An object that does not fit the host's model is left out of every read, and reported once.
pub(crate) struct Watch {
    pub(super) watch: facade::Watch,
    fits: DecodeCache,
}

impl Watch {
    pub(super) fn new(watch: facade::Watch) -> Self {
        Self { watch, fits: DecodeCache::default() }
    }

    pub async fn synced(&self, timeout: Option<Timeout>) -> Result<()> {
        self.watch.synced(timeout.map(|it| it.0)).await
    }

    /// Waits until it is closed, by whatever means. The wait does not keep it open.
    pub fn closed(&self) -> Pending<()> {
        Pending::new(self.watch.closed().map(Ok))
    }

    pub fn health(&self) -> String {
        self.watch.health().to_document()
    }

    pub fn describe(&self) -> String {
        self.watch.to_string()
    }

    pub fn get(&self, name: Scalar, namespace: Option<String>) -> Result<Option<Object>> {
        self.watch.get(&name.0, namespace.as_deref())
    }

    /// `labels` is a JSON string or object.
    pub fn list(&self, namespace: Option<String>, labels: String) -> Result<Batch> {
        self.watch.list(namespace.as_deref(), &selector(&labels)?).map(Batch::first_of)
    }

    pub fn lookup(&self, index: String, value: Scalar) -> Result<Batch> {
        self.watch.lookup(&index, &value.0).map(Batch::first_of)
    }

    pub fn count(&self) -> Result<usize> {
        self.watch.count()
    }

    /// How many objects are not known to be misfits.
    pub fn count_fitting(&self) -> Result<usize> {
        Ok(self.all()?.iter().filter(|it| self.fits.get(it) != Some(false)).count())
    }

    /// The keys of the objects that the host has yet to try. From now on each counts as fitting,
    /// unless it is reported.
    pub fn unjudged(&self) -> Result<Vec<String>> {
        let mut objects = self.all()?;
        objects.retain(|it| self.fits.get(it).is_none() && self.fits.record(it, true));
        Ok(objects.iter().map(|it| it.key().to_owned()).collect())
    }

    /// Notes that an object does not fit, and says whether the user has yet to hear of it. Text
    /// that a later version has replaced is not worth a report.
    pub fn report_misfit(&self, misfit: Shown) -> bool {
        let object = match misfit {
            Shown::Object(object) => Some(object),
            Shown::Text { key, text, text_of } => {
                let held = self.watch.view().get(&key).ok().flatten();
                held.filter(|it| text_of(it).as_bytes() == text)
            }
        };
        object.is_some_and(|it| self.fits.record(&it, false))
    }

    pub fn subscribe(&self, options: SubscribeOptions) -> Result<Subscription> {
        Ok(Subscription { events: self.watch.subscribe(options)?, has_listener: false.into() })
    }

    /// Each object's latest state, for a host that reports misfits whether or not anybody reads.
    pub fn subscribe_for_misfits(&self) -> Result<Subscription> {
        let subscription = self.subscribe(SubscribeOptions::default().buffer_bytes(0))?;
        subscription.events.wait_for_kind();
        Ok(subscription)
    }

    pub fn close(&self) {
        self.watch.close();
    }

    fn all(&self) -> Result<Vec<Object>> {
        self.watch.list(None, &Selector::default())
    }
}

pub(crate) struct Subscription {
    events: facade::Subscription,
    has_listener: AtomicBool,
}

impl Subscription {
    /// Waits until there are events or an error to take. It consumes nothing.
    pub async fn ready(&self, timeout: Option<Timeout>) -> Result<()> {
        self.events.ready(timeout.map(|it| it.0)).await
    }

    pub fn take(&self) -> Result<Option<Event>> {
        self.events.take_one().or_else(|error| self.recover(error).map(|()| None))
    }

    pub fn take_batch(&self) -> Result<Vec<Event>> {
        let batch = self.events.take(BATCH_ITEMS, BATCH_BYTES);
        batch.or_else(|error| self.recover(error).map(|()| Vec::new()))
    }

    /// Says that a callback hears the events, so that a fake's `settle` waits for it. Unless it
    /// `hears_errors`, they are logged and waited out, and it only ever learns of the end.
    pub fn listen(&self, hears_errors: bool) {
        self.events.feed_callback();
        self.has_listener.store(!hears_errors, Ordering::Relaxed);
    }

    pub fn close(&self) {
        self.events.close();
    }

    fn recover(&self, error: Error) -> Result<()> {
        if error.kind() == ErrorKind::Closed || !self.has_listener.load(Ordering::Relaxed) {
            return Err(error);
        }
        tracing::error!("a callback gets no events: {error}");
        self.events.wait_for_kind();
        if !matches!(error.kind(), ErrorKind::Invalid | ErrorKind::NotFound) {
            self.close();
        }
        Ok(())
    }
}

impl Library {
    pub fn poll(
        &self,
        fetch: Arc<Calls>,
        key: String,
        every: f64,
        options: SourceOptions,
    ) -> Result<Watch> {
        let every = duration(every).map_err(|it| Error::bad_option("every", it.to_string()))?;
        let fetch: Fetch = fetch.role()?;
        facade::Watch::poll_json(move || fetch.rows(), &key, every, options).map(Watch::new)
    }

    pub fn new_feed(&self, key: String) -> Result<Feed> {
        facade::Feed::new(&key).map(Feed)
    }
}

pub(crate) struct Feed(facade::Feed);

impl Feed {
    pub fn reset(&self, rows: String) -> Result<()> {
        self.0.reset(&rows)
    }

    pub fn put(&self, row: String) -> Result<()> {
        self.0.put(&row)
    }

    pub fn remove(&self, key: Scalar) -> Result<()> {
        self.0.remove(&key.0)
    }

    pub fn fail(&self, cause: String) -> Result<()> {
        self.0.fail(&cause)
    }

    pub fn watch(&self, options: SourceOptions) -> Result<Watch> {
        self.0.watch(options).map(Watch::new)
    }

    pub fn close(&self) {
        self.0.close();
    }
}
