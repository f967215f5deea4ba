//! Finds the kind behind a handle's name, and finds it again if the server's kinds change.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::Registry;
use super::namespaces::Retained;
use super::runner::RegistrationGuard;
use crate::client::Kind;
use crate::informer::{Backoff, Reporter};
use crate::object::{Object, Packer};
use crate::runtime::{Task, until};
use crate::selector::Query;
use crate::store::{Cause, Contact, Health, HealthState, Listing, Projection, View};
use crate::{Error, ErrorKind};

/// What a handle asked for.
#[derive(Default)]
pub(crate) struct WatchTarget {
    pub kind_name: String,
    /// Empty means all. With `namespace_labels` it has only some of them: see [`View::coverage`].
    pub namespaces: Vec<String>,
    pub selectors: Query,
    /// Whether it keeps a namespace that stops matching, while that has objects and is allowed.
    pub retains_namespaces: bool,
}

pub(crate) struct KindResolver {
    pub registry: Arc<Registry>,
    pub(super) view: Arc<View>,
    pub wanted: WatchTarget,
    kind: Mutex<Option<Arc<Kind>>>,
    pub(super) retained: Retained,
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
        let retained = Retained::default();
        let resolver = Arc::new(Self { registry: registry.clone(), view, wanted, kind, retained });
        let quick = known
            .filter(|_| resolver.view.namespace_selector().is_none())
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
        match &self.wanted.namespaces {
            _ if self.view.namespace_selector().is_some() => {
                self.queries_in(self.view.namespaces())
            }
            named if kind.namespaced && !named.is_empty() => self.queries_in(named.iter().cloned()),
            _ => vec![self.wanted.selectors.clone()],
        }
    }

    pub(super) fn queries_in(&self, namespaces: impl IntoIterator<Item = String>) -> Vec<Query> {
        let query = |name| Query { namespace: Some(name), ..self.wanted.selectors.clone() };
        namespaces.into_iter().map(query).collect()
    }

    async fn run(self: Arc<Self>, registration_guard: Option<RegistrationGuard>) {
        tokio::select! {
            () = self.follow_kind(registration_guard) => {}
            () = self.follow_namespaces() => {}
        }
    }

    async fn follow_kind(&self, mut registration_guard: Option<RegistrationGuard>) {
        if registration_guard.is_none() {
            let kind = self.first_kind().await;
            if kind.namespaced {
                self.await_namespaces().await;
            }
            registration_guard = self.join(kind);
        }
        let mut backoff = Backoff::new(fastrand::u64(..));
        while registration_guard.is_some() {
            let gone = |error: &Error| error.kind() == ErrorKind::NotFound;
            until(&self.view.status_changed, || self.view.health_of_served().error.filter(gone))
                .await;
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
                self.view.report(None, health, &Contact::default());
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
        let nothing =
            Listing { namespace: None, objects, projection, cause, health, contact, version };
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
        let queries = match self.view.namespace_selector() {
            None => self.queries(&kind),
            Some(selector) if kind.namespaced => self.queries_in(self.choose_namespaces(selector)),
            // To ignore it would select more than was meant.
            Some(_) => {
                let cause = format!("cannot watch {kind} by the labels of their namespace");
                let error = Error::invalid(format!("{cause}: the kind is cluster-scoped"));
                self.view.close(error.advice("select by their own labels"));
                return None;
            }
        };
        let runner = self.registry.runner(&kind, &self.view);
        *self.kind.lock() = Some(kind);
        Some(runner.join(&self.view, queries))
    }
}
