//! Decides when each key of a controller runs, as a state machine with no I/O.
//!
//! - A key runs only once the caches show its last writes, and holds no worker meanwhile.
//! - So it does only while every watch can answer for its namespace.
//! - Its own writes wake it, but neither cut a backoff short nor keep it running for ever.
//! - No key is with two workers, even if a handler outlives its term. A timer counts as a worker.
//!
//! `handle_*` takes what happened, [`Scheduler::poll`] gives what to do, and time is an argument.

mod answers;
mod expectations;
mod namespaces;
mod own_writes;
mod stalls;
mod timers;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};

pub(crate) use self::answers::{Answer, Write};
use self::expectations::{CACHE_TIMEOUT, Expectations, Fact, NAMESPACE};
pub(crate) use self::expectations::{Listing, Lookup, split};
use self::namespaces::NamespaceWaits;
use self::own_writes::{Author, OwnWrites, PROMPT_CHAIN, WatchEvent};
pub(crate) use self::timers::Tick;
use self::timers::Timers;
use crate::Result;
use crate::object::Object;
use crate::queue::{CauseType, Job, Outcome, Priority, QueuedCause, WorkQueue};
use crate::store::{Event, EventKind, View};

/// How long the end of a term waits for handlers that it has cancelled.
pub(super) const LAST_CALL: Duration = Duration::from_secs(2);
/// How many different fields are named as the cause of a chain.
const MAX_WARNINGS: usize = 100;
/// Starts the owner of a catch-up's expectations, and no key.
const CATCH_UP: char = '\0';

/// What the driver is to do.
pub(crate) enum Action {
    /// Answer with [`Scheduler::handle_outcome`].
    Reconcile(Job),
    /// Answer with [`Scheduler::handle_tick`].
    RunTimer(Tick),
    /// Answer with [`Scheduler::handle_listing`].
    LookUp(Lookup),
    /// Some catch-up is over.
    CaughtUp,
    /// Cancel the handlers that are running.
    Cancel,
    /// The term is over. So many handlers still run.
    End { running: usize },
    /// Log this after the controller's name.
    Warn(String),
}

#[derive(Clone, Copy, PartialEq)]
enum TermPhase {
    Standby,
    /// It hears events and looks things up, but reconciles nothing yet.
    Starting,
    Working {
        since: Instant,
    },
    Draining {
        until: Instant,
    },
    Cancelling {
        until: Instant,
    },
}

#[derive(Default)]
struct Running {
    cancelled: Option<Instant>,
    is_retry: bool,
    is_deleted: bool,
    /// The last event of its own writes.
    own_change: Option<WatchEvent>,
}

pub(crate) struct Scheduler {
    workers: usize,
    phase: TermPhase,
    running: HashMap<Arc<str>, Running>,
    expectations: Expectations,
    namespaces: NamespaceWaits,
    own_writes: OwnWrites,
    timers: Timers,
    /// Timers and reconciles take turns, so that neither can starve the other.
    was_timer_last: bool,
    actions: VecDeque<Action>,
    catch_ups: u64,
    has_warned_of_lag: bool,
    warned_of_chains: HashSet<String>,
}

impl Scheduler {
    pub(crate) fn new(workers: usize, seed: u64) -> Self {
        Self {
            workers,
            phase: TermPhase::Standby,
            running: Default::default(),
            expectations: Expectations::new(seed),
            namespaces: Default::default(),
            own_writes: Default::default(),
            timers: Timers::new(Vec::new(), seed),
            was_timer_last: false,
            actions: Default::default(),
            catch_ups: 0,
            has_warned_of_lag: false,
            warned_of_chains: Default::default(),
        }
    }

    /// A term begins. The first view is the primary one.
    pub(crate) fn handle_start(&mut self, views: impl Iterator<Item = Arc<View>>, now: Instant) {
        self.phase = TermPhase::Starting;
        self.actions.clear();
        self.expectations.start(views, now);
    }

    /// The periods of the timers of a term that begins. No key has any yet.
    pub(crate) fn set_timers(&mut self, periods: Vec<Duration>, seed: u64) {
        self.timers = Timers::new(periods, seed);
    }

    pub(crate) fn start_timers(&mut self, key: &Arc<str>, now: Instant) {
        self.timers.start(key, now);
    }

    /// Reconciles may begin.
    pub(crate) fn handle_open(&mut self, now: Instant) {
        if self.phase == TermPhase::Starting {
            self.phase = TermPhase::Working { since: now };
        }
    }

