//! Keeps a key waiting while any watch of its controller cannot answer for its namespace.
//!
//! Its handler would take what it cannot see for absent, and make its children again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use super::expectations::{Expectations, Fact, namespace_owner, split};
use super::{Scheduler, TermPhase};
use crate::queue::WorkQueue;
use crate::store::{Coverage, View};

#[derive(Default)]
pub(super) struct NamespaceWaits {
    /// One for each watch, with the namespaces that were forbidden at the last look. There are
    /// none if no key can have to wait.
    views: Vec<(Arc<View>, BTreeSet<String>)>,
    /// By namespace. The queue has parked them, or their timers are blocked.
    keys: BTreeMap<String, BTreeSet<Arc<str>>>,
    /// Whether any of them may be free to go.
    pub is_due: bool,
}

impl NamespaceWaits {
    /// Whether `key` must wait. If so, it is released later.
    pub(super) fn holds(&mut self, key: &str, expectations: &Expectations) -> bool {
        let Some(namespace) = split(key).0.filter(|_| !self.views.is_empty()) else { return false };
        let must_wait = self.is_unseen(namespace, key) || self.is_stale(namespace, expectations);
        if must_wait {
            self.keys.entry(namespace.to_owned()).or_default().insert(key.into());
        }
        must_wait
    }

    pub(super) fn forget(&mut self, key: &str) {
        let Some(namespace) = split(key).0 else { return };
        if self.keys.get_mut(namespace).is_some_and(|keys| keys.remove(key) && keys.is_empty()) {
            self.keys.remove(namespace);
        }
    }

    fn is_unseen(&self, namespace: &str, key: &str) -> bool {
        self.views.iter().any(|(view, _)| match view.coverage(Some(namespace)) {
            Coverage::Served | Coverage::Outside => false,
            Coverage::Unlisted | Coverage::Forbidden | Coverage::Leaving => true,
            // An object can be heard of before its namespace, which may well match.
            Coverage::Unknown => self.views[0].0.get(key).is_ok_and(|it| it.is_some()),
        })
    }

    /// Whether a cache may lack what happened there while it was forbidden.
    fn is_stale(&self, namespace: &str, expectations: &Expectations) -> bool {
        self.views.iter().any(|(_, forbidden)| forbidden.contains(namespace))
            || expectations.has_any(&namespace_owner(namespace))
    }

    /// The namespaces with waiting keys for which every watch can answer, each with one of those.
    fn seen(&self) -> impl Iterator<Item = (&str, &str)> {
        let firsts = self.keys.iter().filter_map(|(name, keys)| Some((&**name, &**keys.first()?)));
        firsts.filter(|(namespace, key)| !self.is_unseen(namespace, key))
    }
}

impl Scheduler {
    /// Says that the keys of this term are those of Kubernetes objects. `views` are as at its start.
    pub(crate) fn wait_for_namespaces(&mut self, views: Vec<Arc<View>>) {
        if views.iter().any(|it| it.is_divided()) {
            let known = &mut self.namespaces.views;
            known.extend(views.into_iter().skip(known.len()).map(|it| (it, BTreeSet::new())));
            self.namespaces.is_due = true;
        }
    }

    /// A watch resumes where it was refused, and is live before it has replayed all that followed.
    /// So a namespace that is allowed again must catch up with a listing.
    pub(super) fn review_namespaces(&mut self, watch: usize, now: Instant) {
        let Some((view, forbidden)) = self.namespaces.views.get_mut(watch) else { return };
        let before = std::mem::replace(forbidden, view.forbidden_namespaces());
        for name in before.difference(forbidden) {
            let target = format!("{name}/");
            self.expectations.expect(&namespace_owner(name), (watch, &target), Fact::Unknown, now);
        }
        self.namespaces.is_due = true;
    }

    pub(super) fn release_namespaces(&mut self, queue: &mut WorkQueue, now: Instant) {
        let waits = &mut self.namespaces;
        if !std::mem::take(&mut waits.is_due) {
            return;
        }
        let seen = waits.seen().map(|(name, _)| name);
        let free = seen.filter(|it| !waits.is_stale(it, &self.expectations)).map(String::from);
        for name in free.collect::<Vec<_>>() {
            for key in waits.keys.remove(&name).unwrap_or_default() {
                queue.unpark(&key, now);
                self.timers.unblock(&key);
            }
        }
    }

    /// A key that waits for a namespace, and is about to be released.
    pub(crate) fn imminent_in_namespace(&self) -> Option<&str> {
        let is_working = matches!(self.phase, TermPhase::Working { .. });
        self.namespaces.seen().next().filter(|_| is_working).map(|(_, key)| key)
    }
}
