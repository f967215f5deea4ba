//! The core's controllers.

use deckwatch::Relation;
use deckwatch::host::duration;
use pyo3::prelude::*;

use crate::calls::Calls;
use crate::error::Outcome;
use crate::guard::Guarded;
use crate::watch::Watch;

#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Controller(pub Guarded<deckwatch::Controller>);

impl Controller {
    fn relate(&self, watch: &Watch, relation: Relation, when: Option<&Calls>) -> Outcome<()> {
        let watch = watch.0.read(Clone::clone)?;
        let when = when.map(Calls::function).transpose()?;
        self.0.with(|controller| controller.watches(&watch, relation, when).map(drop))
    }
}

#[pymethods]
impl Controller {
    fn name(&self) -> Outcome<String> {
        self.0.read(|controller| controller.name().to_owned())
    }

    fn handle(&self, finalizer: Option<&str>, calls: &Calls) -> Outcome<()> {
        let handler = calls.function()?;
        self.0.with(|controller| match finalizer {
            Some(name) => controller.finalize(name, handler).map(drop),
            None => controller.reconcile(handler).map(drop),
        })
    }

    fn watches(
        &self,
        watch: &Watch,
        index: Option<String>,
        map: Option<&Calls>,
        when: Option<&Calls>,
    ) -> Outcome<()> {
        self.relate(watch, Relation::either(index, map.map(Calls::function).transpose()?)?, when)
    }

    fn owns(&self, watch: &Watch, when: Option<&Calls>) -> Outcome<()> {
        self.relate(watch, Relation::Owned, when)
    }

    fn enqueue(&self, key: &str, after: f64) -> Outcome<()> {
        self.0.with(|controller| controller.enqueue(key, duration(after)?))
    }
}
