//! `deckwatch.Object`.

use once_cell::sync::OnceCell;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyIterator, PyList, PyMapping, PyString, PyType};
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit};

use crate::decode::{STRINGS, decode};
use crate::encode::dumps;
use crate::error::Outcome;
use crate::fields;
use crate::upcall::upcall;

/// One version of one object: a read-only mapping that decodes a top-level field when first read.
#[pyclass(frozen, mapping, weakref, module = "deckwatch")]
pub(crate) struct Object {
    pub inner: deckwatch::Object,
    /// The fields that were read through this wrapper, which no other consumer holds.
    decoded: OnceCell<Py<PyDict>>,
}

impl From<deckwatch::Object> for Object {
    fn from(inner: deckwatch::Object) -> Self {
        Self { inner, decoded: OnceCell::new() }
    }
}

impl Object {
    /// The value that was handed out for a top-level field, if it has been read.
    pub(crate) fn if_decoded<'py>(
        &self,
        py: Python<'py>,
        key: &str,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.decoded.get().map_or(Ok(None), |decoded| fields::held(decoded.bind(py), key))
    }

    fn field<'py>(&self, key: &Bound<'py, PyAny>) -> Outcome<Option<Bound<'py, PyAny>>> {
        let py = key.py();
        let Some(name) = key.cast::<PyString>().ok().and_then(|key| key.to_str().ok()) else {
            return Ok(None);
        };
        // A subclass could run Python code at any lookup.
        let key = key.cast_exact().cloned().unwrap_or_else(|_| PyString::new(py, name));
        if self.decoded.get().is_none() {
            // Made outside the cell's lock, since making it may let another thread run.
            let _ = self.decoded.set(PyDict::new(py).unbind());
        }
        fields::read(&self.inner, self.decoded.wait().bind(py), &key, name)
    }
}

fn view<'py>(object: &Bound<'py, Object>, class: &str) -> PyResult<Bound<'py, PyAny>> {
    upcall(&object.py().import("collections.abc")?.getattr(class)?, (object,))
}

#[pymethods]
impl Object {
    #[new]
    fn new(body: &Bound<'_, PyAny>) -> Outcome<Self> {
        let text = match body.cast::<PyBytes>() {
            Ok(bytes) => String::from_utf8_lossy(bytes.as_bytes()).into_owned(),
            Err(_) => dumps(body, "body")?,
        };
        Ok(deckwatch::Object::from_json(text)?.into())
    }

    /// `metadata.name`.
    #[getter]
    fn name(&self) -> &str {
        self.inner.name()
    }

    /// `metadata.namespace`, or None for a cluster-scoped object.
    #[getter]
    fn namespace(&self) -> Option<&str> {
        self.inner.namespace()
    }

    /// "namespace/name", or "name" for a cluster-scoped object.
    #[getter]
    fn key(&self) -> &str {
        self.inner.key()
    }

    /// `metadata.uid`.
    #[getter]
    fn uid(&self) -> &str {
        self.inner.uid()
    }

    /// `metadata.resourceVersion`.
    #[getter]
    fn resource_version(&self) -> &str {
        self.inner.resource_version()
    }

    /// A copy of `metadata.labels`.
    #[getter]
    fn labels<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let labels = PyDict::new(py);
        let mut strings = STRINGS.try_lock();
        let mut text = |it: &str| {
            strings.as_mut().map_or_else(|| PyString::new(py, it), |all| all.key(py, it))
        };
        self.inner
            .labels()
            .try_for_each(|(key, value)| labels.set_item(text(&key), text(&value)))?;
        Ok(labels)
    }

    /// The whole body, as the server wrote it.
    #[getter]
    fn json<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, self.inner.json().as_bytes())
    }

    /// A fresh copy of the whole body, in plain dicts and lists.
    fn to_dict<'py>(&self, py: Python<'py>) -> Outcome<Bound<'py, PyAny>> {
        decode(py, &self.inner.json())
    }

    #[pyo3(signature = (key, default=None))]
    fn get<'py>(
        &self,
        key: &Bound<'py, PyAny>,
        default: Option<Bound<'py, PyAny>>,
    ) -> Outcome<Option<Bound<'py, PyAny>>> {
        Ok(self.field(key)?.or(default))
    }

    fn keys<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        view(this, "KeysView")
    }

    fn values<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        view(this, "ValuesView")
    }

    fn items<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        view(this, "ItemsView")
    }

    fn __getitem__<'py>(&self, key: &Bound<'py, PyAny>) -> Outcome<Bound<'py, PyAny>> {
        Ok(self.field(key)?.ok_or_else(|| PyKeyError::new_err((key.clone().unbind(),)))?)
    }

    fn __contains__(&self, key: &Bound<'_, PyAny>) -> bool {
        key.extract::<&str>().is_ok_and(|name| self.inner.read_field(name, |_| ()).is_some())
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        PyList::new(py, self.inner.field_names())?.try_iter()
    }

    fn __len__(&self) -> usize {
        self.inner.field_names().len()
    }

    fn __bool__(&self) -> bool {
        true
    }

    fn __eq__(&self, other: &Bound<'_, PyAny>) -> Outcome<Py<PyAny>> {
        let py = other.py();
        let equal = if let Ok(other) = other.cast::<Self>().map(Bound::get) {
            self.inner == other.inner || self.to_dict(py)?.eq(other.to_dict(py)?)?
        } else if let Ok(other) = other.cast::<PyMapping>() {
            self.to_dict(py)?.eq(upcall(&py.get_type::<PyDict>(), (other,))?)?
        } else {
            return Ok(py.NotImplemented());
        };
        Ok(equal.into_py_any(py)?)
    }

    fn __copy__(&self) -> Self {
        self.inner.clone().into()
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.__copy__()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Bound<'py, PyBytes>,)) {
        (py.get_type::<Self>(), (self.json(py),))
    }

    /// The body stays out, as it may hold secrets.
    fn __repr__(&self) -> String {
        format!("<deckwatch.Object {} at version {}>", self.key(), self.resource_version())
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(self.decoded.get())
    }
}