    /// No more reconciles begin, and the running ones are cancelled after `drain`.
    pub(crate) fn handle_stop(&mut self, drain: Duration, now: Instant) {
        self.phase = match self.phase {
            TermPhase::Standby | TermPhase::Cancelling { .. } => return,
            TermPhase::Draining { until } => TermPhase::Draining { until: until.min(now + drain) },
            TermPhase::Starting | TermPhase::Working { .. } => {
                TermPhase::Draining { until: now + drain }
            }
        };
    }

    /// The driver is gone.
    pub(crate) fn handle_abort(&mut self) {
        self.phase = TermPhase::Standby;
    }

    /// Starts to wait until the caches are as new as the server is now, in each of these parts.
    pub(crate) fn catch_up(&mut self, parts: &[(usize, String)], now: Instant) -> Arc<str> {
        self.catch_ups += 1;
        let ticket = format!("{CATCH_UP}{}", self.catch_ups).into();
        let watches: BTreeSet<_> = parts.iter().map(|(watch, _)| *watch).collect();
        watches.into_iter().for_each(|watch| self.review_namespaces(watch, now));
        for (watch, target) in parts {
            self.expectations.expect(&ticket, (*watch, target), Fact::Unknown, now);
        }
        ticket
    }

    pub(crate) fn has_caught_up(&self, ticket: &str) -> bool {
        !self.expectations.has_any(ticket)
    }

    /// Takes every event of a watch, with the keys that it leads to, if any.
    pub(crate) fn handle_event(
        &mut self,
        queue: &mut WorkQueue,
        (watch, event): (usize, Event),
        keys: &[String],
        now: Instant,
    ) {
        let Some(object) = event.object().cloned() else { return };
        self.expectations.check(watch, object.key(), now);
        let heard = WatchEvent { watch, event, wakes: !keys.is_empty() };
        keys.iter().for_each(|key| self.hear(queue, key, &heard, now));
        if keys.is_empty() && watch == 0 {
            self.hear(queue, object.key(), &heard, now);
        }
    }

    /// A watch has listed again, missed events, or changed its health.
    pub(crate) fn handle_status(&mut self, watch: usize, now: Instant) {
        self.review_namespaces(watch, now);
        self.expectations.check_all(watch, now);
    }

    /// The primary is gone, and needs no clean-up.
    pub(crate) fn handle_deletion(&mut self, queue: &mut WorkQueue, key: &str, now: Instant) {
        queue.forget(key);
        self.timers.forget(key);
        self.namespaces.forget(key);
        if let Some(running) = self.running.get_mut(key) {
            running.is_deleted = true;
            // One more turn, with nothing to do, drops whatever this one leaves.
            queue.add(key, Priority::Change, None, now);
        } else {
            self.own_writes.forget(key);
        }
    }

    fn hear(&mut self, queue: &mut WorkQueue, key: &str, heard: &WatchEvent, now: Instant) {
        match (self.own_writes.judge(key, heard), self.running.get_mut(key)) {
            (Author::Other, _) if heard.wakes => {
                self.own_writes.end_chain(key);
                queue.add(key, Priority::of(&heard.event), None, now);
                queue.note(key, cause_of(heard));
            }
            (Author::Own, Some(it)) if heard.wakes => it.own_change = Some(heard.clone()),
            (Author::Own, None) if heard.wakes => self.wake_itself(queue, key, heard, now),
            _ => {}
        }
        self.tidy(key);
    }

    fn wake_itself(&mut self, queue: &mut WorkQueue, key: &str, heard: &WatchEvent, now: Instant) {
        if queue.is_due_anyway(key) {
            return;
        }
        let Some(delay) = self.own_writes.extend_chain(key) else { return };
        if delay.is_zero() {
            queue.add(key, Priority::Change, None, now);
            return queue.note(key, cause_of(heard));
        }
        queue.run_by(key, now + delay);
        queue.note(key, cause_of(heard));
        let event = &heard.event;
        let change = own_writes::describe(event);
        if self.warned_of_chains.len() < MAX_WARNINGS
            && self.warned_of_chains.insert(change.clone())
        {
            self.actions.push_back(Action::Warn(format!(
                "slows {key} down: over {PROMPT_CHAIN} reconciles in a row woke themselves by \
                 {change} {}; write only what has changed",
                event.key().unwrap_or_default()
            )));
        }
    }

    fn tidy(&mut self, key: &str) {
        if !self.running.contains_key(key) {
            self.own_writes.tidy(key);
        }
    }

    /// A write is about to be sent. It must be answered, even if it is cancelled.
    pub(crate) fn handle_write(&mut self, write: &Write) {
        self.expectations.count_up(&write.owner);
        write.watches.iter().for_each(|(at, _)| self.expectations.send(*at, &write.target));
        if write.is_own {
            self.own_writes.send(write);
        }
    }

