//! Calls from the core into a host's functions, which the host collects and answers.
//!
//! No thread of the core ever enters a host, so a host may stop at any moment.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use foldhash::HashMap;
use futures::FutureExt;
use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};

use crate::runtime::until;
use crate::{Error, Result};

/// What a host is asked to do.
#[derive(Debug)]
pub(super) enum Request<Q> {
    /// Run the function, and answer under this id.
    Start(u64, Q),
    /// Stop that call if possible. It must still be answered.
    Cancel(u64),
}

struct Channel<Q, A> {
    state: Mutex<ChannelState<Q, A>>,
    changed: Notify,
}

struct ChannelState<Q, A> {
    messages: Vec<Request<Q>>,
    unanswered: HashMap<u64, oneshot::Sender<A>>,
    made: u64,
    host_is_away: bool,
    /// Whether the caller is gone.
    closed: bool,
}

impl<Q, A> Channel<Q, A> {
    fn update<T>(&self, change: impl FnOnce(&mut ChannelState<Q, A>) -> T) -> T {
        let result = change(&mut self.state.lock());
        self.changed.notify_waiters();
        result
    }
}

/// The host's end. While it is suspended, or once it is dropped, every call ends with no answer.
pub(super) struct Callee<Q, A>(Arc<Channel<Q, A>>);

/// The core's end. When it is dropped, the host is told that no more will come.
pub(super) struct Caller<Q, A>(Arc<Channel<Q, A>>);

pub(super) fn channel<Q, A>() -> (Caller<Q, A>, Callee<Q, A>) {
    let state = ChannelState {
        messages: Vec::new(),
        unanswered: HashMap::default(),
        made: 0,
        host_is_away: false,
        closed: false,
    };
    let shared = Arc::new(Channel { state: Mutex::new(state), changed: Notify::new() });
    (Caller(shared.clone()), Callee(shared))
}

impl<Q: Send + 'static, A: Send + 'static> Callee<Q, A> {
    /// Waits until [`Self::take`] has something to give. It consumes nothing.
    pub(super) fn ready(&self) -> impl Future<Output = ()> + Send + use<Q, A> {
        let shared = self.0.clone();
        async move {
            let is_ready = |state: &ChannelState<Q, A>| state.closed || !state.messages.is_empty();
            until(&shared.changed, || is_ready(&shared.state.lock()).then_some(())).await;
        }
    }
}

impl<Q, A> Callee<Q, A> {
    /// The messages that are waiting. It fails with `closed` once no more can come.
    pub(super) fn take(&self) -> Result<Vec<Request<Q>>> {
        let mut state = self.0.state.lock();
        if state.closed && state.messages.is_empty() {
            return Err(Error::closed("the caller"));
        }
        Ok(std::mem::take(&mut state.messages))
    }

    /// Ends a call. An answer that nobody waits for is dropped.
    pub(super) fn answer(&self, id: u64, answer: A) {
        let waiting = self.0.state.lock().unanswered.remove(&id);
        drop(waiting.map(|waiting| waiting.send(answer)));
    }

    /// Takes calls again after [`Self::suspend`].
    pub(super) fn resume(&self) {
        self.0.state.lock().host_is_away = false;
    }

    /// Says that the host answers nothing for now.
    pub(super) fn suspend(&self) {
        drop(self.0.update(|state| {
            state.host_is_away = true;
            (std::mem::take(&mut state.messages), std::mem::take(&mut state.unanswered))
        }));
    }
}

impl<Q, A> Drop for Callee<Q, A> {
    fn drop(&mut self) {
        self.suspend();
    }
}

impl<Q, A> Caller<Q, A> {
    pub(super) fn call(&self, args: Q) -> Call<Q, A> {
        let (sender, answer) = oneshot::channel();
        let id = self.0.update(|state| {
            state.made += 1;
            if !state.host_is_away {
                state.messages.push(Request::Start(state.made, args));
                state.unanswered.insert(state.made, sender);
            }
            state.made
        });
        Call { shared: self.0.clone(), id, answer, cancellable: true }
    }
}

impl<Q, A> Drop for Caller<Q, A> {
    fn drop(&mut self) {
        self.0.update(|state| state.closed = true);
    }
}

/// The host's answer, or `None` if it will give none. Dropping it cancels the call.
pub(super) struct Call<Q, A> {
    shared: Arc<Channel<Q, A>>,
    id: u64,
    answer: oneshot::Receiver<A>,
    cancellable: bool,
}

impl<Q, A> Call<Q, A> {
    /// Asks the host to stop. A call that it has not collected yet never starts.
    pub(super) fn cancel(&mut self) {
        if !std::mem::take(&mut self.cancellable) {
            return;
        }
        drop(self.shared.update(|state| {
            let is_ours =
                |message: &Request<Q>| matches!(message, Request::Start(id, _) if *id == self.id);
            if let Some(at) = state.messages.iter().position(is_ours) {
                state.unanswered.remove(&self.id);
                return Some(state.messages.remove(at));
            }
            state.messages.extend(
                state.unanswered.contains_key(&self.id).then_some(Request::Cancel(self.id)),
            );
            None
        }));
    }
}

impl<Q, A> Future for Call<Q, A> {
    type Output = Option<A>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<A>> {
        let answer = std::task::ready!(self.answer.poll_unpin(context));
        self.cancellable = false;
        Poll::Ready(answer.ok())
    }
}

impl<Q, A> Drop for Call<Q, A> {
    fn drop(&mut self) {
        self.cancel();
    }
}
