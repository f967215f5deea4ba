//! The core's controllers, their contexts, and elections.

use std::sync::Arc;

use deckwatch::host::{Options, address, duration};
use deckwatch::{Context, Controller, Leadership, Relation};

use crate::calls::{NativeCalls, role};
use crate::operation::{NativeOperation, start, start_wait};
use crate::values::Result;
use crate::watch::NativeWatch;

#[derive(uniffi::Object)]
pub struct NativeController(pub Controller);

#[uniffi::export]
impl NativeController {
    fn name(&self) -> String {
        self.0.name().to_owned()
    }

    fn set_handler(&self, finalizer: Option<String>, calls: Arc<NativeCalls>) -> Result<()> {
        match finalizer {
            Some(name) => self.0.finalize(&name, calls.0.function()?)?,
            None => self.0.reconcile(calls.0.function()?)?,
        };
        Ok(())
    }

    fn owns(&self, watch: Arc<NativeWatch>, filter: Option<Arc<NativeCalls>>) -> Result<()> {
        Ok(self.0.watches(&watch.0.watch, Relation::Owned, role(filter)?).map(drop)?)
    }

    fn watches(
        &self,
        watch: Arc<NativeWatch>,
        index: Option<String>,
        map: Option<Arc<NativeCalls>>,
        filter: Option<Arc<NativeCalls>>,
    ) -> Result<()> {
        let relation = Relation::either(index, role(map)?)?;
        Ok(self.0.watches(&watch.0.watch, relation, role(filter)?).map(drop)?)
    }

    fn enqueue(&self, key: String, after: f64) -> Result<()> {
        Ok(self.0.enqueue(&key, duration(after)?)?)
    }
}

#[derive(uniffi::Object)]
pub struct NativeContext(pub Context);

/// The kind and the key of the object that a body describes.
#[uniffi::export]
fn address_of(body: String) -> Result<Vec<String>> {
    Ok(<[String; 2]>::from(address(&body)?).into())
}

#[uniffi::export]
impl NativeContext {
    fn attempt(&self) -> i32 {
        self.0.attempt().cast_signed()
    }

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }

    fn describe(&self) -> String {
        self.0.to_string()
    }

    fn send(
        self: Arc<Self>,
        verb: String,
        kind: Option<String>,
        name: Option<String>,
        body: String,
        options: String,
    ) -> NativeOperation {
        start(async move {
            let options = Options::from_json(&options)?;
            self.0.send(verb.parse()?, kind.as_deref(), name.as_deref(), body, options).await
        })
    }

    fn status(self: Arc<Self>, status: String) -> NativeOperation {
        start(async move { self.0.status_json(&status).await })
    }

    fn record(self: Arc<Self>, reason: String, message: String, level: String) -> NativeOperation {
        start(async move { self.0.event(&reason, &message, level.parse()?).await })
    }
}

#[derive(uniffi::Object)]
pub struct NativeLeadership(pub Leadership);

#[uniffi::export]
impl NativeLeadership {
    fn won(self: Arc<Self>) -> NativeOperation {
        start(async move { self.0.won().await })
    }

    fn is_leading(&self) -> bool {
        self.0.is_leading()
    }

    /// It ends with the error that says so.
    fn lost(self: Arc<Self>) -> NativeOperation {
        start(async move { Err::<(), _>(self.0.lost().await) })
    }

    fn release(self: Arc<Self>) -> NativeOperation {
        start_wait(async move { self.0.release().await })
    }
}
