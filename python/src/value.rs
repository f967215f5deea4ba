//! The arguments and results of calls.

use deckwatch::host::Value;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyFloat, PyInt, PyList, PyString, PyTuple};

use crate::encode::encode;
use crate::error::{Outcome, invalid};
use crate::event::RawEvent;
use crate::handle::Handle;
use crate::object::Object;

/// No call takes lists that are nested deeper.
const MAX_DEPTH: usize = 2;

pub(crate) fn inbound(value: &Bound<'_, PyAny>, depth: usize) -> Outcome<Value> {
    let is_list = value.is_exact_instance_of::<PyList>() || value.is_exact_instance_of::<PyTuple>();
    Ok(if value.is_none() {
        Value::Null
    } else if let Ok(text) = value.cast::<PyString>() {
        text.to_str().map_err(|_| invalid("a text is not Unicode"))?.into()
    } else if let Ok(handle) = value.cast_exact::<Handle>() {
        Value::Handle(handle.get().own()?.clone())
    } else if let Ok(flag) = value.cast::<PyBool>() {
        flag.is_true().into()
    } else if value.is_instance_of::<PyInt>()
        && let Ok(number) = value.extract()
    {
        Value::Int(number)
    } else if let Ok(number) = value.cast::<PyFloat>() {
        number.value().into()
    } else if let Ok(object) = value.cast::<Object>() {
        object.get().inner.clone().into()
    } else if let Ok(bytes) = value.cast::<PyBytes>() {
        Value::Bytes(bytes.as_bytes().into())
    } else if is_list && depth < MAX_DEPTH {
        Value::List(value.try_iter()?.map(|it| inbound(&it?, depth + 1)).collect::<Outcome<_>>()?)
    } else if value.hasattr("__index__")?
        && let Ok(number) = value.extract()
    {
        Value::Int(number)
    } else {
        Value::Other(encode(value)?)
    })
}

pub(crate) fn outbound(py: Python<'_>, value: Value) -> PyResult<Bound<'_, PyAny>> {
    let each =
        |all: Vec<_>| all.into_iter().map(|it| outbound(py, it)).collect::<PyResult<Vec<_>>>();
    match value {
        Value::Null => Ok(py.None().into_bound(py)),
        Value::Bool(it) => it.into_bound_py_any(py),
        Value::Int(it) => it.into_bound_py_any(py),
        Value::Float(it) => it.into_bound_py_any(py),
        Value::Text(it) | Value::Other(it) => it.into_bound_py_any(py),
        Value::Bytes(it) => it.into_bound_py_any(py),
        Value::Object(it) => Object::from(it).into_bound_py_any(py),
        Value::Event(it) => RawEvent(it).into_bound_py_any(py),
        Value::List(all) => each(all)?.into_bound_py_any(py),
        Value::Record(fields) => Ok(PyTuple::new(py, each(fields)?)?.into_any()),
        Value::Handle(it) => Handle::new(it).into_bound_py_any(py),
    }
}
