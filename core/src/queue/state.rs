//! The work queue, as a state machine with no I/O. Time is an argument.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::causes::{self, CauseType, QueuedCause};
use super::events::{FeedEvent, merged, weight};
use super::priority::Priority;
use crate::store::EventKind;

/// After this many changes in a row, one routine key gets a turn, so that churn cannot starve it.
const FAIRNESS: u32 = 100;
const KEPT_CAPACITY: usize = 1024;

/// How a worker's turn with a key ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Done,
    /// Done, and wanted again after this long.
    Again(Duration),
    /// To be tried again after its backoff.
    Failed,
    /// A failure, to be tried again after this long.
    FailedFor(Duration),
    /// A failure that is not tried again until the key is added.
    GaveUp,
    /// The work was not begun, so it counts as no attempt.
    Unrun,
}

impl Outcome {
    pub(crate) fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::FailedFor(_) | Self::GaveUp)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct QueueSettings {
    pub first_backoff: Duration,
    pub max_backoff: Duration,
    pub buffer_bytes: usize,
}

pub(crate) struct Job {
    pub key: Arc<str>,
    /// 1, plus the failures since it was last done.
    pub attempt: u32,
    pub events: Vec<FeedEvent>,
    pub causes: Vec<QueuedCause>,
    pub waited: Duration,
}

/// A delay that was asked for outlasts any run. One that a run left is replaced by the next run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Timer {
    Asked,
    LeftByRun,
}

type Position = (Priority, u64);

#[derive(Default)]
struct KeyState {
    /// Its place in line, and since when. While it runs, the place is held for it.
    wanted: Option<(Position, Instant)>,
    /// Since when, and the events that the worker was given.
    running: Option<(Instant, Vec<FeedEvent>)>,
    timers: [Option<Instant>; 2],
    failures: u32,
    events: Vec<FeedEvent>,
    causes: Vec<QueuedCause>,
}

impl KeyState {
    /// One that has given up stays, so that its failures still count.
    fn is_idle(&self) -> bool {
        self.wanted.is_none() && self.timers == [None; 2] && self.failures == 0
    }
}

/// No key is ever with two workers, and any number of adds during a run cause one more.
pub(crate) struct WorkQueue {
    settings: QueueSettings,
    keys: HashMap<Arc<str>, KeyState>,
    line: BTreeMap<Position, Arc<str>>,
    timers: BTreeSet<(Instant, Arc<str>, Timer)>,
    /// The keys that were set aside when their turn came, and since when. Their places are kept.
    held: BTreeMap<Position, (Arc<str>, Instant)>,
    /// How many times a key has joined the line.
    pub adds: u64,
    changes_in_a_row: u32,
    used_bytes: usize,
    closed: bool,
}

impl WorkQueue {
    pub(crate) fn new(settings: QueueSettings) -> Self {
        Self {
            settings,
            keys: Default::default(),
            line: Default::default(),
            timers: Default::default(),
            held: Default::default(),
            adds: 0,
            changes_in_a_row: 0,
            used_bytes: 0,
            closed: false,
        }
    }

    pub(crate) fn add(
        &mut self,
        key: &str,
        priority: Priority,
        event: Option<FeedEvent>,
        now: Instant,
    ) {
        if self.closed {
            return;
        }
        let key = self.intern(key);
        self.want(&key, priority, now);
        let events = &mut self.keys.entry(key).or_default().events;
        let is_news = |(_, it): &FeedEvent| events.is_empty() || it.kind() != EventKind::Resync;
        let Some(event) = event.filter(is_news) else { return };
        self.used_bytes += weight(std::slice::from_ref(&event));
        events.push(event);
        if self.used_bytes > self.settings.buffer_bytes {
            self.used_bytes -= weight(events);
            *events = merged(std::mem::take(events));
            self.used_bytes += weight(events);
        }
    }

    /// Says why a key was added, or will be. One that is not due takes no note.
    pub(crate) fn note(&mut self, key: &str, cause: impl Into<QueuedCause>) {
        if let Some(entry) = self.keys.get_mut(key) {
            causes::note(&mut entry.causes, cause.into());
        }
    }

