//! Deletes the children that a reconcile no longer wants. In any doubt, it spares or refuses.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use serde::Serialize;

use super::removal::{self, Verdict};
use super::{Context, ControllerState, HandlerKind, owners};
use crate::client::{Kind, Request};
use crate::object::Object;
use crate::{Error, ErrorKind, Result, json};

/// What one call of a handler has applied or kept.
#[derive(Default)]
pub(super) struct Wanted {
    by_name: HashMap<String, Vec<Place>>,
    running_applies: usize,
    /// Why the rest may be incomplete.
    doubt: Option<String>,
    /// A later reconcile may have applied more.
    pub has_ended: bool,
}

/// Where an object of some name is. A body may not say all of this, and then matches any.
struct Place {
    group: Option<String>,
    kind: Option<String>,
    namespace: Option<String>,
}

impl Wanted {
    fn has(&self, kind: &Kind, child: &Object) -> bool {
        self.by_name.get(child.name()).into_iter().flatten().any(|place| {
            place.group.as_ref().is_none_or(|it| *it == kind.group)
                && place.kind.as_ref().is_none_or(|it| *it == kind.name)
                && (!kind.namespaced
                    || place.namespace.as_deref().is_none_or(|it| Some(it) == child.namespace()))
        })
    }
}

/// An apply on its way. One that is dropped before its end was cancelled.
pub(super) struct RunningApply<'a> {
    wanted: &'a Mutex<Wanted>,
    doubt: Option<String>,
}

impl RunningApply<'_> {
    pub(super) fn end(mut self, error: Option<&Error>) {
        self.doubt = error.map(|it| format!("an apply failed: {it}"));
    }
}

impl Drop for RunningApply<'_> {
    fn drop(&mut self) {
        let mut wanted = self.wanted.lock();
        wanted.running_applies -= 1;
        wanted.doubt = wanted.doubt.take().or(self.doubt.take());
    }
}

/// What tells a controller's applies from those of the others in its program.
pub(crate) struct Identity {
    has_name: bool,
    is_running: Arc<AtomicBool>,
    /// The controllers with its field manager. Two that were given one name count as the same.
    namesakes: Mutex<Vec<Weak<ControllerState>>>,
}

impl Identity {
    pub(crate) fn new(has_name: bool, is_running: Arc<AtomicBool>) -> Self {
        Self { has_name, is_running, namesakes: Mutex::default() }
    }

    pub(crate) fn introduce(one: &Arc<ControllerState>, other: &Arc<ControllerState>) {
        let are_named = one.identity.has_name && other.identity.has_name;
        if one.managers.name == other.managers.name && !are_named {
            one.identity.namesakes.lock().push(Arc::downgrade(other));
            other.identity.namesakes.lock().push(Arc::downgrade(one));
        }
    }
}

