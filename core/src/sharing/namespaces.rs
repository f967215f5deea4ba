//! Gives a view one part for each namespace that has certain labels, as they come and go.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{KindResolver, Registry, WatchTarget};
use crate::Result;
use crate::runtime::{Task, until};
use crate::store::{Coverage, NamespaceSelector, Projection, View, ViewOptions};

const KIND: &str = "namespaces";

/// The names and labels of all namespaces, for as long as this is held.
///
/// Labels are matched locally. With a request for each selector, one watch of a controller could
/// have a namespace before another has heard of it, and a primary would seem to have no children.
pub(crate) struct Namespaces {
    pub view: Arc<View>,
    _task: Task,
}

impl Namespaces {
    pub(super) fn start(registry: &Arc<Registry>) -> Result<Self> {
        let view = Arc::new(View::new(ViewOptions {
            description: KIND.into(),
            projection: Projection::parse(Some(&["metadata.name".to_owned()]), &[], false)?,
            ..ViewOptions::default()
        }));
        let wanted = WatchTarget { kind_name: KIND.into(), ..WatchTarget::default() };
        let (_, _task) = KindResolver::start(registry, &view, wanted);
        Ok(Self { view, _task })
    }
}

/// The namespaces that a watch keeps though they do not match, each with whether it is to wait for
/// an object that it has yet to see there.
pub(super) type Retained = Mutex<BTreeMap<String, bool>>;

impl KindResolver {
    /// Has a watch that [retains](WatchTarget::retains_namespaces) namespaces take up this one, in
    /// which it should find objects.
    pub(crate) fn retain_namespace(&self, name: &str) {
        if self.retained.lock().insert(name.to_owned(), true) != Some(true) {
            self.view.status_changed.notify_waiters();
        }
    }

    /// Whether it has yet to act on a change of the namespaces.
    #[cfg(feature = "fake")]
    pub(crate) fn lags_behind_namespaces(&self) -> bool {
        let is_served = self.kind().is_some() && !self.view.is_closed();
        self.view.namespace_selector().filter(|_| is_served).is_some_and(|selector| {
            let mut wanted = selector.matching();
            wanted.extend(self.retained.lock().keys().cloned());
            wanted != self.view.namespaces()
        })
    }

    /// Until then, it cannot be told that no namespace matches.
    pub(super) async fn await_namespaces(&self) {
        if let Some(NamespaceSelector { all, .. }) = self.view.namespace_selector() {
            until(&all.status_changed, || all.is_synced().then_some(())).await;
        }
    }

    /// It never ends.
    pub(super) async fn follow_namespaces(&self) {
        let view = &self.view;
        let Some(selector) = view.namespace_selector() else { return std::future::pending().await };
        let divide = || {
            let Some(kind) = self.kind() else { return };
            let names = self.choose_namespaces(selector);
            if names != view.namespaces() {
                self.registry.runner(&kind, view).divide(view, self.queries_in(names));
            }
        };
        let review_retained = || {
            let has_any = !self.retained.lock().is_empty();
            has_any.then(divide);
        };
        // The view's health and coverage depend on the namespaces, even if its parts stay the same.
        let pass_on = || view.status_changed.notify_waiters();
        let follow = || {
            divide();
            pass_on();
        };
        tokio::join!(
            at_each(&selector.all.advanced, follow),
            at_each(&selector.all.status_changed, pass_on),
            at_each(&view.advanced, review_retained),
            at_each(&view.status_changed, review_retained),
        );
    }

    /// Those that the view should have now.
    pub(super) fn choose_namespaces(&self, selector: &NamespaceSelector) -> BTreeSet<String> {
        let view = &self.view;
        let mut names = selector.matching();
        if !self.wanted.retains_namespaces {
            return names;
        }
        let mut retained = self.retained.lock();
        for name in view.namespaces().difference(&names) {
            retained.entry(name.clone()).or_default();
        }
        retained.retain(|name, awaits_object| {
            let has_objects = view.holds_any_in(name);
            *awaits_object &= !has_objects;
            // Its objects may be in a shard that this replica takes later.
            let may_have_objects = has_objects || *awaits_object || view.shard_by().is_some();
            may_have_objects
                && !names.contains(name)
                && selector.matches(name).is_some()
                && view.coverage(Some(name)) != Coverage::Forbidden
        });
        names.extend(retained.keys().cloned());
        names
    }
}

/// Acts now, and after each signal.
async fn at_each(signal: &Notify, act: impl Fn()) {
    until(signal, || {
        act();
        None
    })
    .await
}
