//! Keeps a busy program from flooding the server.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A token bucket. Callers are served in the order in which they ask.
pub(crate) struct Limiter {
    interval: Duration,
    /// How far ahead of the steady rate a burst may run.
    allowance: Duration,
    /// When the bucket will be full again.
    full_at: Mutex<Instant>,
}

impl Limiter {
    pub(crate) fn new(interval: Duration, burst: u32) -> Self {
        let allowance = interval.saturating_mul(burst);
        Self { interval, allowance, full_at: Mutex::new(Instant::now()) }
    }

    /// Takes a token, and says how long to wait before using it.
    fn reserve(&self, now: Instant) -> Duration {
        let mut full_at = self.full_at.lock();
        *full_at = now.max(*full_at) + self.interval;
        (*full_at - now).saturating_sub(self.allowance)
    }

    pub(crate) async fn admit(&self) {
        let wait = self.reserve(Instant::now());
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_and_the_rest_keep_the_rate() {
        let limiter = Limiter::new(Duration::from_secs(1), 2);
        let now = Instant::now();
        let waits = |now| [(); 4].map(|()| limiter.reserve(now).as_secs());
        assert_eq!(waits(now), [0, 0, 1, 2]);
        assert_eq!(waits(now + Duration::from_secs(60)), [0, 0, 1, 2]);
    }
}
