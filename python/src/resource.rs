//! The core's handle for requests.

use std::sync::Arc;

use deckwatch::host;
use pyo3::prelude::*;

use crate::encode::{encode, parse_options};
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
        body: &Bound<'_, PyAny>,
        options: &Bound<'_, PyAny>,
    ) -> Outcome<Operation> {
        let (verb, body, options) = (verb.parse()?, encode(body)?, parse_options(options)?);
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
}

#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Modification(Guarded<Arc<host::Modification>>);

#[pymethods]
impl Modification {
    fn read(&self) -> Outcome<Operation> {
        self.0.start(async |it| it.read().await.map(Object::from))
    }

    fn write(&self, body: &Bound<'_, PyAny>) -> Outcome<Operation> {
        let body = encode(body)?;
        self.0.start(async |it| Ok(it.write(body).await?.map(Object::from)))
    }
}
