//! Decides how much of an `advance` the elections live through.
//!
//! An hour holds thousands of renewals, which change nothing while all is well. Elections read only
//! their own clock, so that runs round by round until each has been quiet for its span, and then
//! stands still. It runs again for the last round, which leaves the Leases with fresh times.

use std::time::Duration;

use crate::runtime::ElectionClock;

/// An election that fails for ever is left to rest after so many steps with news.
const MAX_NEWS: u32 = 150;
/// With no term to lose, a long Lease is waited out in about so many steps.
const STEPS_IN_SPAN: u32 = 64;

pub(super) struct Rounds<'a> {
    clock: &'a ElectionClock,
    quiet: Duration,
    news: u32,
}

impl<'a> Rounds<'a> {
    pub(super) fn new(clock: &'a ElectionClock) -> Self {
        Self { clock, quiet: Duration::ZERO, news: 0 }
    }

    /// The next step, which is `wanted` or less, and how much of it passes for the elections.
    pub(super) fn step(&mut self, wanted: Duration, left: Duration) -> (Duration, Duration) {
        if self.clock.take_news() && self.news < MAX_NEWS {
            self.news += 1;
            self.quiet = Duration::ZERO;
        }
        let paces = self.clock.paces();
        let last_round = paces.iter().map(|it| it.retry).max().unwrap_or_default();
        if left > last_round && paces.iter().all(|it| self.quiet >= it.span) {
            return (wanted.min(left - last_round), Duration::ZERO);
        }
        let now = self.clock.now();
        let waits = paces.iter().map(|it| {
            let least = if it.leads { Duration::ZERO } else { it.span / STEPS_IN_SPAN };
            it.deadline.saturating_duration_since(now).max(least)
        });
        let step = waits.fold(wanted, Duration::min);
        self.quiet += step;
        (step, step)
    }
}
