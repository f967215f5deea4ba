//! Which upstream watch serves which handle.

mod hub;
mod locator;
mod registry;
mod runner;
mod upstream;

#[cfg(test)]
pub(crate) use hub::{Hub, UpstreamId};
pub(crate) use locator::{Locator, Wanted};
pub(crate) use registry::Registry;
