//! When each object's timers are due. Time is an argument.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use crate::queue::Outcome;

/// One call of one timer.
pub(crate) struct Tick {
    pub key: Arc<str>,
    pub timer: usize,
    /// 1, plus its failures in a row.
    pub attempt: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum SlotState {
    Scheduled,
    /// It is due, and its key is busy.
    Blocked,
    Running,
    /// It gave up, until its object changes.
    Parked,
}

struct Slot {
    state: SlotState,
    due: Instant,
    failures: u32,
}

pub(super) struct Timers {
    periods: Vec<Duration>,
    keys: HashMap<Arc<str>, Box<[Slot]>>,
    schedule: BTreeSet<(Instant, Arc<str>, usize)>,
    random: fastrand::Rng,
}

impl Timers {
    pub(super) fn new(periods: Vec<Duration>, seed: u64) -> Self {
        let random = fastrand::Rng::with_seed(seed);
        Self { periods, keys: HashMap::default(), schedule: BTreeSet::new(), random }
    }

    /// Starts those of a key's timers that are not going. Each is first due at a random time within
    /// its period, so that a restart does not run them all at once.
    pub(super) fn start(&mut self, key: &Arc<str>, now: Instant) {
        if self.periods.is_empty() {
            return;
        }
        let parked = |_| Slot { state: SlotState::Parked, due: now, failures: 0 };
        let slots = self
            .keys
            .entry(key.clone())
            .or_insert_with(|| self.periods.iter().map(parked).collect());
        for (timer, slot) in slots.iter_mut().enumerate() {
            if slot.state == SlotState::Parked {
                slot.state = SlotState::Scheduled;
                slot.due = now + self.periods[timer].mul_f64(self.random.f64());
                self.schedule.insert((slot.due, key.clone(), timer));
            }
        }
    }

    pub(super) fn forget(&mut self, key: &str) {
        let Some((key, slots)) = self.keys.remove_entry(key) else { return };
        for (timer, slot) in slots.iter().enumerate() {
            self.schedule.remove(&(slot.due, key.clone(), timer));
        }
    }

    /// The first that is due. One whose key `is_busy` is put aside until [`Self::unblock`].
    pub(super) fn pop(
        &mut self,
        now: Instant,
        mut is_busy: impl FnMut(&str) -> bool,
    ) -> Option<Tick> {
        while self.deadline()? <= now {
            let (_, key, timer) = self.schedule.pop_first()?;
            let slot = &mut self.keys.get_mut(&key)?[timer];
            slot.state = if is_busy(&key) { SlotState::Blocked } else { SlotState::Running };
            if slot.state == SlotState::Running {
                return Some(Tick { key, timer, attempt: slot.failures + 1 });
            }
        }
        None
    }

    pub(super) fn unblock(&mut self, key: &Arc<str>) {
        for (timer, slot) in self.keys.get_mut(key).into_iter().flatten().enumerate() {
            if slot.state == SlotState::Blocked {
                slot.state = SlotState::Scheduled;
                self.schedule.insert((slot.due, key.clone(), timer));
            }
        }
    }

    /// A failure changes nothing about the period, and calls that were missed are not made up for.
    pub(super) fn finish(&mut self, tick: &Tick, outcome: Outcome, now: Instant) {
        let slot = self.keys.get_mut(&tick.key).and_then(|slots| slots.get_mut(tick.timer));
        let Some(slot) = slot.filter(|it| it.state == SlotState::Running) else { return };
        slot.failures = if outcome.is_failure() { slot.failures.saturating_add(1) } else { 0 };
        slot.due = match outcome {
            Outcome::Unrun => return self.forget(&tick.key),
            Outcome::GaveUp => return slot.state = SlotState::Parked,
            Outcome::Again(after) | Outcome::FailedFor(after) => now + after,
            Outcome::Done | Outcome::Failed => {
                let period = self.periods[tick.timer];
                let late = now.saturating_duration_since(slot.due).as_nanos() % period.as_nanos();
                now + period - Duration::from_nanos(late as u64)
            }
        };
        slot.state = SlotState::Scheduled;
        self.schedule.insert((slot.due, tick.key.clone(), tick.timer));
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        self.schedule.first().map(|(due, ..)| *due)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    #[test]
    fn first_runs_are_spread_over_the_period() {
        let now = Instant::now();
        let mut timers = Timers::new(vec![MINUTE], 1);
        (0..1000).for_each(|key| timers.start(&key.to_string().into(), now));
        for tenth in 1..=10 {
            let due =
                std::iter::from_fn(|| timers.pop(now + MINUTE * tenth / 10, |_| false)).count();
            assert!((60..140).contains(&due), "{due} in tenth {tenth}");
        }
        assert!(timers.deadline().is_none());
    }

    #[test]
    fn the_period_outlasts_failures_a_busy_key_and_a_slow_call() {
        let key = Arc::from("a");
        let mut timers = Timers::new(vec![MINUTE], 1);
        timers.start(&key, Instant::now());
        let first = timers.deadline().unwrap();
        assert!(timers.pop(first, |_| true).is_none() && timers.deadline().is_none());
        timers.unblock(&key);
        let tick = timers.pop(first + MINUTE / 2, |_| false).unwrap();
        timers.finish(&tick, Outcome::Failed, first + MINUTE / 2);
        assert_eq!(timers.deadline(), Some(first + MINUTE));

        let tick = timers.pop(first + MINUTE, |_| false).unwrap();
        assert_eq!(tick.attempt, 2);
        timers.finish(&tick, Outcome::Done, first + MINUTE * 7 / 2);
        assert_eq!(timers.deadline(), Some(first + MINUTE * 4));
    }
}
