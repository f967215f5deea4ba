//! The core's context of one reconcile.

use deckwatch::host::{ContextCalls, Options};
use napi_derive::napi;

use crate::operation::Operation;

#[napi]
pub struct Context(pub(crate) deckwatch::Context);

#[napi]
impl Context {
    #[napi(catch_unwind)]
    pub fn attempt(&self) -> u32 {
        self.0.attempt()
    }

    #[napi(catch_unwind)]
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }

    #[napi(catch_unwind)]
    pub fn excuses(&self, error_kind: String) -> bool {
        self.0.excuses(&error_kind)
    }

    #[napi(catch_unwind)]
    pub fn describe(&self) -> String {
        self.0.to_string()
    }

    #[napi(catch_unwind)]
    pub fn call(&self, method: String, arguments: Vec<String>, options: String) -> Operation {
        let calls = ContextCalls(self.0.clone());
        Operation::new(async move {
            calls.call(&method, arguments, Options::from_camel_case(&options)?).await
        })
    }
}
