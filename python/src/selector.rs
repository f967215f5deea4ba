//! `deckwatch.Selector` and `deckwatch.Query`.

use deckwatch::host::{Selection, selectors};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};

use crate::encode::encode;
use crate::error::Outcome;

fn selection(value: Option<&Bound<'_, PyAny>>) -> Outcome<Selection> {
    value.map_or(Ok(Selection::default()), |value| Ok(Selection::from_json(&encode(value)?)?))
}

/// Text, a mapping or a `Selector`; `None` selects everything.
fn label_selector(labels: Option<&Bound<'_, PyAny>>) -> Outcome<deckwatch::Selector> {
    Ok(selection(labels)?.labels()?)
}

/// A label selector, which parses, refuses and matches as the API server does.
#[pyclass(frozen, eq, hash, module = "deckwatch")]
#[derive(PartialEq, Hash)]
pub(crate) struct Selector(pub deckwatch::Selector);

#[pymethods]
impl Selector {
    #[new]
    #[pyo3(signature = (labels=None))]
    fn new(labels: Option<&Bound<'_, PyAny>>) -> Outcome<Self> {
        label_selector(labels).map(Self)
    }

    /// Whether it matches these labels.
    fn matches(&self, labels: &Bound<'_, PyAny>) -> Outcome<bool> {
        Ok(selectors::matches(&self.0, &encode(labels)?)?)
    }

    /// Whether it matches all that `other` does.
    fn contains(&self, other: &Bound<'_, PyAny>) -> Outcome<bool> {
        Ok(self.0.contains(&label_selector(Some(other))?))
    }

    /// The least selector that matches all that either does.
    fn union(&self, other: &Bound<'_, PyAny>) -> Outcome<Self> {
        Ok(Self(self.0.union(&label_selector(Some(other))?)))
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("deckwatch.Selector('{}')", self.0)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.__str__(),))
    }
}

/// A namespace, a label selector and a field selector.
#[pyclass(frozen, eq, hash, module = "deckwatch")]
#[derive(PartialEq, Hash)]
pub(crate) struct Query(pub deckwatch::Query);

#[pymethods]
impl Query {
    #[new]
    #[pyo3(signature = (namespace=None, labels=None, fields=None))]
    fn new(
        namespace: Option<String>,
        labels: Option<&Bound<'_, PyAny>>,
        fields: Option<&Bound<'_, PyAny>>,
    ) -> Outcome<Self> {
        let labels = label_selector(labels)?;
        let fields = selection(fields)?.fields()?;
        Ok(Self(deckwatch::Query { namespace, labels, fields }))
    }

    /// None means every namespace.
    #[getter]
    fn namespace(&self) -> Option<&str> {
        self.0.namespace.as_deref()
    }

    /// The label selector.
    #[getter]
    fn labels(&self) -> Selector {
        Selector(self.0.labels.clone())
    }

    /// The field selector, as canonical text.
    #[getter]
    fn fields(&self) -> String {
        self.0.fields.to_string()
    }

    /// Whether it selects all that `other` does.
    fn contains(&self, other: &Self) -> bool {
        self.0.contains(&other.0)
    }

    /// The least query that selects all that either does.
    fn union(&self, other: &Self) -> Outcome<Self> {
        Ok(Self(self.0.union(&other.0)?))
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let namespace = self.namespace().into_pyobject(py)?.repr()?;
        let fields = PyString::new(py, &self.fields()).repr()?;
        Ok(format!(
            "deckwatch.Query(namespace={namespace}, labels='{}', fields={fields})",
            self.0.labels
        ))
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> (Bound<'py, PyType>, (Option<&str>, Selector, String)) {
        (py.get_type::<Self>(), (self.namespace(), self.labels(), self.fields()))
    }
}
