//! The right to act, for as long as a Lease vouches for it.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{lease_clock, until};
use crate::{Error, ErrorKind, Result};

/// Opens once, and shuts for good when its time runs out.
///
/// Every check reads the clock, so a process that was frozen finds it shut before any timer fires.
#[derive(Clone, Default)]
pub(crate) struct Fence(Arc<(Mutex<FenceState>, Notify)>, Option<Arc<Self>>);

#[derive(Clone, Copy, Default, PartialEq)]
enum FenceState {
    #[default]
    NotYet,
    Open {
        until: Option<Instant>,
    },
    Shut,
}

impl Fence {
    /// One that stays open until it is shut.
    pub(crate) fn unlimited() -> Self {
        Self(Arc::new((Mutex::new(FenceState::Open { until: None }), Notify::new())), None)
    }

    /// One that is open while this is, unless it is shut by itself.
    pub(crate) fn inner(&self) -> Self {
        Self(Self::unlimited().0, Some(Arc::new(self.clone())))
    }

    fn state(&self) -> FenceState {
        self.update(|state| state)
    }

    fn update(&self, change: impl FnOnce(FenceState) -> FenceState) -> FenceState {
        let mut state = self.0.0.lock();
        let ran_out =
            matches!(*state, FenceState::Open { until: Some(end) } if lease_clock::now() >= end);
        *state =
            if ran_out || *state == FenceState::Shut { FenceState::Shut } else { change(*state) };
        *state
    }

    /// `end` is by the [`lease_clock`].
    pub(crate) fn open_until(&self, end: Instant) {
        self.update(|_| FenceState::Open { until: Some(end) });
        self.0.1.notify_waiters();
    }

    pub(crate) fn shut(&self) {
        self.update(|_| FenceState::Shut);
        self.0.1.notify_waiters();
    }

    pub(crate) fn is_open(&self) -> bool {
        matches!(self.state(), FenceState::Open { .. })
            && self.1.iter().all(|outer| outer.is_open())
    }

    /// Waits until it has opened, whether or not it is still open.
    pub(crate) async fn opened(&self) {
        until(&self.0.1, || (self.state() != FenceState::NotYet).then_some(())).await;
    }

    pub(crate) async fn closed(&self) {
        let Some(outer) = &self.1 else { return self.closed_itself().await };
        tokio::select! { () = self.closed_itself() => {}, () = outer.closed_itself() => {} }
    }

    async fn closed_itself(&self) {
        loop {
            let changed = self.0.1.notified();
            match self.state() {
                FenceState::Shut => return,
                FenceState::Open { until: Some(end) } => {
                    tokio::select! { () = lease_clock::sleep_until(end) => {}, () = changed => {} }
                }
                _ => changed.await,
            }
        }
    }

    /// Runs `work`, which makes no more progress once the fence is shut.
    pub(crate) async fn guard<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = std::pin::pin!(work);
        let mut closed = std::pin::pin!(self.closed());
        std::future::poll_fn(|context| {
            if closed.as_mut().poll(context).is_ready() || !self.is_open() {
                return Err(Error::new(ErrorKind::NotLeader, "this replica no longer leads"))
                    .into();
            }
            work.as_mut().poll(context)
        })
        .await
    }
}
