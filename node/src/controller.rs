//! The core's controllers, their contexts, and elections.

use std::sync::Arc;

use deckwatch::Relation;
use deckwatch::host::{self, Options, duration};
use napi::Result;
use napi_derive::napi;

use crate::calls::Calls;
use crate::operation::Operation;
use crate::throwing;
use crate::watch::Watch;

#[napi]
pub struct Controller(pub(crate) deckwatch::Controller);

#[napi]
impl Controller {
    #[napi(catch_unwind)]
    pub fn name(&self) -> &str {
        self.0.name()
    }

    #[napi(catch_unwind)]
    pub fn reconcile(&self, calls: &Calls) -> Result<()> {
        throwing(|| self.0.reconcile(calls.0.function()?).map(drop))
    }

    #[napi(catch_unwind)]
    pub fn finalize(&self, name: String, calls: &Calls) -> Result<()> {
        throwing(|| self.0.finalize(&name, calls.0.function()?).map(drop))
    }

    #[napi(catch_unwind)]
    pub fn watches(
        &self,
        watch: &Watch,
        index: Option<String>,
        map: Option<&Calls>,
        when: Option<&Calls>,
    ) -> Result<()> {
        throwing(|| {
            let relation = Relation::either(index, Calls::role(map)?)?;
            self.0.watches(&watch.0.watch, relation, Calls::role(when)?).map(drop)
        })
    }

    #[napi(catch_unwind)]
    pub fn owns(&self, watch: &Watch, when: Option<&Calls>) -> Result<()> {
        throwing(|| self.0.watches(&watch.0.watch, Relation::Owned, Calls::role(when)?).map(drop))
    }

    #[napi(catch_unwind)]
    pub fn enqueue(&self, key: String, after: f64) -> Result<()> {
        throwing(|| self.0.enqueue(&key, duration(after)?))
    }
}

#[napi]
pub struct Context(pub(crate) deckwatch::Context);

#[napi(catch_unwind)]
pub fn address(body: String) -> Result<(String, String)> {
    throwing(|| host::address(&body))
}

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
    pub fn describe(&self) -> String {
        self.0.to_string()
    }

    #[napi(catch_unwind)]
    pub fn send(
        &self,
        verb: String,
        kind: Option<String>,
        name: Option<String>,
        body: String,
        options: String,
    ) -> Operation {
        let context = self.0.clone();
        Operation::new(async move {
            let options = Options::from_camel_case(&options)?;
            context.send(verb.parse()?, kind.as_deref(), name.as_deref(), body, options).await
        })
    }

    #[napi(catch_unwind)]
    pub fn status(&self, status: String) -> Operation {
        let context = self.0.clone();
        Operation::new(async move { context.status_json(&status).await })
    }

    #[napi(catch_unwind)]
    pub fn event(&self, reason: String, message: String, level: String) -> Operation {
        let context = self.0.clone();
        Operation::new(async move { context.event(&reason, &message, level.parse()?).await })
    }
}

#[napi]
pub struct Leadership(pub(crate) Arc<deckwatch::Leadership>);

#[napi]
impl Leadership {
    #[napi(catch_unwind)]
    pub fn won(&self) -> Operation {
        let leadership = self.0.clone();
        Operation::new(async move { leadership.won().await })
    }

    #[napi(catch_unwind)]
    pub fn is_leading(&self) -> bool {
        self.0.is_leading()
    }

    /// It ends with the error that says so.
    #[napi(catch_unwind)]
    pub fn lost(&self) -> Operation {
        let leadership = self.0.clone();
        Operation::new(async move { Err::<(), _>(leadership.lost().await) })
    }

    #[napi(catch_unwind)]
    pub fn release(&self) -> Operation {
        let leadership = self.0.clone();
        Operation::of_wait(async move { leadership.release().await })
    }
}
