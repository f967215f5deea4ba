//! The core's handle on one election.

use std::sync::Arc;

use pyo3::prelude::*;

use crate::error::Outcome;
use crate::guard::Guarded;
use crate::operation::Operation;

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
