//! Keys that wait for a worker.

mod events;
mod priority;
mod shared;
mod state;
mod waking;

pub(crate) use priority::Priority;
pub(crate) use shared::{SharedQueue, Turn};
pub(crate) use state::{Job, Outcome, QueueSettings, WorkQueue};
