//! Keeps a host asleep until this thread has let go of its locks.
//!
//! The kernel often runs a woken thread at once, on the waker's core. If that thread then needs a
//! lock that the waker holds, it spins for a thread that cannot run.

use std::cell::RefCell;
use std::task::Waker;

thread_local! {
    static HELD: RefCell<Option<Vec<Waker>>> = const { RefCell::new(None) };
}

/// Runs `work`, and then wakes whatever was held back during it, even if it panics.
pub(crate) fn holding_wakeups<T>(work: impl FnOnce() -> T) -> T {
    let _release = Release { outer: HELD.replace(Some(Vec::new())) };
    work()
}

/// Holds `waker` back if this thread is in [`holding_wakeups`], and says whether it is.
#[cfg(feature = "host")]
pub(crate) fn hold_wakeup(waker: impl FnOnce() -> Waker) -> bool {
    // A thread that is ending may wake others after its variables are gone.
    let held = HELD.try_with(|held| held.borrow_mut().as_mut().map(|it| it.push(waker())));
    matches!(held, Ok(Some(())))
}

struct Release {
    outer: Option<Vec<Waker>>,
}

impl Drop for Release {
    fn drop(&mut self) {
        HELD.replace(self.outer.take()).into_iter().flatten().for_each(Waker::wake);
    }
}
