//! The clock of Leases. Unlike `Instant::now`, it runs on while the machine is suspended, as the
//! other replicas' clocks do.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub(crate) fn now() -> Instant {
    static ORIGIN: LazyLock<(Instant, Duration)> = LazyLock::new(|| (Instant::now(), uptime()));
    let (origin, then) = *ORIGIN;
    origin + uptime().saturating_sub(then) + simulated_suspension()
}

/// A suspension makes this end late, so whoever acts must read the clock first.
pub(crate) fn sleep_until(end: Instant) -> tokio::time::Sleep {
    tokio::time::sleep(end.saturating_duration_since(now()))
}

#[cfg(unix)]
fn uptime() -> Duration {
    use rustix::time::{ClockId, clock_gettime};
    #[cfg(target_os = "linux")]
    let time = clock_gettime(ClockId::Boottime);
    // On macOS this one counts sleep, and the one that `Instant` reads does not.
    #[cfg(not(target_os = "linux"))]
    let time = clock_gettime(ClockId::Monotonic);
    time.try_into().unwrap_or_default()
}

/// On Windows, `Instant` counts sleep.
#[cfg(not(unix))]
fn uptime() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

#[cfg(not(test))]
fn simulated_suspension() -> Duration {
    Duration::ZERO
}

#[cfg(test)]
thread_local!(static SUSPENDED: std::cell::Cell<Duration> = Default::default());

#[cfg(test)]
fn simulated_suspension() -> Duration {
    SUSPENDED.get()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::Fence;

    #[test]
    fn a_fence_is_shut_after_a_suspension_that_outlasts_it() {
        let fence = Fence::default();
        fence.open_until(now() + Duration::from_secs(600));
        SUSPENDED.set(Duration::from_secs(300));
        assert!(fence.is_open());
        SUSPENDED.set(Duration::from_secs(600));
        assert!(!fence.is_open());
    }
}
