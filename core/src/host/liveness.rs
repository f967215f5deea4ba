//! Tells whether a host's event loop still turns: it does if it polls an operation that was woken.
//!
//! A Lease is renewed only then, so a replica whose loop hangs gives it up.

use std::sync::Arc;

use futures::FutureExt;
use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};

use crate::election::Ping;
use crate::runtime::until;

#[derive(Default)]
pub(super) struct Liveness {
    unanswered: Mutex<Vec<oneshot::Sender<()>>>,
    asked: Notify,
}

impl Liveness {
    pub(super) fn ping(self: &Arc<Self>) -> Ping {
        let this = self.clone();
        Arc::new(move || {
            let (answer, answered) = oneshot::channel();
            let mut unanswered = this.unanswered.lock();
            unanswered.retain(|it| !it.is_closed());
            unanswered.push(answer);
            drop(unanswered);
            this.asked.notify_waiters();
            let held = this.clone();
            answered.map(move |_| drop(held)).boxed()
        })
    }

    /// Answers each ping for as long as the host polls this.
    pub(super) async fn during<T>(&self, work: impl Future<Output = T>) -> T {
        let answer_all = until(&self.asked, || {
            self.unanswered.lock().drain(..).for_each(|answer| _ = answer.send(()));
            None
        });
        tokio::select! {
            biased;
            never = answer_all => never,
            output = work => output,
        }
    }
}
