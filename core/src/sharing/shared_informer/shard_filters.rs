//! Narrows and widens the upstream watches that keep only this replica's shards.
//!
//! Such a shared informer shares nothing, so each upstream watch has one registration.

use super::{SharedInformer, UpstreamId};
use crate::selector::ShardFilter;
use crate::sharing::upstream::Upstream;
use crate::store::Cause;

impl SharedInformer {
    /// What is no longer wanted goes at once. Anything more takes a new listing, and a handover.
    pub(crate) fn set_shard_filter(&mut self, shard_filter: ShardFilter) {
        for id in self.upstreams.keys().copied().collect::<Vec<_>>() {
            if self.upstreams.get_mut(&id).is_some_and(|it| it.move_towards(&shard_filter)) {
                let Upstream { registrations, waiting, .. } = &self.upstreams[&id];
                let served =
                    registrations.difference(waiting).map(|at| (*at, Cause::Handover)).collect();
                self.fill(id, served);
                self.recount(id);
            }
        }
        self.shard_filter = shard_filter;
        for at in self.registrations.keys().copied().collect::<Vec<_>>() {
            let registration = &self.registrations[&at];
            let mut its_watches =
                registration.upstream.into_iter().chain(registration.successor).peekable();
            if its_watches.peek().is_some() {
                let enough =
                    its_watches.find(|id| self.upstreams[id].shard_filter == self.shard_filter);
                let target =
                    enough.unwrap_or_else(|| self.open(self.registrations[&at].spec.clone()));
                self.edit_registration(at, |registration| {
                    if registration.floor.is_none() {
                        registration.upstream = Some(target);
                    }
                    registration.successor =
                        (registration.upstream != Some(target)).then_some(target);
                });
            }
        }
        self.tidy();
    }

    /// The narrower watch may outlast its right, and would pass for one that has the new shards.
    pub(super) fn serve_from_forbidden_successor(&mut self, id: UpstreamId) {
        if !self.upstreams.contains_key(&id) || !self.is_forbidden(id) {
            return;
        }
        let wider = &self.upstreams[&id];
        let is_stranded = |at: &usize| {
            let registration = &self.registrations[at];
            registration.successor == Some(id)
                && registration.view().is_some_and(|(view, _)| view.is_divided())
                && registration
                    .upstream
                    .is_some_and(|it| self.upstreams[&it].shard_filter != wider.shard_filter)
        };
        for at in wider.registrations.iter().copied().filter(is_stranded).collect::<Vec<_>>() {
            self.edit_registration(at, |registration| {
                registration.upstream = registration.successor.take();
                registration.floor = None;
            });
            self.tidy();
        }
    }

    /// Whether no view lacks a part of the shard filter, unless it has yet to sync at all.
    /// A forbidden namespace holds up no other, and its keys wait for a catch-up of their own.
    pub(crate) fn has_its_shard_filter(&self) -> bool {
        self.registrations.values().all(|registration| registration.successor.is_none())
    }
}
