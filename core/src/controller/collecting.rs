//! Does for far children what the garbage collector does for the others: deletes them once their
//! primary is gone.
//!
//! A cache only says when to ask. As in Kubernetes' own, the server must confirm the owner's absence:
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/controller/garbagecollector/garbagecollector.go>

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use serde_json::json;

use super::far_owners::{FarOwner, FarOwners, FarSink, Look};
use super::owned_shards::Permit;
use super::owned_watches::Attached;
use super::removal::{self, Verdict};
use super::{ControllerRun, Watched, owners};
use crate::client::{Kind, Request, RequestOptions, Verb, check_namespace};
use crate::object::{Object, OwnerMark};
use crate::queue::{CauseType, Priority};
use crate::selector::{Query, ShardBy};
use crate::store::Coverage;
use crate::{Error, ErrorKind, Result};

const AT_ONCE: usize = 4;
/// The first waits, which then double. No event tells of a deletion outside the primary watch.
const AFTER_FAILURE: Duration = Duration::from_millis(100);
const AFTER_DEPARTURE: Duration = Duration::from_secs(1);
const FOR_STRANGER: Duration = Duration::from_secs(30);

/// A far child that this replica may clean up.
struct FarChild<'a> {
    watch: &'a Watched,
    kind: Arc<Kind>,
    object: Object,
    owner_key: String,
    permit: Permit,
}

struct ClearOnDrop<'a>(&'a FarOwners);

impl Drop for ClearOnDrop<'_> {
    fn drop(&mut self) {
        self.0.clear();
    }
}

impl ControllerRun {
    /// Works until it is dropped.
    pub(super) async fn collect_far_children(&self) {
        if self.owned.watches.is_empty() {
            return;
        }
        let _clearing = ClearOnDrop(&self.far_owners);
        let attach = |(watch, it): (Option<usize>, &Watched)| {
            Attached::new(&it.view, FarSink { owners: self.far_owners.clone(), watch })
        };
        let owned = self.owned.watches.iter().enumerate().map(|(at, it)| (Some(at), it));
        let _sinks: Vec<_> =
            [(None, &self.watches[0])].into_iter().chain(owned).map(attach).collect();
        let mut looks = FuturesUnordered::new();
        loop {
            let changed = self.far_owners.changed.notified();
            let next = if looks.len() < AT_ONCE { self.far_owners.next() } else { Err(None) };
            match next {
                Ok(look) => looks.push(self.look_after(look)),
                Err(deadline) => tokio::select! {
                    biased;
                    Some(()) = looks.next() => {}
                    () = changed => {}
                    () = self.state.queue.runtime.sleep_until_some(deadline) => {}
                },
            }
            tokio::task::consume_budget().await;
        }
    }

    async fn look_after(&self, look: Look<'_>) {
        match self.collect_for(&look.owner).await {
            Ok(None) => {}
            Ok(Some(wait)) => look.repeat(wait),
            Err(error) => {
                if error.kind() != ErrorKind::NotLeader {
                    let name = &self.state.name;
                    tracing::warn!("controller {name:?} cannot clean up far children: {error}");
                }
                look.repeat(AFTER_FAILURE);
            }
        }
    }

    /// Gives the least wait before the next look, unless an event will ask for that.
    async fn collect_for(&self, owner: &FarOwner) -> Result<Option<Duration>> {
        let primaries = &self.watches[0];
        let Some(kind) = primaries.kind() else { return Ok(Some(FOR_STRANGER)) };
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for child in owner.children.iter().filter_map(|it| self.far_child(owner, &kind, it)) {
            let cached = primaries.view.get(&child.owner_key).ok().flatten();
            if cached.is_some_and(|it| it.uid() == owner.uid)
                && !self.far_owners.is_orphaning(&owner.uid)
            {
                return Ok(None);
            }
            by_key.entry(child.owner_key.clone()).or_default().push(child);
        }
        // There is one key, unless somebody has edited a mark.
        let mut outcome = Ok(None);
        for (key, children) in by_key {
            let wait = self.collect_if_gone(owner, &key, children).await;
            outcome = outcome.and_then(|known: Option<_>| Ok(known.or(wait?)));
        }
        outcome
    }

    async fn collect_if_gone(
        &self,
        owner: &FarOwner,
        key: &str,
        children: Vec<FarChild<'_>>,
    ) -> Result<Option<Duration>> {
        let primaries = &self.watches[0];
        let stored = match primaries.holder_of(key).await {
            // It is another instance's to ask about.
            Err(error) if error.kind() == ErrorKind::Forbidden && !primaries.covers(key) => {
                tracing::debug!("controller {:?} leaves far children: {error}", self.state.name);
                return Ok(Some(FOR_STRANGER));
            }
            // A namespace takes its RoleBindings along, and all else that was in it.
            Err(error) if error.kind() == ErrorKind::Forbidden => {
                if !primaries.has_lost_namespace_of(key).await? {
                    return Err(error);
                }
                None
            }
            stored => stored?,
        };
        let alive = stored.as_ref().filter(|it| it.uid() == owner.uid);
        let releases =
            self.far_owners.is_orphaning(&owner.uid) || alive.is_some_and(owners::is_orphaning);
        if alive.is_some() && !releases {
            return Ok(Some(if owner.departed.is_some() { AFTER_DEPARTURE } else { FOR_STRANGER }));
        }
        // As after a restore, a new primary of that name may want them back.
        let is_ours = |it: &Object| !it.is_terminating() && self.permit_for(it).is_some();
        let successor = primaries.view.get(key).ok().flatten().filter(|it| it.uid() != owner.uid);
        if !releases && !owner.is_succeeded && successor.as_ref().is_some_and(is_ours) {
            if self.far_owners.await_turn(key, &owner.uid) {
                self.state.queue.add_for([key], Priority::Change, CauseType::Enqueued);
            }
            return Ok(Some(FOR_STRANGER));
        }
        let is_coming = |it: &Object| {
            let is_unlisted = primaries.view.coverage(it.namespace()) == Coverage::Unlisted;
            is_ours(it) && (is_unlisted || primaries.selects(it) == Some(true))
        };
        if !releases && !owner.is_succeeded && stored.as_ref().is_some_and(is_coming) {
            return Ok(Some(AFTER_DEPARTURE));
        }
        let mut outcome = Ok(None);
        for child in children {
            let done = child.permit.fence.guard(self.clean_up_child(&child, owner, releases)).await;
            outcome = outcome.and(done.map(|()| None));
        }
        outcome
    }

