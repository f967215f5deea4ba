//! How a host waits.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::task::{Context, Poll};

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::Library;
use crate::host::Value;
use crate::host::operation::Wakeups;
use crate::{Error, Result};

/// A call that has not finished yet. It makes progress only when it is polled.
pub(crate) struct Operation {
    pub(in crate::host) future: Mutex<Option<BoxFuture<'static, Result<Value>>>>,
    pub(in crate::host) stop: Option<CancellationToken>,
}

impl Operation {
    /// The outcome alone in a list. With none yet, `notifier` gets `token` when it is worth asking again.
    pub fn poll(&self, notifier: Arc<Notifier>, token: u64) -> Result<Vec<Value>> {
        let waker = notifier.wakeups.waker(token);
        let mut slot = self.future.lock();
        let mut future = slot.take().ok_or_else(|| Error::invalid("the call is over"))?;
        if let Poll::Ready(outcome) = future.poll_unpin(&mut Context::from_waker(&waker)) {
            return Ok(vec![outcome?]);
        }
        *slot = Some(future);
        Ok(Vec::new())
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

/// Hears which operations can go on.
pub(crate) struct Notifier {
    pub(in crate::host) wakeups: Wakeups,
    /// Only if a thread waits here, and not in the host's own event loop.
    pub(in crate::host) signals: Option<Mutex<Receiver<()>>>,
}

impl Notifier {
    /// The tokens of the operations woken since the last call. A blocking one waits for the first.
    pub fn take(&self) -> Vec<u64> {
        self.signals.iter().for_each(|signals| _ = signals.lock().recv());
        self.wakeups.take()
    }
}

impl Library {
    /// A notifier for a thread of the host's to wait at.
    pub fn blocking_notifier(&self) -> Notifier {
        let (signal, signals) = channel();
        let wakeups = Wakeups::new(move || _ = signal.send(()));
        Notifier { wakeups, signals: Some(Mutex::new(signals)) }
    }
}
