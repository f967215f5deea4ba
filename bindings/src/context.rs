//! The core's context of one reconcile.

use std::sync::Arc;

use deckwatch::Context;
use deckwatch::host::Options;

use crate::operation::{NativeOperation, start};

#[derive(uniffi::Object)]
pub struct NativeContext(pub Context);

#[uniffi::export]
impl NativeContext {
    fn attempt(&self) -> i32 {
        self.0.attempt().cast_signed()
    }

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }

    fn excuses(&self, error_kind: String) -> bool {
        self.0.excuses(&error_kind)
    }

    fn describe(&self) -> String {
        self.0.to_string()
    }

    fn send(
        self: Arc<Self>,
        verb: String,
        kind: Option<String>,
        name: Option<String>,
        target: Option<String>,
        body: String,
        options: String,
    ) -> NativeOperation {
        start(async move {
            let options = Options::from_json(&options)?;
            let address = (kind.as_deref(), name.as_deref(), target.as_deref());
            self.0.send_json(verb.parse()?, address, body, options).await
        })
    }

    fn status(self: Arc<Self>, status: String, is_model: bool, options: String) -> NativeOperation {
        start(
            async move { self.0.status_json(status, is_model, Options::from_json(&options)?).await },
        )
    }

    fn record(self: Arc<Self>, reason: String, message: String, level: String) -> NativeOperation {
        start(async move { self.0.event(&reason, &message, level.parse()?).await })
    }
}
