//! Follows the objects with a finalizer of ours in namespaces that no longer match.
//!
//! The watches on claims keep such a namespace, so its objects are like any others that have left
//! the selector. No right is needed there, so a refusal ends this and is no failure.

use std::sync::Arc;

use super::claims::label_of;
use super::scheduler::split;
use super::{ControllerRun, Watched};
use crate::informer::Backoff;
use crate::object::Object;
use crate::selector::Query;
use crate::store::{Event, EventKind};
use crate::{Error, ErrorKind, Result};

impl ControllerRun {
    /// Takes events of the primary watch. The watches on claims may not have seen the latest claim.
    pub(super) fn retain_namespaces_of(&self, events: &[Event]) {
        let deleted =
            events.iter().filter(|it| it.kind() == EventKind::Deleted).filter_map(Event::object);
        for object in deleted.filter(|it| self.has_departed(it.key())) {
            let stored: Vec<_> = self.finalizers_on(object).collect();
            for (_, watch) in self.claim_watches().filter(|(name, _)| stored.contains(name)) {
                retain(watch, object.namespace());
            }
        }
    }

    /// Finds the claims in namespaces that stopped matching before this term.
    pub(super) async fn find_departed(&self, starting: Arc<String>) {
        let mut starting = Some(starting);
        let Some(selector) = self.watches[0].view.namespace_selector() else { return };
        let mut places: Vec<_> = selector.names.iter().cloned().map(Some).collect();
        if places.is_empty() {
            places.push(None);
        }
        let mut backoff = Backoff::new(fastrand::u64(..));
        for (finalizer, watch) in self.claim_watches() {
            for namespace in &places {
                while let Err(error) = self.find_claims(finalizer, watch, namespace.clone()).await {
                    let name = &self.state.name;
                    let what = "cannot look for its objects in namespaces that no longer match";
                    if error.kind() == ErrorKind::Forbidden {
                        tracing::info!("controller {name:?} {what}: {error}");
                        break;
                    }
                    tracing::warn!("controller {name:?} {what}: {error}");
                    drop(starting.take());
                    tokio::time::sleep(backoff.after_failure()).await;
                }
            }
        }
    }

    async fn find_claims(
        &self,
        finalizer: &str,
        watch: &Watched,
        namespace: Option<String>,
    ) -> Result<()> {
        let (Some(resolver), Some(kind)) = (&watch.resolver, watch.kind()) else { return Ok(()) };
        let query = Query { namespace, ..resolver.wanted.selectors.clone() };
        let mut source = resolver.registry.source(&kind, query);
        source.metadata_only = true;
        let label = label_of(finalizer);
        let departed_namespace = |object: Object| {
            let is_ours = object.label(&label).is_some_and(|it| self.setup.claims.may_be_ours(&it));
            let namespace = object.namespace().map(String::from);
            namespace.filter(|_| is_ours && self.has_departed(object.key()))
        };
        let found = source.list_once(departed_namespace).await?.unwrap_or_default().0;
        found.iter().for_each(|namespace| retain(watch, namespace.as_deref()));
        Ok(())
    }

    /// Whether `error` means that the object of `key` is lost to us, which is then logged.
    pub(super) fn is_out_of_reach(&self, key: &str, error: &Error) -> bool {
        let is_lost = error.kind() == ErrorKind::Forbidden
            && self.has_departed(key)
            && self.setup.claims.claimed(key).is_none();
        if is_lost {
            tracing::warn!(
                "controller {:?} leaves its finalizer on {key}, whose namespace no longer matches \
                 and is forbidden; its deletion will wait until the namespace is back",
                self.state.name
            );
        }
        is_lost
    }

    fn has_departed(&self, key: &str) -> bool {
        let view = &self.watches[0].view;
        view.namespace_selector().is_some() && view.coverage(split(key).0).is_outside()
    }

    /// Each finalizer's name, and the watch on its claims.
    fn claim_watches(&self) -> impl Iterator<Item = (&str, &Watched)> {
        self.setup.finalizers.iter().map(|(name, _)| name.as_str()).zip(&self.setup.claims.watches)
    }
}

fn retain(watch: &Watched, namespace: Option<&str>) {
    if let (Some(resolver), Some(name)) = (&watch.resolver, namespace) {
        resolver.retain_namespace(name);
    }
}
