//! The fields of `deckwatch.Event`.

use deckwatch::host::Value;
use deckwatch::{Event, EventKind};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use pyo3::{IntoPyObjectExt, intern};

use crate::error::Outcome;
use crate::handle::Handle;
use crate::object::Object;
use crate::upcall::upcall;

/// The fields of a subscription's next event; empty if `fit` hid it; `None` if none is waiting.
#[pyfunction]
pub(crate) fn take_event<'py>(
    subscription: &Bound<'py, Handle>,
    fit: Option<&Bound<'py, PyAny>>,
) -> Outcome<Option<Bound<'py, PyTuple>>> {
    let py = subscription.py();
    let Value::Event(event) = subscription.get().call("take", Vec::new())? else { return Ok(None) };
    Ok(fields(py, event, fit)?.or_else(|| Some(PyTuple::empty(py))))
}

/// The event's fields in order, with objects as `fit` decodes them, or `None` if it hides the event.
///
/// `fit` takes an `Object` and returns its model in a tuple, or `None` if it does not fit.
fn fields<'py>(
    py: Python<'py>,
    event: Event,
    fit: Option<&Bound<'py, PyAny>>,
) -> PyResult<Option<Bound<'py, PyTuple>>> {
    let Some(fit) = fit else {
        return to_tuple(py, &event, |it| Object::from(it.clone()).into_bound_py_any(py)).map(Some);
    };
    let mut models = Vec::new();
    let mut failure = Ok(());
    let restricted = event.restricted(|object| {
        let fitted = upcall(fit, (Object::from(object.clone()),));
        match fitted.and_then(|fitted| fitted.extract::<Option<(Bound<'py, PyAny>,)>>()) {
            Ok(None) => return false,
            Ok(Some((model,))) => models.push((object.clone(), model)),
            Err(error) => failure = Err(error),
        }
        true
    });
    failure?;
    let model_of = |object: &deckwatch::Object| {
        let found = models.iter().find(|(decoded, _)| decoded == object);
        found.map(|(_, model)| model).into_bound_py_any(py)
    };
    restricted.map(|event| to_tuple(py, &event, model_of)).transpose()
}

fn to_tuple<'py>(
    py: Python<'py>,
    event: &Event,
    convert: impl Fn(&deckwatch::Object) -> PyResult<Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyTuple>> {
    let kind = match event.kind() {
        EventKind::Added => intern!(py, EventKind::Added.as_str()).clone(),
        EventKind::Modified => intern!(py, EventKind::Modified.as_str()).clone(),
        other => PyString::new(py, other.as_str()),
    };
    let object = event.object().map(&convert).transpose()?;
    let old = event.old().map(&convert).transpose()?;
    (kind, event.key(), object, old, event.is_initial(), event.is_missed()).into_pyobject(py)
}

/// An event that has not been decoded yet.
#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct RawEvent(pub Event);

#[pymethods]
impl RawEvent {
    fn fields<'py>(
        &self,
        py: Python<'py>,
        fit: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Option<Bound<'py, PyTuple>>> {
        fields(py, self.0.clone(), fit)
    }
}