    /// `selects` says whether a watch selects an object, if that can be told without the server.
    pub(crate) fn handle_answer(
        &mut self,
        queue: &mut WorkQueue,
        (write, answer): (&Write, &Answer),
        selects: impl Fn(usize, &Object) -> Option<bool>,
        now: Instant,
    ) {
        let target = if let Answer::Stored(it) = answer { it.key() } else { &write.target };
        for (watch, before) in &write.watches {
            self.expectations.answer(*watch, &write.target);
            for fact in answer.facts(before.as_ref(), |it| selects(*watch, it)) {
                self.expectations.expect(&write.owner, (*watch, target), fact, now);
            }
        }
        self.expectations.count_down(&write.owner);
        if !write.is_own {
            return;
        }
        for heard in self.own_writes.answer(write, answer, selects) {
            self.hear(queue, &write.owner, &heard, now);
        }
        self.tidy(&write.owner);
    }

    /// Whether a cache has yet to show a write of this writer's.
    pub(crate) fn awaits(&self, writer: &str) -> bool {
        self.expectations.has_any(writer)
    }

    /// Whether a watch shows every write to an object, by whichever key and handler.
    pub(crate) fn shows_writes(&self, watch: usize, target: &str) -> bool {
        self.expectations.are_met(watch, target)
    }

    pub(crate) fn handle_listing(
        &mut self,
        lookup: Lookup,
        listing: Result<Option<Listing>>,
        now: Instant,
    ) {
        if let Err(error) = self.expectations.handle_listing(lookup, listing, now) {
            let warning = format!("cannot confirm that its caches are current: {error}");
            self.actions.push_back(Action::Warn(warning));
        }
    }

    /// One handler was told to stop, though the term goes on.
    pub(crate) fn handle_cancellation(&mut self, key: &str, now: Instant) {
        self.running.get_mut(key).into_iter().for_each(|it| _ = it.cancelled.get_or_insert(now));
    }

    pub(crate) fn handle_outcome(
        &mut self,
        queue: &mut WorkQueue,
        key: &Arc<str>,
        outcome: Outcome,
        now: Instant,
    ) {
        let Some(running) = self.running.remove(key) else { return };
        queue.finish(key, outcome, now);
        self.timers.unblock(key);
        // A requeue with no delay is due from here on.
        queue.is_ready(now);
        match (outcome, running.own_change) {
            _ if running.is_deleted => self.own_writes.forget(key),
            (Outcome::Unrun, _) => self.own_writes.keep_chain(key, 0),
            // Failing every other time must not escape both the chain's delay and the backoff.
            _ if outcome.is_failure() => {
                self.own_writes.keep_chain(key, (!running.is_retry).into())
            }
            (_, Some(heard)) => self.wake_itself(queue, key, &heard, now),
            (_, None) => {}
        }
        self.tidy(key);
    }

    pub(crate) fn handle_tick(
        &mut self,
        queue: &mut WorkQueue,
        tick: &Tick,
        outcome: Outcome,
        now: Instant,
    ) {
        let Some(running) = self.running.remove(&tick.key) else { return };
        queue.unreserve(&tick.key);
        self.timers.finish(tick, outcome, now);
        self.timers.unblock(&tick.key);
        match running.own_change {
            _ if running.is_deleted => self.own_writes.forget(&tick.key),
            // The event of the last reconcile's write came while the timer had the key.
            Some(heard) => self.wake_itself(queue, &tick.key, &heard, now),
            None => {}
        }
        self.tidy(&tick.key);
    }

    pub(crate) fn poll(&mut self, queue: &mut WorkQueue, now: Instant) -> Option<Action> {
        match self.phase {
            _ if !self.actions.is_empty() => self.actions.pop_front(),
            TermPhase::Standby => None,
            TermPhase::Starting | TermPhase::Working { .. } => self.poll_work(queue, now),
            TermPhase::Draining { until } => {
                let has_drained = self.running.values().all(|it| it.cancelled.is_some());
                (has_drained || now >= until).then_some(())?;
                self.running.values_mut().for_each(|it| _ = it.cancelled.get_or_insert(now));
                self.phase = TermPhase::Cancelling { until: now + LAST_CALL };
                Some(Action::Cancel)
            }
            TermPhase::Cancelling { until } => {
                (self.running.is_empty() || now >= until).then_some(())?;
                self.phase = TermPhase::Standby;
                Some(Action::End { running: self.running.len() })
            }
        }
    }

