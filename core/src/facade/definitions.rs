//! The custom kinds that a program's types declare, kept while the program is being described.

use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde_json::Value;

use super::Cluster;
use crate::Result;
use crate::client::Kind;
use crate::crd::{self, Version};

#[derive(Default)]
pub(super) struct Definitions {
    is_describing: AtomicBool,
    versions: Mutex<Vec<Version>>,
}

impl Cluster {
    /// From now on, a binding defines each type that is given to `watch` or `resource`.
    pub(crate) fn describe(&self) {
        self.0.definitions.is_describing.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_describing(&self) -> bool {
        self.0.definitions.is_describing.load(Ordering::Relaxed)
    }

    /// Keeps one version of a kind, in the form that [`crd::crd`] takes.
    pub(crate) fn define(&self, version: Value) -> Result<()> {
        let version = Version::read(version)?;
        let mut versions = self.0.definitions.versions.lock();
        // A type may also declare the part of a built-in kind that a program reads.
        if !Kind::is_built_in_group(version.group()) && !versions.contains(&version) {
            versions.push(version);
        }
        Ok(())
    }

    /// One CRD for each kind that was defined, in the order of their names.
    pub(crate) fn definitions(&self) -> Result<Vec<Value>> {
        crd::definitions(&self.0.definitions.versions.lock())
    }
}