    /// Keeps a key from workers for other work, until [`Self::unreserve`]. Its place is held.
    pub(crate) fn reserve(&mut self, key: &Arc<str>, now: Instant) {
        let entry = self.keys.entry(key.clone()).or_default();
        entry.running = Some((now, Vec::new()));
        if let Some((place, _)) = entry.wanted {
            self.line.remove(&place);
            self.held.remove(&place);
        }
    }

    pub(crate) fn unreserve(&mut self, key: &Arc<str>) {
        let Some(entry) = self.keys.get_mut(key) else { return };
        entry.running = None;
        self.line.extend(entry.wanted.map(|(place, _)| (place, key.clone())));
        if entry.is_idle() {
            self.remove(key);
        }
    }

    /// Of several times for one key, the earliest counts.
    pub(crate) fn add_at(&mut self, key: &str, at: Instant) {
        let earlier = self.keys.get(key).and_then(|entry| entry.timers[Timer::Asked as usize]);
        if !self.closed && earlier.is_none_or(|earlier| at < earlier) {
            let key = self.intern(key);
            self.set_timer(&key, Timer::Asked, Some(at));
        }
    }

    /// Has the key run by then at the latest. Any run before that counts.
    pub(crate) fn run_by(&mut self, key: &str, at: Instant) {
        let earlier = self.keys.get(key).and_then(|it| it.timers[Timer::LeftByRun as usize]);
        if !self.closed && earlier.is_none_or(|earlier| at < earlier) {
            let key = self.intern(key);
            self.set_timer(&key, Timer::LeftByRun, Some(at));
        }
    }

    /// Whether [`Self::pop`] has a job to give.
    pub(crate) fn is_ready(&mut self, now: Instant) -> bool {
        while let Some((at, key, timer)) = self.timers.first().filter(|it| it.0 <= now).cloned() {
            self.set_timer(&key, timer, None);
            self.want(&key, Priority::Change, at);
            let entry = &self.keys[&key];
            match timer {
                Timer::Asked => self.note(&key, CauseType::Enqueued),
                Timer::LeftByRun if entry.failures > 0 => self.note(&key, CauseType::Retry),
                // Otherwise a change that was put off is the cause.
                Timer::LeftByRun if entry.causes.is_empty() => self.note(&key, CauseType::Requeue),
                Timer::LeftByRun => {}
            }
        }
        !self.line.is_empty()
    }

    pub(crate) fn pop(&mut self, now: Instant) -> Option<Job> {
        self.pop_unless(now, |_| false)
    }

    /// As [`Self::pop`], but holds back each key that `must_wait`, until [`Self::release`].
    pub(crate) fn pop_unless(
        &mut self,
        now: Instant,
        mut must_wait: impl FnMut(&str) -> bool,
    ) -> Option<Job> {
        let key = loop {
            let (place, key) = self.leave_line(now)?;
            if !must_wait(&key) {
                break key;
            }
            self.held.insert(place, (key, now));
        };
        self.set_timer(&key, Timer::LeftByRun, None);
        let entry = self.keys.get_mut(&key)?;
        let (_, since) = entry.wanted.take()?;
        let events = std::mem::take(&mut entry.events);
        entry.running = Some((now, events.clone()));
        Some(Job {
            key,
            attempt: entry.failures + 1,
            events,
            causes: std::mem::take(&mut entry.causes),
            waited: now.saturating_duration_since(since),
        })
    }

    fn leave_line(&mut self, now: Instant) -> Option<(Position, Arc<str>)> {
        self.is_ready(now).then_some(())?;
        let routine = self.line.range((Priority::Routine, 0)..).next().map(|(place, _)| *place);
        let first = *self.line.first_key_value()?.0;
        let place = routine.filter(|_| self.changes_in_a_row >= FAIRNESS).unwrap_or(first);
        let overtakes = routine.is_some_and(|routine| routine != place);
        self.changes_in_a_row = if overtakes { self.changes_in_a_row + 1 } else { 0 };
        self.line.remove_entry(&place)
    }

