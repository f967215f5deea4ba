//! The core's calls into Python functions.

use deckwatch::host::{self, Order};
use futures::FutureExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::error::Outcome;
use crate::guard::Guarded;
use crate::operation::Operation;

/// A call's id, with its arguments if it starts and none if it is cancelled.
type Orders<'py> = Vec<(u64, Option<Bound<'py, PyTuple>>)>;

trait AnyCalls: Send + Sync {
    fn ready(&self) -> Operation;
    fn take<'py>(&self, py: Python<'py>) -> Outcome<Orders<'py>>;
    fn answer(&self, id: u64, value: &Bound<'_, PyAny>) -> Outcome<()>;
    fn close(&self);
}

/// Calls of one type, with the translations of their questions and answers.
pub(crate) struct Translated<Q, A> {
    pub calls: host::Calls<Q, A>,
    pub question: for<'py> fn(Python<'py>, Q) -> PyResult<Bound<'py, PyTuple>>,
    pub answer: fn(&Bound<'_, PyAny>) -> Outcome<A>,
}

impl<Q: Send + 'static, A: Send + 'static> AnyCalls for Translated<Q, A> {
    fn ready(&self) -> Operation {
        Operation::new(self.calls.ready().map(Ok))
    }

    fn take<'py>(&self, py: Python<'py>) -> Outcome<Orders<'py>> {
        let translate = |order| match order {
            Order::Start(id, question) => Ok((id, Some((self.question)(py, question)?))),
            Order::Cancel(id) => Ok((id, None)),
        };
        self.calls.take()?.into_iter().map(translate).collect()
    }

    fn answer(&self, id: u64, value: &Bound<'_, PyAny>) -> Outcome<()> {
        self.calls.answer(id, (self.answer)(value)?);
        Ok(())
    }

    fn close(&self) {
        self.calls.close();
    }
}

#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Calls(Guarded<Box<dyn AnyCalls>>);

impl<Q: Send + 'static, A: Send + 'static> From<Translated<Q, A>> for Calls {
    fn from(calls: Translated<Q, A>) -> Self {
        Self(Guarded::new(Box::new(calls)))
    }
}

#[pymethods]
impl Calls {
    fn ready(&self) -> Outcome<Operation> {
        self.0.read(|calls| calls.ready())
    }

    fn take<'py>(&self, py: Python<'py>) -> Outcome<Orders<'py>> {
        self.0.with(|calls| calls.take(py))
    }

    fn answer(&self, id: u64, value: &Bound<'_, PyAny>) -> Outcome<()> {
        self.0.with(|calls| calls.answer(id, value))
    }

    fn close(&self) -> Outcome<()> {
        self.0.close(|calls| calls.close())
    }
}
