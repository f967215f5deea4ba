//! The fake's time of day, which a test can move forward.

use std::cell::Cell;
use std::time::Duration;

use super::FakeServer;

thread_local! {
    /// That of the store which this thread is changing, so that no part of a write need pass it on.
    static AHEAD: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

pub(super) fn timestamp() -> String {
    format!("{:.0}", crate::runtime::time_of_day(AHEAD.get()))
}

/// Runs `change` with timestamps that lie so far ahead of real time.
pub(super) fn ahead_by<T>(ahead: Duration, change: impl FnOnce() -> T) -> T {
    let before = AHEAD.replace(ahead);
    let result = change();
    AHEAD.set(before);
    result
}

impl FakeServer {
    /// How far its timestamps lie ahead of real time.
    pub(crate) fn ahead(&self) -> Duration {
        self.state.lock().store.ahead
    }

    pub(crate) fn move_time_of_day(&self, time: Duration) {
        self.state.lock().store.ahead += time;
    }
}
