//! Lets JavaScript wait for a Rust future, which it polls on its own thread.

use deckwatch::host::{self, Objects};
use napi::Result;
use napi::bindgen_prelude::Function;
use napi::threadsafe_function::ThreadsafeFunctionCallMode::NonBlocking;
use napi_derive::napi;

use crate::text::{Row, rows};
use crate::throwing;

#[napi]
pub struct Operation(pub(crate) host::Operation<Objects>);

impl Operation {
    pub(crate) fn new<T: Into<Objects> + 'static>(
        future: impl Future<Output = deckwatch::Result<T>> + Send + 'static,
    ) -> Self {
        Self(host::Operation::new(future))
    }

    /// A wait that cannot fail.
    pub(crate) fn of_wait(wait: impl Future<Output = ()> + Send + 'static) -> Self {
        Self(host::Operation::of_wait(wait))
    }
}

#[napi]
impl Operation {
    #[napi(catch_unwind)]
    pub fn poll(&self, notifier: &Notifier, token: f64) -> Result<Option<Vec<Row>>> {
        throwing(|| Ok(self.0.poll(&notifier.0, token as u64)?.map(|objects| rows(&objects.0))))
    }

    #[napi(catch_unwind)]
    pub fn stop(&self) {
        self.0.stop();
    }

    #[napi(catch_unwind)]
    pub fn cancel(&self) {
        self.0.cancel();
    }
}

#[napi]
pub struct Notifier(host::Notifier);

#[napi]
impl Notifier {
    /// It does not keep the process alive. Once its thread has ended, a notification does nothing.
    #[napi(constructor, catch_unwind)]
    pub fn new(notify: Function<(), ()>) -> Result<Self> {
        let notify = notify.build_threadsafe_function::<()>().weak::<true>().build()?;
        Ok(Self(host::Notifier::new(move || _ = notify.call((), NonBlocking))))
    }

    #[napi(catch_unwind)]
    pub fn take(&self) -> Vec<f64> {
        self.0.take().into_iter().map(|token| token as f64).collect()
    }
}
