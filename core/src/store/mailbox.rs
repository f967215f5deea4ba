//! The events that one subscriber has yet to take.

use std::collections::VecDeque;

use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::Notify;

use super::backlog::Backlog;
use super::{Event, EventKind, Sink};
use crate::object::Object;
use crate::{Error, ErrorKind, Result};

/// What a subscription does once its unread events pass their budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OnLag {
    /// Merge further events per key. They still fold to the watch's contents.
    #[default]
    Coalesce,
    /// Deliver what fitted, then fail with a `lagged` error.
    Error,
}

#[derive(Clone, Copy)]
pub(crate) struct MailboxOptions {
    pub initial: bool,
    pub resets: bool,
    pub budget: usize,
    pub on_lag: OnLag,
}

/// Holds every event up to a byte budget, and past that a few per key.
pub(crate) struct Mailbox {
    options: MailboxOptions,
    pending: Mutex<PendingEvents>,
    pub changed: Notify,
}

#[derive(Default)]
struct PendingEvents {
    /// Events in order, each with what it counts against the budget.
    exact: VecDeque<(Event, usize)>,
    used: usize,
    /// Changes that come after all of `exact`.
    backlog: Backlog,
    resyncs: usize,
    lagged: bool,
    closed: bool,
}

impl PendingEvents {
    fn push(&mut self, event: Event, weight: usize) {
        self.used += weight;
        self.resyncs += usize::from(event.kind == EventKind::Resync);
        self.exact.push_back((event, weight));
    }

    fn forget(&mut self, (event, weight): (Event, usize)) -> Event {
        self.used -= weight;
        self.resyncs -= usize::from(event.kind == EventKind::Resync);
        event
    }

    fn pop(&mut self) -> Option<Event> {
        if self.exact.is_empty() {
            self.exact.shrink_to(1024);
            for event in self.backlog.drain() {
                let weight = event.weight();
                self.push(event, weight);
            }
        }
        self.exact.pop_front().map(|entry| self.forget(entry))
    }
}

impl Mailbox {
    pub(crate) fn new(options: MailboxOptions) -> Self {
        Self { options, pending: Mutex::default(), changed: Notify::new() }
    }

    /// Whether [`Self::take`] has events or an error to give.
    pub(crate) fn is_ready(&self) -> bool {
        let pending = self.pending.lock();
        !pending.exact.is_empty() || !pending.backlog.is_empty() || pending.lagged || pending.closed
    }

    /// The next event, if there is one yet.
    pub(crate) fn take(&self) -> Result<Option<Event>> {
        let mut pending = self.pending.lock();
        match pending.pop() {
            None if pending.closed => Err(Error::closed("the subscription")),
            None if pending.lagged => {
                let budget = self.options.budget;
                let message = format!("the subscriber fell more than {budget} bytes behind");
                Err(Error::new(ErrorKind::Lagged, message)
                    .advice("subscribe again, and read faster or raise buffer_bytes"))
            }
            event => Ok(event),
        }
    }

    /// Goes on after it has lagged, without the events that were lost.
    pub(crate) fn start_over(&self) {
        self.pending.lock().lagged = false;
    }

    /// Repeats every object, unless the last round or merged changes are still unread.
    pub(crate) fn resync(&self, objects: &[Object]) {
        self.update(|pending| {
            if pending.resyncs > 0 || !pending.backlog.is_empty() {
                return;
            }
            for object in objects {
                pending.push(Event::new(EventKind::Resync, Some(object.clone()), None), 0);
            }
        });
    }

    fn update(&self, change: impl FnOnce(&mut PendingEvents)) {
        let mut pending = self.pending.lock();
        if !pending.lagged && !pending.closed {
            change(&mut pending);
            drop(pending);
            self.changed.notify_waiters();
        }
    }

    /// One unread listing is free, like the snapshot. Past the budget a newer one replaces it.
    fn reset(&self, pending: &mut PendingEvents, objects: &[Object], initial: bool) {
        let items = objects.iter().map(|object| (EventKind::Reset, Some(object.clone())));
        let all = [(EventKind::ResetStart, None)].into_iter().chain(items);
        let events: Vec<_> = all
            .chain([(EventKind::ResetEnd, None)])
            .map(|(kind, object)| Event { initial, ..Event::new(kind, object, None) })
            .collect();
        let unread =
            pending.exact.iter().position(|(event, _)| event.kind == EventKind::ResetStart);
        let fits =
            pending.used + events.iter().map(Event::weight).sum::<usize>() <= self.options.budget;
        if let Some(start) = unread.filter(|_| !fits) {
            if self.options.on_lag == OnLag::Error {
                pending.lagged = true;
                return;
            }
            for entry in pending.exact.split_off(start) {
                pending.forget(entry);
            }
        }
        pending.backlog = Backlog::default();
        for event in events {
            let weight = if unread.is_some() && fits { event.weight() } else { 0 };
            pending.push(event, weight);
        }
    }
}

impl Sink for Mailbox {
    fn wants_snapshot(&self) -> bool {
        self.options.initial
    }

    fn snapshot(&self, objects: &[Object]) {
        self.update(|pending| {
            if self.options.resets {
                return self.reset(pending, objects, true);
            }
            for object in objects {
                pending.push(Event::existing(object.clone()), 0);
            }
        });
    }

    fn changes(&self, events: &[Event]) {
        self.update(|pending| {
            for event in events {
                // One event always fits, however large: its reader is not behind.
                let fits =
                    pending.used == 0 || pending.used + event.weight() <= self.options.budget;
                if fits && pending.backlog.is_empty() {
                    pending.push(event.clone(), event.weight());
                } else if self.options.on_lag == OnLag::Coalesce {
                    pending.backlog.push(event.clone());
                } else {
                    pending.lagged = true;
                    return;
                }
            }
        });
    }

    fn relisted(&self, differences: &[Event], contents: &dyn Fn() -> Vec<Object>) {
        if self.options.resets {
            self.update(|pending| self.reset(pending, &contents(), false));
        } else {
            self.changes(differences);
        }
    }

    fn close(&self) {
        *self.pending.lock() = PendingEvents { closed: true, ..PendingEvents::default() };
        self.changed.notify_waiters();
    }
}
