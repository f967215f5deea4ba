//! Keeps a copy of any [`Source`] current.
//!
//! - Once faults end, the copy holds what the source holds. Until then, its health says why not.
//! - A listing is committed whole or abandoned, so readers never see half of one.
//! - A reply to a request that was given up is ignored.
//!
//! It lists and watches as client-go's reflector does:
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/tools/cache/reflector.go>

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
