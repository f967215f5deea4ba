//! The core's work queue.

use deckwatch::host::{Options, duration, time_limit};
use napi::Result;
use napi_derive::napi;

use crate::calls::Calls;
use crate::operation::Operation;
use crate::text::{EventFields, event_fields};
use crate::throwing;
use crate::watch::Watch;

#[napi]
pub struct Queue(pub(crate) deckwatch::Queue);

/// A key, its attempt, its events with their feeds' numbers, and the hold on it.
type Taken = (String, u32, Vec<(u32, EventFields)>, Work);

#[napi]
impl Queue {
    #[napi(catch_unwind)]
    pub fn add(&self, key: String, after: f64) -> Result<()> {
        throwing(|| self.0.add(&key, duration(after)?))
    }

    #[napi(catch_unwind)]
    pub fn feed(&self, watch: &Watch, when: Option<&Calls>, options: String) -> Result<u32> {
        throwing(|| {
            let options = Options::from_camel_case(&options)?;
            Ok(self.0.feed(&watch.0.watch, Calls::role(when)?, options)? as u32)
        })
    }

    #[napi(catch_unwind)]
    pub fn ready(&self, timeout: Option<f64>) -> Result<Operation> {
        throwing(|| Ok(Operation::new(self.0.ready(time_limit(timeout)?))))
    }

    #[napi(catch_unwind)]
    pub fn take(&self) -> Result<Option<Taken>> {
        Ok(throwing(|| self.0.take())?.map(|work| {
            let events = work.events_by_feed().iter();
            let events = events.map(|(feed, event)| (*feed as u32, event_fields(event))).collect();
            (work.key().to_owned(), work.attempt(), events, Work(Some(work)))
        }))
    }

    #[napi(catch_unwind)]
    pub fn depth(&self) -> u32 {
        self.0.depth() as u32
    }

    #[napi(catch_unwind)]
    pub fn close(&self) {
        self.0.close();
    }
}

/// Only the first way of ending it counts.
#[napi]
pub struct Work(Option<deckwatch::Work>);

#[napi]
impl Work {
    #[napi(catch_unwind)]
    pub fn done(&mut self) {
        self.0.take().into_iter().for_each(deckwatch::Work::done);
    }

    #[napi(catch_unwind)]
    pub fn requeue(&mut self, after: f64) -> Result<()> {
        let after = throwing(|| duration(after))?;
        self.0.take().into_iter().for_each(|work| work.requeue(after));
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn retry(&mut self) {
        self.0.take().into_iter().for_each(deckwatch::Work::retry);
    }
}
