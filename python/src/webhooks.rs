//! The core's server of admission webhooks.

use pyo3::prelude::*;

use crate::calls::Calls;
use crate::encode::parse_options;
use crate::error::Outcome;
use crate::guard::{Guarded, catching};

#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Webhooks(pub Guarded<deckwatch::Webhooks>);

#[pymethods]
impl Webhooks {
    #[new]
    fn new(options: &Bound<'_, PyAny>) -> Outcome<Self> {
        let options = parse_options(options)?;
        Ok(Self(Guarded::new(catching(|| deckwatch::Webhooks::new(options))?)))
    }

    fn route(&self, path: &str, mutates: bool, calls: &Calls) -> Outcome<()> {
        let add = if mutates { deckwatch::Webhooks::mutate } else { deckwatch::Webhooks::validate };
        let reviewer = calls.function()?;
        self.0.with(|webhooks| add(webhooks, path, reviewer).map(drop))
    }
}