    fn poll_work(&mut self, queue: &mut WorkQueue, now: Instant) -> Option<Action> {
        if let Some(lookup) = self.expectations.poll_lookup(now) {
            return Some(Action::LookUp(lookup));
        }
        while let Some(owner) = self.expectations.satisfied.pop() {
            if owner.starts_with(CATCH_UP) {
                return Some(Action::CaughtUp);
            }
            queue.release(&owner);
            self.timers.unblock(&owner);
            self.namespaces.is_due |= owner.starts_with(NAMESPACE);
        }
        self.release_namespaces(queue, now);
        queue.is_ready(now);
        if self.phase != TermPhase::Starting && self.has_free_worker() {
            let starts = match self.was_timer_last {
                true => [Self::start_reconcile, Self::start_timer],
                false => [Self::start_timer, Self::start_reconcile],
            };
            if let Some(action) = starts.iter().find_map(|start| start(self, queue, now)) {
                self.was_timer_last = matches!(action, Action::RunTimer(_));
                return Some(action);
            }
        }
        self.has_warned_of_lag &= queue.first_held().next().is_some();
        let (key, _) = self.unreported_lag(queue).filter(|(_, due)| *due <= now)?;
        let warning = format!("puts {key} off: the caches lack its last writes");
        self.has_warned_of_lag = true;
        Some(Action::Warn(warning))
    }

    fn start_reconcile(&mut self, queue: &mut WorkQueue, now: Instant) -> Option<Action> {
        let mut parked = Vec::new();
        let job = queue.pop_unless(now, |key| {
            let is_parked = self.namespaces.holds(key, &self.expectations);
            parked.extend(is_parked.then(|| key.to_owned()));
            is_parked || self.expectations.has_any(key)
        });
        parked.iter().for_each(|key| queue.park(key));
        let job = job?;
        let running = Running { is_retry: job.attempt > 1, ..Running::default() };
        self.running.insert(job.key.clone(), running);
        self.own_writes.begin_reconcile(&job.key);
        Some(Action::Reconcile(job))
    }

    fn start_timer(&mut self, queue: &mut WorkQueue, now: Instant) -> Option<Action> {
        let is_busy = |key: &str| {
            self.running.contains_key(key)
                || self.expectations.has_any(key)
                || self.namespaces.holds(key, &self.expectations)
        };
        let tick = self.timers.pop(now, is_busy)?;
        self.running.insert(tick.key.clone(), Running::default());
        queue.reserve(&tick.key, now);
        Some(Action::RunTimer(tick))
    }

    /// The key that has waited longest for the caches, and when that is worth a warning.
    fn unreported_lag<'a>(&self, queue: &'a WorkQueue) -> Option<(&'a str, Instant)> {
        let held = queue.first_held().filter(|_| !self.has_warned_of_lag);
        held.map(|(key, since)| (key, since + CACHE_TIMEOUT)).min_by_key(|(_, due)| *due)
    }

    /// When [`Self::poll`] is due, if nothing happens before.
    pub(crate) fn deadline(&self, queue: &WorkQueue) -> Option<Instant> {
        match self.phase {
            TermPhase::Standby => None,
            TermPhase::Draining { until } | TermPhase::Cancelling { until } => Some(until),
            TermPhase::Starting | TermPhase::Working { .. } => {
                let warning = self.unreported_lag(queue).map(|(_, due)| due);
                let can_start = self.phase != TermPhase::Starting && self.has_free_worker();
                let timer = self.timers.deadline().filter(|_| can_start);
                [queue.deadline(), self.expectations.deadline(), warning, timer]
                    .into_iter()
                    .flatten()
                    .min()
            }
        }
    }

    pub(crate) fn slowed(&self) -> Option<&str> {
        self.own_writes.slowed()
    }

    /// A handler of an earlier term still takes up its worker.
    pub(crate) fn has_free_worker(&self) -> bool {
        self.running.len() < self.workers
    }

    /// A key that waits for watches which are current, and so is about to run.
    pub(crate) fn imminent<'a>(&self, queue: &'a WorkQueue) -> Option<&'a str> {
        let is_working = matches!(self.phase, TermPhase::Working { .. });
        let (key, _) = queue.first_held().next()?;
        (is_working && self.expectations.are_all_current()).then_some(key)
    }
}

fn cause_of(WatchEvent { watch, event, .. }: &WatchEvent) -> QueuedCause {
    let of_type = match event.kind() {
        EventKind::Modified => CauseType::Modified,
        EventKind::Deleted => CauseType::Deleted,
        _ => CauseType::Added,
    };
    QueuedCause { of_type, object: event.key().map(|key| (*watch, key.into())) }
}
