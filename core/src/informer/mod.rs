//! Keeps a copy of any [`Source`] current.

mod backoff;
mod driver;
mod kubernetes;
mod reflector;
mod reporter;
mod source;

pub(crate) use backoff::Backoff;
pub(crate) use driver::drive;
pub(crate) use kubernetes::{KubernetesSource, ListSettings};
pub(crate) use reflector::Change;
#[cfg(test)]
pub(crate) use reflector::{Attempt, Reflector, Request};
pub(crate) use reporter::Reporter;
pub(crate) use source::{Page, Source, Update, Updates};
