//! The core's handle for requests.

use std::sync::Arc;

use deckwatch::Resource;
use deckwatch::host::{self, Modification, Options};

use crate::operation::{NativeOperation, start};
use crate::values::Result;

#[uniffi::export]
fn check_typed_patch(full: String, without_defaults: String) -> Result<()> {
    Ok(host::check_typed_patch(&full, &without_defaults)?)
}

#[uniffi::export]
fn format_duration(nanos: i64) -> String {
    host::format_duration(nanos)
}

#[uniffi::export]
fn parse_duration(text: String) -> Result<i64> {
    Ok(host::parse_duration(&text)?)
}

#[derive(uniffi::Object)]
pub struct NativeResource(pub Resource);

#[uniffi::export]
impl NativeResource {
    fn send(
        self: Arc<Self>,
        verb: String,
        name: Option<String>,
        body: String,
        options: String,
    ) -> NativeOperation {
        start(async move {
            self.0.send(verb.parse()?, name.as_deref(), body, Options::from_json(&options)?).await
        })
    }

    fn list(self: Arc<Self>, options: String) -> NativeOperation {
        start(async move { self.0.list(Options::from_json(&options)?).await })
    }

    fn modify(&self, name: String, options: String) -> Result<NativeModification> {
        let options = Options::from_json(&options)?;
        Ok(NativeModification(Modification::new(self.0.clone(), &name, options)))
    }

    fn is_kind(&self, name: String) -> bool {
        self.0.is_kind(&name)
    }

    fn modify_named_in(&self, body: String, options: String) -> Result<NativeModification> {
        let options = Options::from_json(&options)?;
        Ok(NativeModification(Modification::of_body(self.0.clone(), &body, options)?))
    }
}

#[derive(uniffi::Object)]
pub struct NativeModification(Modification);

#[uniffi::export]
impl NativeModification {
    fn read(self: Arc<Self>) -> NativeOperation {
        start(async move { self.0.read().await })
    }

    fn write_body(
        self: Arc<Self>,
        edited: String,
        result: Option<String>,
        knowns: Vec<String>,
    ) -> NativeOperation {
        start(async move { self.0.write_body(&edited, result.as_deref(), &knowns).await })
    }

    fn write_model(self: Arc<Self>, known: String, changed: String) -> NativeOperation {
        start(async move { self.0.write_model(&known, &changed).await })
    }
}
