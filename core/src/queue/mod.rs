//! Keys that wait for a worker.

mod events;
mod shared;
mod state;

pub(crate) use events::Fed;
pub(crate) use shared::{SharedQueue, Turn};
#[cfg(test)]
pub(crate) use state::WorkQueue;
pub(crate) use state::{Outcome, Priority, QueueSettings};
