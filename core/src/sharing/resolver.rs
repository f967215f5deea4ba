//! Finds the kind behind a handle's name, and finds it again if the server's kinds change.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::Registry;
use super::runner::RegistrationGuard;
use crate::client::Kind;
use crate::informer::{Backoff, Reporter};
use crate::object::{Object, Packer};
use crate::runtime::{Task, until};
use crate::selector::Query;
use crate::store::{Cause, Contact, Health, HealthState, Listing, Projection, View};
use crate::{Error, ErrorKind};

/// What a handle asked for.
pub(crate) struct WatchTarget {
    pub kind_name: String,
    /// Empty means all.
    pub namespaces: Vec<String>,
    pub selectors: Query,
}

pub(crate) struct KindResolver {
    pub registry: Arc<Registry>,
    view: Arc<View>,
    pub wanted: WatchTarget,
    kind: Mutex<Option<Arc<Kind>>>,
}

impl KindResolver {
    /// Has `view` served for as long as the task lives.
    pub(crate) fn start(
        registry: &Arc<Registry>,
        view: &Arc<View>,
        wanted: WatchTarget,
    ) -> (Arc<Self>, Task) {
        let known = registry.client.known_kind(&wanted.kind_name);
        let view = view.clone();
        let kind = Mutex::default();
        let resolver = Arc::new(Self { registry: registry.clone(), view, wanted, kind });
        let quick = known
            .filter(|kind| registry.runner(kind, &resolver.view).joins_quickly(&resolver.view));
        let registration_guard = quick.and_then(|kind| resolver.join(kind));
        (resolver.clone(), registry.runtime.spawn(resolver.run(registration_guard)))
    }

    /// The kind, once it is found.
    pub(crate) fn kind(&self) -> Option<Arc<Kind>> {
        self.kind.lock().clone()
    }

    /// Whether `object` is in the shards that the view keeps.
    pub(crate) fn keeps(&self, object: &Object) -> bool {
        self.view.shard_by().is_none()
            || self.registry.shard_filter().admits(object, self.view.shard_by())
    }

    /// What each part of the view selects.
    pub(crate) fn queries(&self, kind: &Kind) -> Vec<Query> {
        let WatchTarget { namespaces, selectors, .. } = &self.wanted;
        let mut queries: Vec<_> = namespaces
            .iter()
            .filter(|_| kind.namespaced)
            .map(|name| Query { namespace: Some(name.clone()), ..selectors.clone() })
            .collect();
        if queries.is_empty() {
            queries.push(selectors.clone());
        }
        queries
    }

    async fn run(self: Arc<Self>, mut registration_guard: Option<RegistrationGuard>) {
        if registration_guard.is_none() {
            registration_guard = self.join(self.first_kind().await);
        }
        let mut backoff = Backoff::new(fastrand::u64(..));
        while registration_guard.is_some() {
            let gone = |error: &Error| error.kind() == ErrorKind::NotFound;
            until(&self.view.status_changed, || self.view.health().error.filter(gone)).await;
            // The upstream watch has just asked the server, so what is known is fresh.
            let now_named = self.registry.client.known_kind(&self.wanted.kind_name);
            if let Some(kind) = now_named.filter(|kind| self.kind().as_ref() != Some(kind)) {
                drop(registration_guard.take());
                // A CRD must be deleted to change its scope, so its old objects are gone.
                if self.kind().is_some_and(|old| old.namespaced != kind.namespaced) {
                    self.empty(&self.view.health());
                }
                registration_guard = self.join(kind);
            }
            self.pause(backoff.brief()).await;
        }
    }

    async fn first_kind(&self) -> Arc<Kind> {
        let mut backoff = Backoff::new(fastrand::u64(..));
        let mut reporter = Reporter::new(self.view.description().to_owned());
        loop {
            let error = match self.registry.client.kind(&self.wanted.kind_name).await {
                Ok(kind) => {
                    reporter.observe(&Health::default());
                    return kind;
                }
                Err(error) => error,
            };
            let missing = error.kind() == ErrorKind::NotFound;
            let (state, wait) = match error.retry_after() {
                _ if missing => (HealthState::Waiting, backoff.after_missing()),
                least => {
                    (HealthState::Retrying, backoff.after_failure().max(least.unwrap_or_default()))
                }
            };
            let health = &Health::new(state, Some(error));
            if missing {
                self.empty(health);
            } else {
                self.view.report(0, health, &Contact::default());
            }
            reporter.observe(&self.view.health());
            self.pause(wait).await;
        }
    }

    fn empty(&self, health: &Health) {
        let objects = [].iter();
        let projection = &Projection::default();
        let cause = Cause::MissingKind;
        let contact = &Contact::default();
        let version = "";
        let nothing = Listing {
            part: 0,
            namespace: None,
            objects,
            projection,
            cause,
            health,
            contact,
            version,
        };
        self.view.replace(nothing, &mut Packer::default());
    }

    async fn pause(&self, time: Duration) {
        _ = tokio::time::timeout(time, self.registry.runtime.clock.retry_now.notified()).await;
    }

    fn join(&self, kind: Arc<Kind>) -> Option<RegistrationGuard> {
        if !kind.watchable {
            self.view.close(Error::invalid(format!("the server cannot watch {kind}")));
            return None;
        }
        let queries = self.queries(&kind);
        let runner = self.registry.runner(&kind, &self.view);
        *self.kind.lock() = Some(kind);
        Some(runner.join(&self.view, queries))
    }
}
