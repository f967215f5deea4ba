//! Which upstream watch serves which handle.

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
