//! Which upstream watch serves which handle.

mod hub;
mod locator;
mod planner;
mod query_index;
mod registry;
mod router;
mod runner;
mod upstream;

#[cfg(test)]
pub(crate) use hub::Hub;
pub use hub::{ServedHandle, UpstreamWatch};
pub(crate) use locator::{Locator, Wanted};
pub use planner::Sharing;
pub(crate) use registry::Registry;
pub(crate) use runner::Runner;
#[cfg(test)]
pub(crate) use upstream::UpstreamId;
