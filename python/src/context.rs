//! The core's context of one reconcile.

use pyo3::prelude::*;

use crate::encode::{encode, parse_options};
use crate::error::Outcome;
use crate::guard::Guarded;
use crate::object::Object;
use crate::operation::Operation;

#[pyfunction]
pub(crate) fn address(body: &Bound<'_, PyAny>) -> Outcome<(String, String)> {
    Ok(deckwatch::host::address(&encode(body)?)?)
}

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

    fn describe(&self) -> Outcome<String> {
        self.0.read(ToString::to_string)
    }

    fn send(
        &self,
        verb: &str,
        kind: Option<String>,
        name: Option<String>,
        body: &Bound<'_, PyAny>,
        options: &Bound<'_, PyAny>,
    ) -> Outcome<Operation> {
        let (verb, body, options) = (verb.parse()?, encode(body)?, parse_options(options)?);
        self.0.start(async move |context| {
            Ok(context
                .send(verb, kind.as_deref(), name.as_deref(), body, options)
                .await?
                .map(Object::from))
        })
    }

    fn status(&self, status: &Bound<'_, PyAny>) -> Outcome<Operation> {
        let status = encode(status)?;
        self.0.start(async move |context| context.status_json(&status).await.map(Object::from))
    }

    fn event(&self, reason: String, message: String, level: &str) -> Outcome<Operation> {
        let level = level.parse()?;
        self.0.start(async move |context| context.event(&reason, &message, level).await)
    }
}
