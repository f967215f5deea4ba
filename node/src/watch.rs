//! The core's watch and subscription handles.

use deckwatch::EventKind;
use deckwatch::host::selectors::selector;
use deckwatch::host::{DecodedWatch, Document, Options, time_limit};
use napi::Result;
use napi_derive::napi;

use crate::operation::Operation;
use crate::text::{EventFields, Row, event_fields, row, rows, text};
use crate::throwing;

#[napi]
pub struct Watch(pub(crate) DecodedWatch);

impl From<deckwatch::Watch> for Watch {
    fn from(watch: deckwatch::Watch) -> Self {
        Self(DecodedWatch::new(watch))
    }
}

#[napi]
impl Watch {
    #[napi(catch_unwind)]
    pub fn synced(&self, timeout: Option<f64>) -> Operation {
        let watch = self.0.watch.clone();
        Operation::new(async move { watch.synced(time_limit(timeout)?).await })
    }

    #[napi(catch_unwind)]
    pub fn closed(&self) -> Operation {
        Operation::of_wait(self.0.watch.closed())
    }

    #[napi(catch_unwind)]
    pub fn health(&self) -> String {
        self.0.watch.health().to_document()
    }

    #[napi(catch_unwind)]
    pub fn describe(&self) -> String {
        self.0.watch.to_string()
    }

    #[napi(catch_unwind)]
    pub fn get(&self, name: String, namespace: Option<String>) -> Result<Option<Row>> {
        throwing(|| Ok(self.0.watch.get(&name, namespace.as_deref())?.as_ref().map(row)))
    }

    #[napi(catch_unwind)]
    pub fn list(&self, namespace: Option<String>, labels: String) -> Result<Vec<Row>> {
        throwing(|| Ok(rows(&self.0.watch.list(namespace.as_deref(), &selector(&labels)?)?)))
    }

    #[napi(catch_unwind)]
    pub fn lookup(&self, index: String, value: String) -> Result<Vec<Row>> {
        throwing(|| Ok(rows(&self.0.watch.lookup(&index, &value)?)))
    }

    #[napi(catch_unwind)]
    pub fn count(&self, only_fitting: bool) -> Result<u32> {
        throwing(|| Ok(if only_fitting { self.0.count() } else { self.0.watch.count() }? as u32))
    }

    #[napi(catch_unwind)]
    pub fn unjudged(&self) -> Result<Vec<String>> {
        throwing(|| self.0.unjudged())
    }

    #[napi(catch_unwind)]
    pub fn report_misfit(&self, key: String, misfit: String) -> bool {
        self.0.report(&key, |held| text(held) == misfit)
    }

    #[napi(catch_unwind)]
    pub fn subscribe(&self, options: String) -> Result<Subscription> {
        throwing(|| self.0.watch.subscribe(Options::from_camel_case(&options)?).map(Subscription))
    }

    #[napi(catch_unwind)]
    pub fn close(&self) {
        self.0.watch.close();
    }
}

#[napi]
pub struct Subscription(deckwatch::Subscription);

#[napi]
impl Subscription {
    #[napi(catch_unwind)]
    pub fn ready(&self, timeout: Option<f64>) -> Result<Operation> {
        throwing(|| Ok(Operation::new(self.0.ready(time_limit(timeout)?))))
    }

    #[napi(catch_unwind)]
    pub fn take(&self) -> Result<Option<EventFields>> {
        throwing(|| Ok(self.0.take_one()?.as_ref().map(event_fields)))
    }

    #[napi(catch_unwind)]
    pub fn feed_callback(&self) {
        self.0.feed_callback();
    }

    #[napi(catch_unwind)]
    pub fn wait_for_kind(&self) {
        self.0.wait_for_kind();
    }

    #[napi(catch_unwind)]
    pub fn close(&self) {
        self.0.close();
    }
}

#[napi(catch_unwind)]
pub fn restricted(kind: String, fitted: bool, fits: bool) -> Result<Option<&'static str>> {
    throwing(|| Ok(kind.parse::<EventKind>()?.restricted(fitted, fits).map(EventKind::as_str)))
}
