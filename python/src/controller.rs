//! The core's controllers and elections.

use std::sync::Arc;

use deckwatch::Relation;
use deckwatch::host::duration;
use futures::channel::oneshot;
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::calls::Calls;
use crate::error::Outcome;
use crate::guard::Guarded;
use crate::operation::Operation;
use crate::watch::Watch;

#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Controller(pub Guarded<deckwatch::Controller>);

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
        let mapped = map.map(Calls::function).transpose()?.map(Relation::Mapped);
        let relation = index.map(Relation::Index).or(mapped).unwrap_or(Relation::Owned);
        let (watch, when) = (watch.0.read(Clone::clone)?, when.map(Calls::function).transpose()?);
        self.0.with(|controller| controller.watches(&watch, relation, when).map(drop))
    }

    fn enqueue(&self, key: &str, after: f64) -> Outcome<()> {
        self.0.with(|controller| controller.enqueue(key, duration(after)?))
    }
}

/// Asks a run to drain and end.
#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Stop(pub Guarded<Mutex<Option<oneshot::Sender<()>>>>);

#[pymethods]
impl Stop {
    fn stop(&self) -> Outcome<()> {
        self.0.close(|sender| *sender.lock() = None)
    }
}

#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Leadership(pub Guarded<Arc<deckwatch::Leadership>>);

#[pymethods]
impl Leadership {
    fn won(&self) -> Outcome<Operation> {
        self.0.start(async |it| it.won().await)
    }

    fn is_leading(&self) -> Outcome<bool> {
        self.0.read(|it| it.is_leading())
    }

    fn lost(&self) -> Outcome<Operation> {
        self.0.start(async |it| Err::<(), _>(it.lost().await))
    }

    fn release(&self) -> Outcome<Operation> {
        self.0.start(async |it| {
            it.release().await;
            Ok(())
        })
    }
}
