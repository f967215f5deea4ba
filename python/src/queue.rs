//! The core's work queue.

use deckwatch::host::{duration, time_limit};
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::calls::Calls;
use crate::encode::parse_options;
use crate::error::Outcome;
use crate::event::RawEvent;
use crate::guard::Guarded;
use crate::operation::Operation;
use crate::watch::Watch;

#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Queue(pub Guarded<deckwatch::Queue>);

/// A key, its attempt, its events with their feeds' numbers, and the hold on it.
type Taken = (String, u32, Vec<(usize, RawEvent)>, Work);

#[pymethods]
impl Queue {
    fn add(&self, key: &str, after: f64) -> Outcome<()> {
        self.0.with(|queue| queue.add(key, duration(after)?))
    }

    fn feed(
        &self,
        watch: &Watch,
        when: Option<&Calls>,
        options: &Bound<'_, PyAny>,
    ) -> Outcome<usize> {
        let when = when.map(Calls::function).transpose()?;
        let options = parse_options(options)?;
        let watch = watch.0.read(Clone::clone)?;
        self.0.with(|queue| queue.feed(&watch, when, options))
    }

    fn ready(&self, timeout: Option<f64>) -> Outcome<Operation> {
        let timeout = time_limit(timeout)?;
        self.0.read(|queue| Operation::new(queue.ready(timeout)))
    }

    fn take(&self) -> Outcome<Option<Taken>> {
        Ok(self.0.with(deckwatch::Queue::take)?.map(|work| {
            let events =
                work.events_by_feed().iter().map(|(feed, it)| (*feed, RawEvent(it.clone())));
            (
                work.key().to_owned(),
                work.attempt(),
                events.collect(),
                Work(Guarded::new(Mutex::new(Some(work)))),
            )
        }))
    }

    fn depth(&self) -> Outcome<usize> {
        self.0.read(deckwatch::Queue::depth)
    }

    fn close(&self) -> Outcome<()> {
        self.0.close(deckwatch::Queue::close)
    }
}

/// Only the first way of ending it counts.
#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Work(Guarded<Mutex<Option<deckwatch::Work>>>);

impl Work {
    fn end(&self, end: impl FnMut(deckwatch::Work)) -> Outcome<()> {
        self.0.close(|work| work.lock().take().into_iter().for_each(end))
    }
}

#[pymethods]
impl Work {
    fn done(&self) -> Outcome<()> {
        self.end(deckwatch::Work::done)
    }

    fn requeue(&self, after: f64) -> Outcome<()> {
        let after = duration(after)?;
        self.end(|work| work.requeue(after))
    }

    fn retry(&self) -> Outcome<()> {
        self.end(deckwatch::Work::retry)
    }
}
