//! The core's handle for requests.

use std::sync::Arc;

use deckwatch::Resource;
use deckwatch::host::{Modification, Options};

use crate::operation::{NativeOperation, start};
use crate::values::Result;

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

    fn write(self: Arc<Self>, known: String, changed: String) -> NativeOperation {
        start(async move { self.0.write_model(&known, &changed).await })
    }
}
