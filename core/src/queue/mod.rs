//! Keys that wait for a worker.
//!
//! - No key is with two workers at once, and any number of adds during a run cause exactly one more.
//! - Changes go before the initial list and resyncs, but cannot starve them.
//! - A key that failed comes back after its backoff. Waiting consumes nothing, so it can be cancelled.
//!
//! The first is the rule of client-go's work queue:
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/util/workqueue/doc.go>

mod causes;
mod events;
mod priority;
mod shared;
mod state;
mod waking;

pub use causes::CauseType;
pub(crate) use causes::QueuedCause;
pub(crate) use priority::Priority;
pub(crate) use shared::{SharedQueue, Turn};
pub(crate) use state::{Job, Outcome, QueueSettings, WorkQueue};