impl Context {
    pub(super) fn begin_apply(&self) -> RunningApply<'_> {
        self.0.wanted.lock().running_applies += 1;
        RunningApply { wanted: &self.0.wanted, doubt: Some("an apply was cancelled".into()) }
    }

    pub(super) fn note_apply(&self, request: &Request) {
        let place = Place {
            group: Some(request.kind.group.clone()),
            kind: Some(request.kind.name.clone()),
            namespace: request.namespace.clone(),
        };
        self.spare(request.name.clone().unwrap_or_default(), place);
    }

    fn spare(&self, name: String, place: Place) {
        // A daemon cannot prune, and its list would grow without end.
        if self.handler() == HandlerKind::Reconcile {
            self.0.wanted.lock().by_name.entry(name).or_default().push(place);
        }
    }

    /// Stops `prune`, which cannot know what child that body was for.
    pub(crate) fn note_bad_body(&self) {
        self.0.wanted.lock().doubt.get_or_insert_with(|| "a body could not be written".into());
    }

    pub(super) fn text_of(&self, child: &impl Serialize) -> Result<String> {
        json::text_of(child).inspect_err(|_| self.note_bad_body())
    }

    /// As [`Self::keep`], from JSON text.
    pub(crate) fn keep_json(&self, object: &str) -> Result<()> {
        let text = |path: &[&str]| {
            json::string_at(object, path).filter(|it| !it.is_empty()).map(String::from)
        };
        let Some(name) = text(&["metadata", "name"]) else {
            let error = Error::invalid("cannot keep an object that has no metadata.name");
            self.0.wanted.lock().doubt.get_or_insert_with(|| error.to_string());
            return Err(error);
        };
        let group_of = |version: String| version.split_once('/').map_or("", |it| it.0).to_owned();
        self.spare(
            name,
            Place {
                group: text(&["apiVersion"]).map(group_of),
                kind: text(&["kind"]),
                namespace: text(&["metadata", "namespace"]),
            },
        );
        Ok(())
    }

    pub(super) async fn prune_children(&self) -> Result<()> {
        self.check_setup().map_err(|it| it.context("cannot prune"))?;
        self.check_wanted()?;
        let uid = self.0.primary.uid();
        let managers = &self.0.state.managers;
        let mut unwanted = Vec::new();
        let mut seen = HashSet::default();
        for (watch, index) in self.0.owned.indexed() {
            let Some(kind) = watch.kind() else { continue };
            for (key, spared_version) in index.children_of(uid) {
                let Ok(Some(child)) = watch.view.get(&key) else { continue };
                let is_spared = child.is_terminating()
                    || spared_version.as_deref() == Some(child.resource_version())
                    || self.0.wanted.lock().has(&kind, &child)
                    || watch.shows_authors() && !managers.may_prune(&child, &kind, uid);
                if !is_spared && child.uid() != uid && seen.insert(child.uid().to_owned()) {
                    unwanted.push((watch, index, kind.clone(), child));
                }
            }
        }
        if unwanted.is_empty() || !self.still_owns_its_children().await? {
            return Ok(());
        }
        // One child that cannot be deleted holds up no other.
        let mut outcome = Ok(());
        for (watch, index, kind, child) in unwanted {
            let is_ours = |it: &Object| {
                managers.may_prune(it, &kind, uid) && !self.0.wanted.lock().has(&kind, it)
            };
            let delete = |it: Object| {
                let request = self.check_wanted().and_then(|()| removal::deletion(&kind, &it));
                async move { self.write(&request?).await.map(drop) }
            };
            match removal::write_if(watch, &child, is_ours, delete).await {
                Ok(Verdict::Done) => tracing::info!("{self} pruned {kind} {:?}", child.key()),
                Ok(Verdict::Spared(it)) if !managers.may_prune(&it, &kind, uid) => {
                    index.note_spared(uid, &it)
                }
                Ok(_) => {}
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        outcome
    }

    /// The cache may not show yet that the primary was deleted so as to leave its children.
    async fn still_owns_its_children(&self) -> Result<bool> {
        let Some(primary) = self.fetch_primary().await? else {
            self.0.has_lost_primary.store(true, Ordering::SeqCst);
            let message = format!("cannot prune: {} is gone", self.key());
            return Err(Error::new(ErrorKind::NotFound, message));
        };
        // The garbage collector takes `orphan` off without waiting for far children.
        Ok(!owners::is_orphaning(&primary) && !self.0.far_owners.is_orphaning(primary.uid()))
    }

    fn check_setup(&self) -> Result<()> {
        let state = &self.0.state;
        if self.handler() != HandlerKind::Reconcile {
            let cause = format!("a {} does not know what the reconcile applies", self.handler());
            return Err(Error::invalid(cause).advice("prune in the reconcile"));
        }
        if self.0.owned.watches.is_empty() {
            return Err(Error::invalid("the controller owns no watch")
                .advice("pass a watch of each kind of child to `owns`"));
        }
        let kind = self.primary_kind()?;
        let namesakes = state.identity.namesakes.lock().clone();
        let is_rival = |other: Arc<ControllerState>| {
            let its_kind = other.setup.lock().inputs[0].watch.kind();
            its_kind.is_none_or(|it| it.is_stored_as(&kind))
                && (other.name != state.name || other.identity.is_running.load(Ordering::SeqCst))
        };
        let who = if !state.managers.is_chosen {
            "other programs may have"
        } else if namesakes.iter().filter_map(Weak::upgrade).any(is_rival) {
            "another controller of this kind has"
        } else {
            return Ok(());
        };
        let cause = format!(
            "{who} the field manager {:?} too, so their children cannot be told apart",
            state.managers.name
        );
        Err(Error::invalid(cause).advice("give each controller a `name` of its own"))
    }

    fn check_wanted(&self) -> Result<()> {
        if self.is_cancelled() {
            return Err(Error::new(ErrorKind::NotLeader, "the handler was told to stop"));
        }
        let wanted = self.0.wanted.lock();
        let cause = match &wanted.doubt {
            Some(doubt) => doubt,
            None if wanted.running_applies > 0 => "an apply is still running; wait for it first",
            None if wanted.has_ended => "its reconcile has ended",
            None => return Ok(()),
        };
        Err(Error::invalid(format!("cannot prune: {cause}")))
    }
}
