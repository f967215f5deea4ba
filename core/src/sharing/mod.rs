//! Which upstream watch serves which handle.
//!
//! - A handle has the same contents, and a valid history, whichever upstream watch serves it.
//! - It moves to another one only when that has synced, and the move takes no object back in time.
//! - An upstream watch ends when no handle needs it.

mod namespaces;
mod planner;
mod query_index;
mod registry;
mod resolver;
mod router;
mod runner;
mod shared_informer;
mod upstream;

pub use planner::Sharing;
pub(crate) use registry::Registry;
pub(crate) use resolver::{KindResolver, WatchTarget};
pub(crate) use runner::Runner;
#[cfg(test)]
pub(crate) use shared_informer::SharedInformer;
pub use shared_informer::{ServedHandle, UpstreamWatch};
#[cfg(test)]
pub(crate) use upstream::UpstreamId;
