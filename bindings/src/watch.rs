//! The core's watch and subscription handles.

use std::sync::Arc;

use deckwatch::host::{DecodedWatch, Document, Options, time_limit};
use deckwatch::{EventKind, Subscription, Watch};

use crate::operation::{NativeOperation, start};
use crate::values::{JsonText, NativeEvent, NativeRow, Result, rows};

/// A batch spreads the cost of a call, and is small enough to stay in the processor's cache.
const BATCH_ITEMS: usize = 256;
const BATCH_BYTES: usize = 48 << 10;

#[derive(uniffi::Object)]
pub struct NativeWatch(pub DecodedWatch);

impl From<Watch> for NativeWatch {
    fn from(watch: Watch) -> Self {
        Self(DecodedWatch::new(watch))
    }
}

#[uniffi::export]
impl NativeWatch {
    fn synced(self: Arc<Self>, timeout: Option<f64>) -> NativeOperation {
        start(async move { self.0.watch.synced(time_limit(timeout)?).await })
    }

    fn health(&self) -> String {
        self.0.watch.health().to_document()
    }

    fn describe(&self) -> String {
        self.0.watch.to_string()
    }

    fn find(&self, name: String, namespace: Option<String>) -> Result<Option<NativeRow>> {
        Ok(self.0.watch.get(&name, namespace.as_deref())?.as_ref().map(Into::into))
    }

    fn list(&self, namespace: Option<String>, labels: String) -> Result<Vec<NativeRow>> {
        Ok(rows(&self.0.watch.list(namespace.as_deref(), &labels.parse()?)?))
    }

    fn lookup(&self, index: String, value: String) -> Result<Vec<NativeRow>> {
        Ok(rows(&self.0.watch.lookup(&index, &value)?))
    }

    fn count(&self, only_fitting: bool) -> Result<i32> {
        Ok(if only_fitting { self.0.count() } else { self.0.watch.count() }? as i32)
    }

    fn unjudged(&self) -> Result<Vec<String>> {
        Ok(self.0.unjudged()?)
    }

    fn report_misfit(&self, key: String, body: JsonText) -> bool {
        self.0.report(&key, |held| held.json() == body.0)
    }

    fn subscribe(&self, options: String) -> Result<NativeSubscription> {
        Ok(NativeSubscription(self.0.watch.subscribe(Options::from_json(&options)?)?))
    }

    fn shut(&self) {
        self.0.watch.close();
    }
}

#[derive(uniffi::Object)]
pub struct NativeSubscription(Subscription);

#[uniffi::export]
impl NativeSubscription {
    fn ready(&self, timeout: Option<f64>) -> Result<NativeOperation> {
        Ok(start(self.0.ready(time_limit(timeout)?)))
    }

    fn take(&self) -> Result<Vec<NativeEvent>> {
        Ok(self.0.take(BATCH_ITEMS, BATCH_BYTES)?.iter().map(Into::into).collect())
    }

    fn feed_callback(&self) {
        self.0.feed_callback();
    }

    fn wait_for_kind(&self) {
        self.0.wait_for_kind();
    }

    fn shut(&self) {
        self.0.close();
    }
}

#[uniffi::export]
fn restricted(kind: String, fitted: bool, fits: bool) -> Result<Option<String>> {
    Ok(kind.parse::<EventKind>()?.restricted(fitted, fits).map(|it| it.as_str().to_owned()))
}