    fn far_child(
        &self,
        owner: &FarOwner,
        primary_kind: &Kind,
        (watch, key): &(usize, String),
    ) -> Option<FarChild<'_>> {
        let watch = &self.owned.watches[*watch];
        let kind = watch.kind()?;
        let object = watch.view.get(key).ok().flatten().filter(|it| !it.is_terminating())?;
        let mark = OwnerMark::on(&object, &kind)?;
        let (namespace, _) = mark.key.split_once('/')?;
        let is_ours = mark.uid == owner.uid
            && mark.resource == primary_kind.to_string()
            && check_namespace(namespace).is_ok()
            && (!watch.shows_authors()
                || self.state.managers.may_collect(&object, &kind, &owner.uid));
        let permit = match &self.owned_shards {
            _ if !is_ours => return None,
            None => Permit::undivided(&self.fence),
            // Only the replica of a primary that follows an owner of its own hears of its deletion.
            Some(shards) => shards
                .permit(shards.shard(&object, watch.view.shard_by().or(Some(ShardBy::Owner))))
                .or_else(|| self.permit_for(owner.departed.as_ref()?))?,
        };
        Some(FarChild { watch, kind, object, owner_key: mark.key, permit })
    }

    /// Deletes it, or else only takes its mark off.
    async fn clean_up_child(
        &self,
        FarChild { watch, kind, object, owner_key, .. }: &FarChild<'_>,
        owner: &FarOwner,
        releases: bool,
    ) -> Result<()> {
        let state = &self.state;
        let is_ours = |it: &Object| {
            state.managers.may_collect(it, kind, &owner.uid)
                && OwnerMark::of(it).is_some_and(|mark| mark.key == *owner_key)
        };
        let write = |it: Object| async move {
            let request =
                if releases { self.release(kind, &it) } else { removal::deletion(kind, &it) };
            request?.reply(&state.client).await.map(drop)
        };
        if let Verdict::Done = removal::write_if(watch, object, is_ours, write).await? {
            let did = if releases { "orphaned" } else { "deleted" };
            let key = object.key();
            tracing::info!("controller {:?} {did} {kind} {key:?} of {owner_key}", state.name);
        }
        Ok(())
    }

    fn release(&self, kind: &Arc<Kind>, child: &Object) -> Result<Request> {
        let patch = json!({ "metadata": {
            "uid": child.uid(), "resourceVersion": child.resource_version(),
            "labels": { OwnerMark::LABEL: null }, "annotations": { OwnerMark::ANNOTATION: null },
        } });
        let field_manager = Some(self.state.managers.name.clone());
        let options = RequestOptions { field_manager, ..RequestOptions::default() };
        Request::new((Verb::Patch, kind.clone()), Some(child.key()), patch.to_string(), options, "")
    }
}

impl Watched {
    /// The metadata of the server's object of this key. Unlike in [`Self::fetch`], a kind that is
    /// not served is an error, since its objects may still be stored.
    async fn holder_of(&self, key: &str) -> Result<Option<Object>> {
        let unknown = || {
            let kind = self.kind_name();
            Error::unavailable(format!("cannot tell whether {key} is gone: {kind} is not served"))
        };
        let (resolver, kind) = self.resolver.as_ref().zip(self.kind()).ok_or_else(unknown)?;
        let mut source = resolver.registry.source(&kind, Query::of_key(key));
        source.metadata_only = true;
        let (objects, _) = source.list_once(|it| it).await?.ok_or_else(unknown)?;
        Ok(objects.into_iter().find(|it| it.key() == key))
    }

    /// Whether it follows namespaces, and the server says that this key's is gone.
    async fn has_lost_namespace_of(&self, key: &str) -> Result<bool> {
        let name = key.split_once('/').map(|it| it.0);
        let name = name.filter(|_| self.view.coverage(name) == Coverage::Unknown);
        let Some((resolver, name)) = self.resolver.as_ref().zip(name) else { return Ok(false) };
        let source = resolver.registry.source(&Kind::namespaces(), Query::of_key(name));
        Ok(source.list_once(|it| it).await?.is_some_and(|(found, _)| found.is_empty()))
    }

    fn covers(&self, key: &str) -> bool {
        self.query_for(key.split_once('/').map(|it| it.0)).is_some()
    }
}
