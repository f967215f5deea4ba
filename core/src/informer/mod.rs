//! Keeps a copy of any [`Source`] current.

mod backoff;
mod distinct;
mod driver;
mod kubernetes;
mod polling;
mod reflector;
mod reporter;
mod source;

pub(crate) use backoff::Backoff;
pub(crate) use distinct::Distinct;
pub(crate) use driver::drive;
pub(crate) use kubernetes::{KubernetesSource, ListSettings};
pub(crate) use polling::PollingSource;
pub(crate) use reflector::CacheChange;
#[cfg(test)]
pub(crate) use reflector::{Attempt, Reflector, SourceRequest};
pub(crate) use reporter::Reporter;
pub use source::{Page, Source, Update, Updates};
