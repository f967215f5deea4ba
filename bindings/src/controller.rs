//! The core's controllers.

use std::sync::Arc;

use deckwatch::host::duration;
use deckwatch::{Controller, Relation};

use crate::calls::{NativeCalls, role};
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
