//! Keys that wait for a worker.

mod events;
mod shared;
mod state;
mod waking;

pub(crate) use events::FeedEvent;
pub(crate) use shared::{SharedQueue, Turn};
pub(crate) use state::{Job, Outcome, Priority, QueueSettings, WorkQueue};
