//! Lets a host wait for a future that it polls on a thread of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use futures::future::BoxFuture;
use futures::{FutureExt, TryFutureExt};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::facade::{Run, duration};
use crate::object::Object;
use crate::{Error, Result};

/// A call that has not finished yet. It makes progress only when it is polled.
pub struct Operation<T> {
    future: Mutex<Option<BoxFuture<'static, Result<T>>>>,
    stop: Option<CancellationToken>,
}

impl<T: 'static> Operation<T> {
    /// Nothing happens until the first poll.
    pub fn new<U: Into<T> + 'static>(
        future: impl Future<Output = Result<U>> + Send + 'static,
    ) -> Self {
        Self { future: Mutex::new(Some(future.map_ok(U::into).boxed())), stop: None }
    }

    /// A wait that cannot fail.
    pub fn of_wait(wait: impl Future<Output = ()> + Send + 'static) -> Self
    where
        T: From<()>,
    {
        Self::new(wait.map(Ok))
    }

    /// A run, which [`Self::stop`] ends in good order.
    pub fn of_run(run: Run) -> Self
    where
        T: From<()>,
    {
        let stop = CancellationToken::new();
        Self { stop: Some(stop.clone()), ..Self::new(run.until(stop.cancelled_owned())) }
    }

    /// The outcome, or `None` if `notifier` will be given `token` once it is worth asking again.
    pub fn poll(&self, notifier: &Notifier, token: u64) -> Result<Option<T>> {
        let waker = Waker::from(Arc::new(TokenWaker { notifier: notifier.clone(), token }));
        let mut slot = self.future.lock();
        let mut future = slot.take().ok_or_else(|| Error::invalid("the call is over"))?;
        let poll = AssertUnwindSafe(|| future.poll_unpin(&mut Context::from_waker(&waker)));
        match catch_unwind(poll).map_err(|panic| Error::from_panic(&*panic))? {
            Poll::Ready(outcome) => return outcome.map(Some),
            Poll::Pending => *slot = Some(future),
        }
        Ok(None)
    }

    /// Asks a run to drain and end. Any other call goes on.
    pub fn stop(&self) {
        self.stop.iter().for_each(CancellationToken::cancel);
    }

    /// Gives it up at once.
    pub fn cancel(&self) {
        *self.future.lock() = None;
    }
}

/// Whatever a call returns, for a host that takes every outcome in one form.
#[derive(Debug)]
pub struct Objects(pub Vec<Object>);

impl From<()> for Objects {
    fn from((): ()) -> Self {
        Self(Vec::new())
    }
}

impl From<Object> for Objects {
    fn from(object: Object) -> Self {
        Self(vec![object])
    }
}

impl From<Option<Object>> for Objects {
    fn from(object: Option<Object>) -> Self {
        Self(Vec::from_iter(object))
    }
}

impl From<Vec<Object>> for Objects {
    fn from(objects: Vec<Object>) -> Self {
        Self(objects)
    }
}

/// Collects the tokens of the operations that were woken. Clones are the same notifier.
#[derive(Clone)]
pub struct Notifier(Arc<(Mutex<Vec<u64>>, Box<Signal>)>);

type Signal = dyn Fn() + Send + Sync;

impl Notifier {
    /// `signal` is called for the first token after each [`Self::take`], on any thread. It must
    /// neither block nor enter the host.
    pub fn new(signal: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Arc::new((Mutex::default(), Box::new(signal))))
    }

    /// The tokens since the last call.
    pub fn take(&self) -> Vec<u64> {
        std::mem::take(&mut self.0.0.lock())
    }
}

struct TokenWaker {
    notifier: Notifier,
    token: u64,
}

impl Wake for TokenWaker {
    fn wake(self: Arc<Self>) {
        let (woken, signal) = &*self.notifier.0;
        let first = {
            let mut woken = woken.lock();
            woken.push(self.token);
            woken.len() == 1
        };
        if first {
            signal();
        }
    }
}

/// A time-out in seconds. One that has already passed allows one look.
pub fn time_limit(seconds: Option<f64>) -> Result<Option<Duration>> {
    seconds.map(|seconds| duration(seconds.clamp(0.0, f64::MAX))).transpose()
}
