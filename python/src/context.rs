//! The core's context of one reconcile.

use deckwatch::host::ContextCalls;
use pyo3::prelude::*;

use crate::encode::parse_options;
use crate::error::Outcome;
use crate::guard::Guarded;
use crate::object::Object;
use crate::operation::Operation;

#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Context(Guarded<deckwatch::Context>);

impl From<deckwatch::Context> for Context {
    fn from(context: deckwatch::Context) -> Self {
        Self(Guarded::new(context))
    }
}

#[pymethods]
impl Context {
    fn key(&self) -> Outcome<String> {
        self.0.read(|context| context.key().to_owned())
    }

    fn attempt(&self) -> Outcome<u32> {
        self.0.read(deckwatch::Context::attempt)
    }

    fn is_cancelled(&self) -> Outcome<bool> {
        self.0.read(deckwatch::Context::is_cancelled)
    }

    fn excuses(&self, error_kind: &str) -> Outcome<bool> {
        self.0.read(|context| context.excuses(error_kind))
    }

    fn describe(&self) -> Outcome<String> {
        self.0.read(ToString::to_string)
    }

    fn call(
        &self,
        method: String,
        arguments: Vec<String>,
        options: &Bound<'_, PyAny>,
    ) -> Outcome<Operation> {
        let options = parse_options(options)?;
        self.0.start(async move |context| {
            Ok(ContextCalls(context).call(&method, arguments, options).await?.map(Object::from))
        })
    }
}
