//! The core's context of one reconcile.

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

    fn send(
        &self,
        verb: &str,
        address: (Option<String>, Option<String>, Option<String>),
        body: String,
        options: &Bound<'_, PyAny>,
    ) -> Outcome<Operation> {
        let verb = verb.parse()?;
        let options = parse_options(options)?;
        self.0.start(async move |context| {
            let (kind, name, target) = address;
            let address = (kind.as_deref(), name.as_deref(), target.as_deref());
            Ok(context.send_json(verb, address, body, options).await?.map(Object::from))
        })
    }

    fn status(
        &self,
        status: String,
        is_model: bool,
        options: &Bound<'_, PyAny>,
    ) -> Outcome<Operation> {
        let options = parse_options(options)?;
        self.0.start(async move |it| {
            it.status_json(status, is_model, options).await.map(Object::from)
        })
    }

    fn event(&self, reason: String, message: String, level: &str) -> Outcome<Operation> {
        let level = level.parse()?;
        self.0.start(async move |context| context.event(&reason, &message, level).await)
    }
}
