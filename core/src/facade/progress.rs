//! How far a cluster has come and what fails in it, for a fake that waits for it.

use std::sync::{Arc, Weak};

use super::cluster::Shared;
use super::{Cluster, Watch};
use crate::ErrorKind;
use crate::controller::LastFailure;
use crate::store::HealthState;

pub(crate) struct WeakCluster(Weak<Shared>);

impl WeakCluster {
    pub(crate) fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }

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
        is_held: impl Fn(&str) -> bool,
    ) -> Vec<String> {
        let lags = |watch: &&Watch| {
            let health = watch.health();
            match health.error {
                _ if is_held(watch.watched().kind_name()) => false,
                _ if watch.watched().resolver.is_some_and(|it| it.lags_behind_namespaces()) => true,
                _ if matches!(health.state, HealthState::Live | HealthState::Closed) => false,
                Some(error) if error.kind() == ErrorKind::NotFound => {
                    watch.watched().resolver.is_some_and(|it| is_installed(&it.wanted.kind_name))
                }
                error => error.is_none_or(|error| error.kind() != ErrorKind::Invalid),
            }
        };
        let watches = self.watches().unwrap_or_default();
        let mut behind = self.registry().map(|it| it.behind(version)).unwrap_or_default();
        behind.retain(|kind| !is_held(kind));
        let all = watches.iter().filter(lags).map(ToString::to_string).chain(behind);
        all.map(|what| format!("the watch of {what} is behind")).collect()
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.closing().is_cancelled() || self.launch().is_some_and(|it| it.stop.is_cancelled())
    }

    pub(crate) fn has_watches(&self) -> bool {
        self.watches().is_some_and(|it| !it.is_empty())
    }

    /// The kinds of its open watches, as RBAC names them.
    pub(crate) fn watched_kinds(&self) -> Vec<String> {
        let watches = self.watches().unwrap_or_default();
        watches.iter().filter_map(|it| Some(it.watched().kind()?.to_string())).collect()
    }

    pub(crate) fn last_failures(&self) -> Vec<LastFailure> {
        if self.is_stopping() {
            return Vec::new();
        }
        let death = self.0.run_error.lock().as_ref().map(|it| format!("a run has died: {it}"));
        let of_handlers = self.controllers().into_iter().flat_map(|it| it.last_failures.all());
        death.map(LastFailure::of_run).into_iter().chain(of_handlers).collect()
    }
}
