//! How long to wait before trying again.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(800);
/// With jitter of up to a half, the longest wait is 30 s.
const LONGEST: Duration = Duration::from_secs(20);
/// Installing a CRD should take effect soon, and looking for it is cheap.
const LONGEST_FOR_MISSING: Duration = Duration::from_secs(3);

/// Waits that double from 0.8 s to 30 s, with jitter so that replicas do not retry in step.
pub(crate) struct Backoff {
    next: Duration,
    random: fastrand::Rng,
}

impl Backoff {
    pub(crate) fn new(seed: u64) -> Self {
        Self { next: FIRST, random: fastrand::Rng::with_seed(seed) }
    }

    pub(crate) fn reset(&mut self) {
        self.next = FIRST;
    }

    pub(crate) fn after_failure(&mut self) -> Duration {
        self.grow(LONGEST)
    }

    pub(crate) fn after_missing(&mut self) -> Duration {
        self.grow(LONGEST_FOR_MISSING)
    }

    /// The shortest wait, whatever came before.
    pub(crate) fn brief(&mut self) -> Duration {
        self.jitter(FIRST)
    }

    fn grow(&mut self, longest: Duration) -> Duration {
        let wait = self.next.min(longest);
        self.next = wait * 2;
        self.jitter(wait)
    }

    fn jitter(&mut self, wait: Duration) -> Duration {
        wait.mul_f64(1.0 + self.random.f64() / 2.0)
    }
}