    /// Gives a key that was held back its old place in line.
    pub(crate) fn release(&mut self, key: &str) {
        if let Some((place, _)) = self.keys.get(key).and_then(|entry| entry.wanted) {
            self.line.extend(self.held.remove(&place).map(|(key, _)| (place, key)));
        }
    }

    /// Stops counting a key as held back, since its wait may have no end. It is still wanted.
    pub(crate) fn park(&mut self, key: &str) {
        if let Some((place, _)) = self.keys.get(key).and_then(|entry| entry.wanted) {
            self.held.remove(&place);
        }
    }

    /// Gives a parked key its old place in line, as one that is due from now on.
    pub(crate) fn unpark(&mut self, key: &Arc<str>, now: Instant) {
        let entry = self.keys.get_mut(key).filter(|it| it.running.is_none());
        if let Some((place, since)) = entry.and_then(|it| it.wanted.as_mut()) {
            *since = now;
            self.held.remove(place);
            self.line.insert(*place, key.clone());
        }
    }

    /// Drops the key's place, timers and failures. One that is running loses only its timers.
    pub(crate) fn forget(&mut self, key: &str) {
        let Some(key) = self.keys.get_key_value(key).map(|(key, _)| key.clone()) else { return };
        self.set_timer(&key, Timer::Asked, None);
        self.set_timer(&key, Timer::LeftByRun, None);
        if self.keys[&key].running.is_none() {
            self.remove(&key);
        }
    }

    fn remove(&mut self, key: &str) {
        let Some(entry) = self.keys.remove(key) else { return };
        self.used_bytes -= weight(&entry.events);
        if let Some((place, _)) = entry.wanted {
            self.line.remove(&place);
            self.held.remove(&place);
        }
        // The first listing puts every key here at once, and that room is not needed again.
        if self.keys.capacity() > KEPT_CAPACITY.max(self.keys.len() * 8) {
            self.keys.shrink_to_fit();
        }
    }

    pub(crate) fn finish(&mut self, key: &Arc<str>, outcome: Outcome, now: Instant) {
        let Some(entry) = self.keys.get_mut(key) else { return };
        let Some((_, handed)) = entry.running.take() else { return };
        let wait = match outcome {
            Outcome::Done | Outcome::Unrun | Outcome::GaveUp => None,
            Outcome::Again(after) | Outcome::FailedFor(after) => Some(after),
            Outcome::Failed => {
                let wait = self.settings.first_backoff.saturating_mul(1 << entry.failures.min(31));
                Some(wait.min(self.settings.max_backoff))
            }
        };
        entry.failures = entry.failures.saturating_add(outcome.is_failure().into());
        if matches!(outcome, Outcome::Done | Outcome::Again(_)) {
            self.used_bytes -= weight(&handed);
            entry.failures = 0;
        } else {
            entry.events.retain(|(_, it)| handed.is_empty() || it.kind() != EventKind::Resync);
            entry.events.splice(..0, handed);
        }
        self.line.extend(entry.wanted.map(|(place, _)| (place, key.clone())));
        if outcome == Outcome::Unrun {
            self.want(key, Priority::Change, now);
        }
        self.set_timer(key, Timer::LeftByRun, wait.filter(|_| !self.closed).map(|wait| now + wait));
        if self.keys.get(key).is_some_and(|it| it.is_idle() || self.closed && it.wanted.is_none()) {
            self.remove(key);
        }
    }

    /// Whether the key will run again with no more being asked, or has given up.
    pub(crate) fn is_due_anyway(&self, key: &str) -> bool {
        self.keys.get(key).is_some_and(|it| it.wanted.is_some() || it.failures > 0)
    }

    /// Since when the key has been due.
    pub(crate) fn due_since(&self, key: &str) -> Option<Instant> {
        Some(self.keys.get(key)?.wanted?.1)
    }

    /// Since when each key has been due.
    pub(crate) fn all_due_since(&self) -> impl Iterator<Item = Instant> {
        self.keys.values().filter_map(|it| Some(it.wanted?.1))
    }

