//! The core's handle for requests.

use std::sync::Arc;

use deckwatch::host;
use pyo3::prelude::*;

use crate::encode::parse_options;
use crate::error::Outcome;
use crate::guard::Guarded;
use crate::object::{Object, wrap_all};
use crate::operation::Operation;

#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Resource(pub Guarded<deckwatch::Resource>);

#[pymethods]
impl Resource {
    fn send(
        &self,
        verb: &str,
        name: Option<String>,
        body: String,
        options: &Bound<'_, PyAny>,
    ) -> Outcome<Operation> {
        let verb = verb.parse()?;
        let options = parse_options(options)?;
        self.0.start(async move |it| {
            Ok(it.send(verb, name.as_deref(), body, options).await?.map(Object::from))
        })
    }

    fn list(&self, options: &Bound<'_, PyAny>) -> Outcome<Operation> {
        let options = parse_options(options)?;
        self.0.start(async move |resource| resource.list(options).await.map(wrap_all))
    }

    fn modify(&self, name: &str, options: &Bound<'_, PyAny>) -> Outcome<Modification> {
        let modification =
            host::Modification::new(self.0.read(Clone::clone)?, name, parse_options(options)?);
        Ok(Modification(Guarded::new(Arc::new(modification))))
    }

    fn modify_named_in(&self, body: &str, options: &Bound<'_, PyAny>) -> Outcome<Modification> {
        let modification =
            host::Modification::of_body(self.0.read(Clone::clone)?, body, parse_options(options)?)?;
        Ok(Modification(Guarded::new(Arc::new(modification))))
    }

    fn is_kind(&self, name: &str) -> Outcome<bool> {
        self.0.read(|resource| resource.is_kind(name))
    }
}

#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Modification(Guarded<Arc<host::Modification>>);

#[pymethods]
impl Modification {
    fn read(&self) -> Outcome<Operation> {
        self.0.start(async |it| it.read().await.map(Object::from))
    }

    fn write_body(
        &self,
        edited: String,
        returned: Option<String>,
        knowns: Vec<String>,
    ) -> Outcome<Operation> {
        self.0.start(async move |it| {
            Ok(it.write_body(&edited, returned.as_deref(), &knowns).await?.map(Object::from))
        })
    }

    fn write_model(&self, known: String, changed: String) -> Outcome<Operation> {
        self.0.start(async move |it| Ok(it.write_model(&known, &changed).await?.map(Object::from)))
    }
}

#[pyfunction]
pub(crate) fn check_typed_patch(full: &str, explicit: &str) -> Outcome<()> {
    Ok(host::check_typed_patch(full, explicit)?)
}

#[pyfunction]
pub(crate) fn format_duration(nanoseconds: i64) -> String {
    host::format_duration(nanoseconds)
}

#[pyfunction]
pub(crate) fn parse_duration(text: &str) -> Outcome<i64> {
    Ok(host::parse_duration(text)?)
}
