//! The core's watch and subscription handles.

use std::time::UNIX_EPOCH;

use deckwatch::Health;
use deckwatch::host::time_limit;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::encode::{parse_options, scalar_text};
use crate::error::{Outcome, exception};
use crate::event;
use crate::guard::Guarded;
use crate::object::{Object, wrap_all};
use crate::operation::Operation;
use crate::selector::label_selector;

#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Watch(pub Guarded<deckwatch::Watch>);

impl From<deckwatch::Watch> for Watch {
    fn from(watch: deckwatch::Watch) -> Self {
        Self(Guarded::new(watch))
    }
}

/// The fields of `deckwatch.Health`.
pub(crate) fn health_fields<'py>(py: Python<'py>, health: &Health) -> Outcome<Bound<'py, PyTuple>> {
    let error = health.error.as_ref().map(|error| exception(py, error)).transpose()?;
    let contact = health.last_contact.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Ok((health.state.as_str(), error, contact.map(|time| time.as_secs_f64()), &health.shards)
        .into_pyobject(py)?)
}

#[pymethods]
impl Watch {
    fn synced(&self, timeout: Option<f64>) -> Outcome<Operation> {
        let timeout = time_limit(timeout)?;
        self.0.start(async move |watch| watch.synced(timeout).await)
    }

    fn health<'py>(&self, py: Python<'py>) -> Outcome<Bound<'py, PyTuple>> {
        health_fields(py, &self.0.read(deckwatch::Watch::health)?)
    }

    fn describe(&self) -> Outcome<String> {
        self.0.read(ToString::to_string)
    }

    fn get(&self, name: &Bound<'_, PyAny>, namespace: Option<&str>) -> Outcome<Option<Object>> {
        let name = scalar_text(name)?;
        Ok(self.0.with(|watch| watch.get(&name, namespace))?.map(Object::from))
    }

    fn list(
        &self,
        namespace: Option<&str>,
        labels: Option<&Bound<'_, PyAny>>,
    ) -> Outcome<Vec<Object>> {
        let labels = label_selector(labels)?;
        self.0.with(|watch| watch.list(namespace, &labels)).map(wrap_all)
    }

    fn lookup(&self, index: &str, value: &Bound<'_, PyAny>) -> Outcome<Vec<Object>> {
        let value = scalar_text(value)?;
        self.0.with(|watch| watch.lookup(index, &value)).map(wrap_all)
    }

    fn count(&self) -> Outcome<usize> {
        self.0.with(deckwatch::Watch::count)
    }

    fn subscribe(&self, options: &Bound<'_, PyAny>) -> Outcome<Subscription> {
        let options = parse_options(options)?;
        Ok(Subscription(Guarded::new(self.0.with(|watch| watch.subscribe(options))?)))
    }

    fn close(&self) -> Outcome<()> {
        self.0.close(deckwatch::Watch::close)
    }
}

#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Subscription(Guarded<deckwatch::Subscription>);

#[pymethods]
impl Subscription {
    fn ready(&self, timeout: Option<f64>) -> Outcome<Operation> {
        let timeout = time_limit(timeout)?;
        self.0.read(|subscription| Operation::new(subscription.ready(timeout)))
    }

    fn take<'py>(
        &self,
        py: Python<'py>,
        fit: Option<&Bound<'py, PyAny>>,
    ) -> Outcome<Option<Bound<'py, PyTuple>>> {
        match self.0.with(deckwatch::Subscription::take_one)? {
            Some(event) => Ok(event::fields(py, event, fit)?.or_else(|| Some(PyTuple::empty(py)))),
            None => Ok(None),
        }
    }

    fn feed_callback(&self) -> Outcome<()> {
        self.0.read(deckwatch::Subscription::feed_callback)
    }

    fn wait_for_kind(&self) -> Outcome<()> {
        self.0.read(deckwatch::Subscription::wait_for_kind)
    }

    fn close(&self) -> Outcome<()> {
        self.0.close(deckwatch::Subscription::close)
    }
}
