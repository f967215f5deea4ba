//! The core's calls into Python functions.

use deckwatch::host::{CallArgs, CallMessage, Callback, Function};
use deckwatch::{Error, ErrorKind};
use futures::FutureExt;
use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::context::Context;
use crate::encode::encode;
use crate::error::{Failure, Outcome};
use crate::event::RawEvent;
use crate::guard::Guarded;
use crate::object::{Object, wrap_all};
use crate::operation::Operation;

/// Both ends of one function, until the core's end is given to whatever will call it.
#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Calls(Guarded<Callback>);

impl Calls {
    pub(crate) fn function<T: From<Function>>(&self) -> Outcome<T> {
        self.0.with(Callback::function)
    }
}

fn arguments(py: Python<'_>, args: CallArgs) -> PyResult<Bound<'_, PyTuple>> {
    match args {
        CallArgs::Handle(object, context) => {
            (Object::from(object), Context::from(context)).into_pyobject(py)
        }
        CallArgs::Filter(events) => {
            (events.into_iter().map(RawEvent).collect::<Vec<_>>(),).into_pyobject(py)
        }
        CallArgs::Map(objects) => (wrap_all(objects),).into_pyobject(py),
        CallArgs::Review(request) => (wrap_all(request.parts()),).into_pyobject(py),
        _ => Ok(PyTuple::empty(py)),
    }
}

#[pymethods]
impl Calls {
    #[new]
    fn new() -> Self {
        Self(Guarded::new(Callback::default()))
    }

    fn ready(&self) -> Outcome<Operation> {
        self.0.read(|it| Operation::new(it.calls.ready().map(Ok)))
    }

    fn take<'py>(&self, py: Python<'py>) -> Outcome<Vec<(u64, Option<Bound<'py, PyTuple>>)>> {
        let translate = |message| match message {
            CallMessage::Start(id, args) => Ok((id, Some(arguments(py, args)?))),
            CallMessage::Cancel(id) => Ok((id, None)),
        };
        self.0.with(|it| it.calls.take())?.into_iter().map(translate).collect()
    }

    fn answer(&self, id: u64, value: &Bound<'_, PyAny>) -> Outcome<()> {
        if value.is_instance_of::<PyBaseException>() {
            let raised = PyErr::from_value(value.clone()).to_string();
            return self.0.close(|it| it.fail(id, &raised));
        }
        let answer = encode(value).map_err(|failure| match failure {
            Failure::Core(error) => error,
            Failure::Python(error) => Error::new(ErrorKind::Invalid, error.to_string()),
        });
        self.0.close(|it| it.calls.answer(id, answer))
    }

    fn resume(&self) -> Outcome<()> {
        self.0.read(|it| it.calls.resume())
    }

    fn suspend(&self) -> Outcome<()> {
        self.0.close(|it| it.calls.suspend())
    }
}
