//! How far a cluster's watches have come, for a fake that waits for them.

use std::sync::{Arc, Weak};

use super::cluster::Shared;
use super::{Cluster, Watch};
use crate::ErrorKind;
use crate::store::HealthState;

pub(crate) struct WeakCluster(Weak<Shared>);

impl WeakCluster {
    pub(crate) fn upgrade(&self) -> Option<Cluster> {
        self.0.upgrade().map(Cluster)
    }
}

impl Cluster {
    pub(crate) fn downgrade(&self) -> WeakCluster {
        WeakCluster(Arc::downgrade(&self.0))
    }

    /// In words, each watch that can be expected to reach `version` and has not.
    pub(crate) fn lagging(
        &self,
        version: &str,
        is_installed: impl Fn(&str) -> bool,
    ) -> Vec<String> {
        let lags = |watch: &&Watch| {
            let health = watch.health();
            match health.error {
                _ if watch.watched().resolver.is_some_and(|it| it.lags_behind_namespaces()) => true,
                _ if matches!(health.state, HealthState::Live | HealthState::Closed) => false,
                Some(error) if error.kind() == ErrorKind::NotFound => {
                    watch.watched().resolver.is_some_and(|it| is_installed(&it.wanted.kind_name))
                }
                error => error.is_none_or(|error| error.kind() != ErrorKind::Invalid),
            }
        };
        let watches = self.watches().unwrap_or_default();
        let behind = self.registry().map(|it| it.behind(version)).unwrap_or_default();
        let all = watches.iter().filter(lags).map(ToString::to_string).chain(behind);
        all.map(|what| format!("the watch of {what} is behind")).collect()
    }
}
