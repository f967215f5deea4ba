//! The time by which work is paced, which a test can move forward.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::elections::ElectionClock;

/// Real time, plus whatever has been skipped. Network deadlines do not use it.
#[derive(Default)]
pub(crate) struct Clock {
    state: Mutex<ClockState>,
    pub(super) moved: Notify,
    /// Tells whatever is backing off from the server to try again now.
    pub retry_now: Notify,
    /// Moved apart from this one, as is the time of day.
    pub elections: Arc<ElectionClock>,
}

#[derive(Default)]
struct ClockState {
    skipped: Duration,
    /// How far the time of day lies ahead of real time.
    ahead: Duration,
    alarms: BTreeSet<(Instant, u64)>,
    set: u64,
}

/// A moment that somebody waits for, until this is dropped.
pub(super) struct Alarm<'a>(&'a Clock, (Instant, u64));

impl Clock {
    pub(crate) fn now(&self) -> Instant {
        Instant::now() + self.state.lock().skipped
    }

    /// The time that is written into objects.
    pub(crate) fn timestamp(&self) -> Timestamp {
        time_of_day(self.state.lock().ahead)
    }

    #[cfg(feature = "fake")]
    pub(crate) fn move_time_of_day(&self, time: Duration) {
        self.state.lock().ahead += time;
    }

    pub(super) fn set_alarm(&self, at: Instant) -> Alarm<'_> {
        let state = &mut *self.state.lock();
        state.set += 1;
        state.alarms.insert((at, state.set));
        Alarm(self, (at, state.set))
    }

    #[cfg(feature = "fake")]
    pub(crate) fn next_alarm(&self) -> Option<Instant> {
        self.state.lock().alarms.first().map(|(at, _)| *at)
    }

    #[cfg(feature = "fake")]
    pub(crate) fn skip(&self, time: Duration) {
        self.state.lock().skipped += time;
        self.moved.notify_waiters();
    }
}

pub(crate) fn time_of_day(ahead: Duration) -> Timestamp {
    Timestamp::now().checked_add(ahead).unwrap_or(Timestamp::MAX)
}

impl Drop for Alarm<'_> {
    fn drop(&mut self) {
        self.0.state.lock().alarms.remove(&self.1);
    }
}
