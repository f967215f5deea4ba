//! The core's controllers.

use deckwatch::Relation;
use deckwatch::host::duration;
use napi::Result;
use napi_derive::napi;

use crate::calls::Calls;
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
