//! The core's context of one reconcile.

use std::sync::Arc;

use deckwatch::Context;
use deckwatch::host::{Options, address};

use crate::operation::{NativeOperation, start};
use crate::values::Result;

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