    /// The first key in line, of each priority.
    pub(crate) fn first_in_line(&self) -> impl Iterator<Item = &str> {
        firsts(&self.line).map(|key| &**key)
    }

    /// The first key that is held back, of each priority, and since when.
    pub(crate) fn first_held(&self) -> impl Iterator<Item = (&str, Instant)> {
        firsts(&self.held).map(|(key, since)| (&**key, *since))
    }

    /// When the next delayed key is due.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.timers.first().map(|(at, ..)| *at)
    }

    /// Takes no more keys and drops the delayed ones. Those in line are still handed out.
    pub(crate) fn close(&mut self) {
        self.closed = true;
        self.timers.clear();
        self.keys.retain(|_, entry| {
            entry.timers = [None; 2];
            entry.wanted.is_some() || entry.running.is_some()
        });
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closed
    }

    /// Whether it is closed, and no key will be handed out again.
    pub(crate) fn is_drained(&self) -> bool {
        self.closed && self.line.is_empty() && self.keys.values().all(|it| it.wanted.is_none())
    }

    /// How many keys wait for a worker.
    pub(crate) fn depth(&self) -> usize {
        self.line.len()
    }

    /// The keys in line, and those that have failed and will be tried again by `time`.
    pub(crate) fn due_by(&self, time: Instant) -> impl Iterator<Item = &str> {
        let soon =
            self.timers.iter().take_while(move |(at, ..)| *at <= time).map(|(_, key, _)| key);
        self.line.values().chain(soon.filter(|key| self.keys[*key].failures > 0)).map(|key| &**key)
    }

    /// How many keys it knows of.
    #[cfg(test)]
    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    /// The keys that are with a worker, and since when.
    pub(crate) fn running(&self) -> impl Iterator<Item = (&str, Instant)> {
        self.keys.iter().filter_map(|(key, entry)| Some((&**key, entry.running.as_ref()?.0)))
    }

    fn intern(&self, key: &str) -> Arc<str> {
        self.keys.get_key_value(key).map_or_else(|| key.into(), |(known, _)| known.clone())
    }

    fn want(&mut self, key: &Arc<str>, priority: Priority, now: Instant) {
        let entry = self.keys.entry(key.clone()).or_default();
        let (since, held) = match entry.wanted {
            Some(((known, _), _)) if known <= priority => return,
            Some((place, since)) => {
                self.line.remove(&place);
                (since, self.held.remove(&place))
            }
            None => (now, None),
        };
        self.adds += 1;
        let place = (priority, self.adds);
        entry.wanted = Some((place, since));
        if let Some(held) = held {
            self.held.insert(place, held);
        } else if entry.running.is_none() {
            self.line.insert(place, key.clone());
        }
    }

    fn set_timer(&mut self, key: &Arc<str>, timer: Timer, at: Option<Instant>) {
        let slot = &mut self.keys.entry(key.clone()).or_default().timers[timer as usize];
        if let Some(old) = std::mem::replace(slot, at) {
            self.timers.remove(&(old, key.clone(), timer));
        }
        self.timers.extend(at.map(|at| (at, key.clone(), timer)));
    }
}

fn firsts<T>(places: &BTreeMap<Position, T>) -> impl Iterator<Item = &T> {
    let first = |priority| places.range((priority, 0)..).next().map(|(_, it)| it);
    [Priority::Change, Priority::Routine].into_iter().filter_map(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_room_for_a_long_line_is_given_back() {
        let now = Instant::now();
        let second = Duration::from_secs(1);
        let settings =
            QueueSettings { first_backoff: second, max_backoff: second, buffer_bytes: 0 };
        let mut queue = WorkQueue::new(settings);
        let mut done = 0;
        (0..20_000).for_each(|key| queue.add(&key.to_string(), Priority::Routine, None, now));
        while let Some(job) = queue.pop(now) {
            queue.finish(&job.key, Outcome::Done, now);
            done += 1;
        }
        assert_eq!(done, 20_000);
        assert!(queue.keys.capacity() <= KEPT_CAPACITY);
    }
}
