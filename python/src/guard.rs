//! Keeps panics and forks from harming the interpreter.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use deckwatch::{Error, ErrorKind};
use pyo3::prelude::*;

use crate::error::{Failure, Outcome};

static FORKS: AtomicUsize = AtomicUsize::new(0);

/// Called in the child of a fork.
#[pyfunction]
pub(crate) fn after_fork() {
    FORKS.fetch_add(1, Ordering::Relaxed);
}

/// How many forks lie between the importing process and this one.
pub(crate) fn fork_depth() -> usize {
    FORKS.load(Ordering::Relaxed)
}

/// A handle that only the process that made it may touch.
///
/// A forked child has none of the core's threads, and may have inherited their locks held.
pub(crate) struct Guarded<T> {
    value: Option<T>,
    depth: usize,
}

impl<T> Guarded<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { value: Some(value), depth: fork_depth() }
    }

    fn own(&self) -> Option<&T> {
        self.value.as_ref().filter(|_| self.depth == fork_depth())
    }

    pub(crate) fn with<R, E: Into<Failure>>(
        &self,
        call: impl FnOnce(&T) -> Result<R, E>,
    ) -> Outcome<R> {
        let inherited =
            "this handle was made before the process forked; connect again in the child";
        let value = self.own().ok_or_else(|| Error::new(ErrorKind::Closed, inherited))?;
        catching(|| call(value))
    }

    /// As [`Self::with`], for a call that cannot fail.
    pub(crate) fn read<R>(&self, call: impl FnOnce(&T) -> R) -> Outcome<R> {
        self.with(|value| Ok::<_, Failure>(call(value)))
    }

    /// Closing an inherited handle does nothing, so that a child can leave a `with` block.
    pub(crate) fn close(&self, close: impl FnOnce(&T)) -> Outcome<()> {
        if self.own().is_some() { self.read(close) } else { Ok(()) }
    }
}

impl<T> Drop for Guarded<T> {
    fn drop(&mut self) {
        if self.own().is_none() {
            std::mem::forget(self.value.take());
        }
    }
}

/// Turns a panic into `InternalError`.
pub(crate) fn catching<R, E: Into<Failure>>(call: impl FnOnce() -> Result<R, E>) -> Outcome<R> {
    let outcome = catch_unwind(AssertUnwindSafe(call)).map_err(|panic| Error::from_panic(&*panic));
    outcome?.map_err(Into::into)
}
