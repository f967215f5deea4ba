//! Lets a host wait for a future that it polls on a thread of its own.

use std::marker::PhantomData;
use std::sync::Arc;
use std::task::{Wake, Waker};

use futures::{FutureExt, TryFutureExt};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::api::Operation;
use super::value::Value;
use crate::Result;
use crate::runtime::hold_wakeup;

/// An [`Operation`] that ends with a `T`. Nothing happens until its first poll.
pub(super) struct Pending<T>(Operation, PhantomData<T>);

impl<T: Into<Value> + 'static> Pending<T> {
    pub(super) fn new(future: impl Future<Output = Result<T>> + Send + 'static) -> Self {
        let future = Mutex::new(Some(future.map_ok(T::into).boxed()));
        Self(Operation { future, stop: None }, PhantomData)
    }

    /// One that ends in good order once `stop` is cancelled.
    pub(super) fn stopped_by(mut self, stop: CancellationToken) -> Self {
        self.0.stop = Some(stop);
        self
    }
}

impl<T> From<Pending<T>> for Value {
    fn from(pending: Pending<T>) -> Self {
        pending.0.into()
    }
}

/// Collects the tokens of the operations that were woken. Clones are the same notifier.
#[derive(Clone)]
pub(super) struct Wakeups(Arc<Woken>);

struct Woken {
    tokens: Mutex<Vec<u64>>,
    signal: Box<dyn Fn() + Send + Sync>,
}

impl Wakeups {
    /// `signal` is called for the first token after each [`Self::take`].
    pub(super) fn new(signal: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Arc::new(Woken { tokens: Mutex::default(), signal: Box::new(signal) }))
    }

    pub(super) fn take(&self) -> Vec<u64> {
        std::mem::take(&mut self.0.tokens.lock())
    }

    pub(super) fn waker(&self, token: u64) -> Waker {
        Waker::from(Arc::new(TokenWaker { woken: self.0.clone(), token }))
    }
}

struct TokenWaker {
    woken: Arc<Woken>,
    token: u64,
}

impl Wake for TokenWaker {
    fn wake(self: Arc<Self>) {
        if hold_wakeup(|| self.clone().into()) {
            return;
        }
        let is_first = {
            let mut tokens = self.woken.tokens.lock();
            tokens.push(self.token);
            tokens.len() == 1
        };
        if is_first {
            (self.woken.signal)();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::holding_wakeups;

    #[test]
    fn a_wakeup_waits_for_the_outermost_work_and_survives_its_panic() {
        let wakeups = Wakeups::new(|| ());
        holding_wakeups(|| {
            holding_wakeups(|| wakeups.waker(1).wake());
            assert!(wakeups.take().is_empty());
        });
        assert_eq!(wakeups.take(), [1]);
        let failing = || {
            wakeups.waker(2).wake();
            panic!("on purpose")
        };
        let failing = std::panic::AssertUnwindSafe(|| holding_wakeups(failing));
        assert!(std::panic::catch_unwind(failing).is_err());
        wakeups.waker(3).wake();
        assert_eq!(wakeups.take(), [2, 3]);
    }
}
