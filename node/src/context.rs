//! The core's context of one reconcile.

use deckwatch::host::Options;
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
    pub fn send(
        &self,
        verb: String,
        kind: Option<String>,
        name: Option<String>,
        target: Option<String>,
        body: String,
        options: String,
    ) -> Operation {
        let context = self.0.clone();
        Operation::new(async move {
            let options = Options::from_camel_case(&options)?;
            let address = (kind.as_deref(), name.as_deref(), target.as_deref());
            context.send_json(verb.parse()?, address, body, options).await
        })
    }

    #[napi(catch_unwind)]
    pub fn status(&self, status: String, is_model: bool, options: String) -> Operation {
        let context = self.0.clone();
        Operation::new(async move {
            context.status_json(status, is_model, Options::from_camel_case(&options)?).await
        })
    }

    #[napi(catch_unwind)]
    pub fn event(&self, reason: String, message: String, level: String) -> Operation {
        let context = self.0.clone();
        Operation::new(async move { context.event(&reason, &message, level.parse()?).await })
    }
}
