//! The handle on one stream of events.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures::future::{BoxFuture, select};
use futures::{FutureExt, Stream};
use parking_lot::Mutex;

use super::{SubscribeOptions, Watch};
use crate::runtime::{Attention, Busy, Runtime, Task, until};
use crate::store::{Event, Mailbox, Sink, View};
use crate::{Error, ErrorKind, Result};

/// A watch's history from one moment on.
///
/// Folding its events gives the watch's contents, with no gap or repeat between the snapshot and
/// the changes. However slowly it is read, it delays no other and its memory stays bounded.
///
/// As a [`Stream`] it ends when it or its watch is closed, or after an error. Bindings use
/// [`Self::ready`] and [`Self::take`] instead, which lose nothing when a wait is cancelled.
pub struct Subscription {
    shared: Arc<SubscriptionInner>,
    stream: Mutex<StreamState>,
}

struct SubscriptionInner {
    mailbox: Arc<Mailbox>,
    /// `None` once it is closed.
    tasks: Mutex<Option<Vec<Task>>>,
    waits_for_kind: AtomicBool,
    feeds_callback: AtomicBool,
    /// The reader has taken events, and has yet to come back for more.
    in_hand: AtomicBool,
    attention: Attention,
    watch: Watch,
}

enum StreamState {
    Taking,
    Waiting(BoxFuture<'static, ()>),
    Ended,
}

impl Subscription {
    pub(super) fn start(watch: Watch, options: &SubscribeOptions) -> Result<Self> {
        let period = options.resync_period()?;
        let mailbox = Arc::new(Mailbox::new(options.mailbox()));
        let resync = period.map(|period| {
            resync(watch.runtime().clone(), watch.view().clone(), mailbox.clone(), period)
        });
        let tasks = resync.map(|resync| watch.runtime().spawn(resync)).into_iter().collect();
        watch.view().attach(mailbox.clone());
        let tasks = Mutex::new(Some(tasks));
        let waits_for_kind = AtomicBool::new(false);
        let shared = watch.runtime().activity.clone().track(SubscriptionInner {
            attention: Attention::default(),
            feeds_callback: AtomicBool::new(false),
            in_hand: AtomicBool::new(false),
            mailbox,
            tasks,
            waits_for_kind,
            watch,
        });
        Ok(Self { shared, stream: Mutex::new(StreamState::Taking) })
    }

    /// Waits until [`Self::take`] has events or an error to give. It consumes nothing.
    pub fn ready(
        &self,
        timeout: Option<Duration>,
    ) -> impl Future<Output = Result<()>> + Send + use<> {
        let shared = self.shared.clone();
        async move {
            shared.attention.note();
            shared.in_hand.store(false, Ordering::SeqCst);
            shared
                .watch
                .runtime()
                .within(timeout, shared.attention.during(shared.ready()))
                .await
                .ok_or_else(|| {
                    let what = shared.watch.view().description();
                    Error::timeout(format!("no event came in time from the watch of {what}"))
                })
        }
    }

    /// The next event, if one is waiting.
    ///
    /// It fails with [`ErrorKind::Closed`] at the end, with [`ErrorKind::Lagged`] if asked to, and
    /// on a bad selector or an unknown kind.
    pub fn take_one(&self) -> Result<Option<Event>> {
        self.shared.attention.note();
        // Set first, so that an event is never out of the mailbox and not yet in hand.
        self.shared.in_hand.store(true, Ordering::SeqCst);
        let taken = self.shared.mailbox.take();
        self.shared.in_hand.store(matches!(taken, Ok(Some(_))), Ordering::SeqCst);
        match taken {
            Ok(Some(event)) => Ok(Some(event)),
            other => self.shared.permanent_error().map_or(other, Err),
        }
    }

    /// From now on an unknown kind is waited out like any other fault, and is no error.
    pub(crate) fn wait_for_kind(&self) {
        self.shared.waits_for_kind.store(true, Ordering::Relaxed);
    }

    /// Promises that the reader comes back after each event, so a fake's `settle` may wait for it.
    pub(crate) fn feed_callback(&self) {
        self.shared.feeds_callback.store(true, Ordering::SeqCst);
    }

    /// The events that are waiting, until either limit is reached. It never waits for more.
    pub fn take(&self, max_items: usize, max_bytes: usize) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        let mut bytes = 0;
        while events.len() < max_items && bytes < max_bytes {
            match self.take_one() {
                Ok(Some(event)) => {
                    bytes += event.weight();
                    events.push(event);
                }
                Err(error) if events.is_empty() => return Err(error),
                _ => break,
            }
        }
        self.shared.in_hand.store(!events.is_empty(), Ordering::SeqCst);
        Ok(events)
    }

    /// Drops the unread events and ends it. Closing twice is harmless.
    pub fn close(&self) {
        let SubscriptionInner { mailbox, tasks, watch, .. } = &*self.shared;
        tasks.lock().take();
        watch.view().detach(&**mailbox);
        mailbox.close();
    }
}

impl SubscriptionInner {
    async fn ready(&self) {
        let events = until(&self.mailbox.changed, || self.mailbox.is_ready().then_some(()));
        if self.watch.has_synced() {
            return events.await;
        }
        let permanent_error = until(&self.watch.view().status_changed, || self.permanent_error());
        select(std::pin::pin!(events), std::pin::pin!(permanent_error)).await;
    }

    /// The error of a watch that asks for something that is not there. Other faults are waited out.
    fn permanent_error(&self) -> Option<Error> {
        let waits_for_kind = self.waits_for_kind.load(Ordering::Relaxed);
        if waits_for_kind || self.watch.has_synced() || self.tasks.lock().is_none() {
            return None;
        }
        self.watch.view().permanent_error().filter(|error| error.kind() != ErrorKind::Closed)
    }
}

impl Busy for SubscriptionInner {
    fn pending(&self) -> Vec<String> {
        let is_busy = if self.feeds_callback.load(Ordering::SeqCst) {
            self.tasks.lock().is_some()
                && (self.mailbox.is_ready() || self.in_hand.load(Ordering::SeqCst))
        } else {
            self.mailbox.is_ready() && self.attention.is_paid()
        };
        is_busy.then(|| format!("events of {} are being read", self.watch)).into_iter().collect()
    }
}

pub(super) async fn resync(
    runtime: Runtime,
    view: Arc<View>,
    mailbox: Arc<Mailbox>,
    period: Duration,
) {
    while !view.is_closed() {
        runtime.sleep_until(runtime.now() + period).await;
        view.with_contents(|objects| mailbox.resync(objects));
    }
}

impl Stream for Subscription {
    type Item = Result<Event>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let mut state = self.stream.lock();
        loop {
            match &mut *state {
                StreamState::Ended => return Poll::Ready(None),
                StreamState::Waiting(wait) => ready!(wait.poll_unpin(context)),
                StreamState::Taking => {}
            }
            *state = StreamState::Taking;
            match self.take_one() {
                Ok(Some(event)) => return Poll::Ready(Some(Ok(event))),
                Ok(None) => *state = StreamState::Waiting(self.ready(None).map(drop).boxed()),
                Err(error) => {
                    *state = StreamState::Ended;
                    return Poll::Ready((error.kind() != ErrorKind::Closed).then_some(Err(error)));
                }
            }
        }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.close();
    }
}

impl fmt::Debug for Subscription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Subscription({})", self.shared.watch.view().description())
    }
}
