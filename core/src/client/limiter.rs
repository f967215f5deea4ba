//! Requests keep to a rate after a burst, and go in the order in which they asked.

use std::time::{Duration, Instant};

use tokio::sync::Mutex;

/// A token bucket, with no I/O.
pub(crate) struct Bucket {
    interval: Duration,
    /// How far ahead of the steady rate a burst may run.
    allowance: Duration,
    /// When the bucket will be full again.
    full_at: Instant,
    made: Instant,
}

impl Bucket {
    pub(crate) fn new(interval: Duration, burst: u32, now: Instant) -> Self {
        let allowance = interval.saturating_mul(burst.saturating_sub(1));
        Self { interval, allowance, full_at: now, made: now }
    }

    /// From when a token is there.
    pub(crate) fn next_token(&self) -> Instant {
        self.made + (self.full_at - self.made).saturating_sub(self.allowance)
    }

    /// Takes it for a caller who came at `asked`, so that waking late does not lower the rate.
    pub(crate) fn take(&mut self, asked: Instant) {
        self.full_at = asked.max(self.full_at) + self.interval;
    }
}

/// Serves callers in the order in which they ask. One that is cancelled has taken nothing.
pub(crate) struct Limiter(Mutex<Bucket>);

impl Limiter {
    pub(crate) fn new(interval: Duration, burst: u32) -> Self {
        Self(Mutex::new(Bucket::new(interval, burst, Instant::now())))
    }

    pub(crate) async fn admit(&self) {
        let asked = tokio::time::Instant::now();
        let mut bucket = self.0.lock().await;
        let due = bucket.next_token().into();
        if tokio::time::Instant::now() < due {
            tokio::time::sleep_until(due).await;
        }
        bucket.take(asked.into());
    }
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;
    use tokio::time::{self, timeout};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_burst_passes_and_the_rest_keep_the_rate() {
        let limiter = Limiter::new(Duration::from_secs(1), 2);
        for _ in 0..2 {
            time::sleep(Duration::from_secs(60)).await;
            let began = time::Instant::now();
            let wait = async |()| (limiter.admit().await, began.elapsed().as_secs()).1;
            assert_eq!(join_all([(); 4].map(wait)).await, [0, 0, 1, 2]);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_cancelled_wait_gives_its_place_back() {
        let limiter = Limiter::new(Duration::from_millis(10), 200);
        let waits = (0..3000).map(|_| timeout(Duration::from_secs(1), limiter.admit()));
        let admitted = join_all(waits).await.iter().flatten().count();
        assert!((290..310).contains(&admitted), "{admitted}");
        timeout(Duration::from_millis(100), limiter.admit()).await.unwrap();
    }
}
