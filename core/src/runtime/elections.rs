//! The time of one runtime's elections, which a test can move forward.
//!
//! Unless a test does, it is the [`lease_clock`]. A fence reads only that.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Busy, BusyWith, Runtime, WeakList, lease_clock};

#[derive(Default)]
pub(crate) struct ElectionClock {
    skipped: Mutex<Duration>,
    moved: Notify,
    seats: Mutex<WeakList<Seat>>,
    /// How many tests are moving it.
    drivers: AtomicUsize,
    has_news: AtomicBool,
}

/// Where one replica stands in an election.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "fake"), expect(dead_code))]
pub(crate) struct Pace {
    /// When it must next act.
    pub deadline: Instant,
    /// Whether it waits for an answer.
    pub is_asking: bool,
    /// Whether it has a term to lose.
    pub leads: bool,
    pub retry: Duration,
    /// How long it takes to notice, and act on, a holder that has gone.
    pub span: Duration,
}

/// Tells a test of one replica's [`Pace`], for as long as it is held.
pub(crate) struct Seat {
    clock: Arc<ElectionClock>,
    name: String,
    pace: Mutex<Option<Pace>>,
}

/// What settles as the elections' time passes, and so is not waited for while a test moves that.
pub(crate) struct Unsettled(Arc<ElectionClock>, String);

impl ElectionClock {
    pub(crate) fn now(&self) -> Instant {
        lease_clock::now() + *self.skipped.lock()
    }

    /// The same moment by the [`lease_clock`].
    pub(crate) fn real(&self, at: Instant) -> Instant {
        at.checked_sub(*self.skipped.lock()).unwrap_or_else(lease_clock::now)
    }

    pub(crate) async fn sleep_until(&self, end: Instant) {
        loop {
            let moved = self.moved.notified();
            tokio::select! { () = lease_clock::sleep_until(self.real(end)) => return, () = moved => {} }
        }
    }

    /// Says that an election is not at rest, so that its time must go on.
    pub(crate) fn stir(&self) {
        self.has_news.store(true, Ordering::SeqCst);
    }

    fn is_driven(&self) -> bool {
        self.drivers.load(Ordering::SeqCst) > 0
    }
}

#[cfg(feature = "fake")]
impl ElectionClock {
    /// Until the result is dropped, each round of an election counts as work under way.
    pub(crate) fn drive(&self) -> impl Drop {
        struct Driver<'a>(&'a AtomicUsize);
        impl Drop for Driver<'_> {
            fn drop(&mut self) {
                self.0.fetch_sub(1, Ordering::SeqCst);
            }
        }
        self.drivers.fetch_add(1, Ordering::SeqCst);
        Driver(&self.drivers)
    }

    pub(crate) fn paces(&self) -> Vec<Pace> {
        let seats = self.seats.lock().all();
        seats.iter().filter_map(|it| *it.pace.lock()).collect()
    }

    pub(crate) fn take_news(&self) -> bool {
        self.has_news.swap(false, Ordering::SeqCst)
    }

    pub(crate) fn skip(&self, time: Duration) {
        *self.skipped.lock() += time;
        self.moved.notify_waiters();
    }
}

impl Runtime {
    pub(crate) fn take_seat(&self, name: String) -> Arc<Seat> {
        let clock = &self.clock.elections;
        let seat = self.activity.track(Seat { clock: clock.clone(), name, pace: Mutex::default() });
        clock.seats.lock().push(&seat);
        seat
    }

    pub(crate) fn unsettled(&self, what: String) -> Arc<Unsettled> {
        self.activity.track(Unsettled(self.clock.elections.clone(), what))
    }
}

impl Seat {
    pub(crate) fn report(&self, pace: Pace) {
        if self.pace.lock().replace(pace).is_none_or(|before| before.leads != pace.leads) {
            self.clock.stir();
        }
    }
}

impl Busy for Seat {
    fn pending(&self) -> Vec<String> {
        let pace = *self.pace.lock();
        let is_due = pace.is_none_or(|it| it.is_asking || it.deadline <= self.clock.now());
        let is_busy = is_due && self.clock.is_driven();
        is_busy
            .then(|| format!("the election for {} is in a round", self.name))
            .into_iter()
            .collect()
    }
}

impl Busy for Unsettled {
    fn pending(&self) -> Vec<String> {
        (!self.0.is_driven()).then(|| self.1.clone()).into_iter().collect()
    }

    fn sort(&self) -> BusyWith {
        BusyWith::Starting
    }
}
