//! The core's context of one reconcile.

use deckwatch::Context;
use deckwatch::host::{ContextCalls, Options};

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

    fn dispatch(&self, method: String, arguments: Vec<String>, options: String) -> NativeOperation {
        let calls = ContextCalls(self.0.clone());
        start(async move { calls.call(&method, arguments, Options::from_json(&options)?).await })
    }
}
