//! A view's parts: which namespaces it has, and which of them it can answer for.
//!
//! In a view of several namespaces, one that is forbidden or not yet listed holds up no other.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use super::{View, ViewChange, ViewState};
use crate::selector::Selector;
use crate::store::{Contact, Health, HealthState};
use crate::{Error, ErrorKind, Result};

/// The key of a part that spans all namespaces.
pub(super) const ALL: &str = "";

/// The namespaces that a view follows by their labels.
pub(crate) struct NamespaceSelector {
    /// Every namespace. All views of a cluster share it, so they learn of a change at one moment.
    pub all: Arc<View>,
    pub labels: Selector,
    /// Unless it is empty, only these can match.
    pub names: Vec<String>,
}

impl NamespaceSelector {
    pub(crate) fn matching(&self) -> BTreeSet<String> {
        let labelled = self.all.list(None, &self.labels).unwrap_or_default();
        labelled.iter().map(|it| it.name()).filter(|it| self.allows(it)).map(String::from).collect()
    }

    /// `None` if no such namespace has been heard of.
    pub(crate) fn matches(&self, name: &str) -> Option<bool> {
        if !self.allows(name) {
            return Some(false);
        }
        Some(self.labels.matches(&self.all.get(name).ok()??))
    }

    fn allows(&self, name: &str) -> bool {
        self.names.is_empty() || self.names.iter().any(|it| it == name)
    }
}

/// What a view can say of one namespace. One that is not divided by namespace serves every one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coverage {
    Served,
    /// It is selected, and its first listing has yet to come.
    Unlisted,
    Forbidden,
    /// It has stopped matching, and its objects are still there.
    Leaving,
    /// It is not selected.
    Outside,
    /// The view follows namespaces by their labels, and has heard of none by this name.
    Unknown,
}

impl Coverage {
    pub(crate) fn is_outside(self) -> bool {
        matches!(self, Self::Outside | Self::Unknown)
    }
}

/// What one upstream watch feeds.
pub(super) struct Part {
    pub listed: bool,
    /// The version of its last listing or change.
    pub version: String,
    health: Health,
    contact: Contact,
    pub behind_since: Option<Instant>,
    /// Why its namespace is forbidden. An outage that follows does not lift that.
    refusal: Option<Error>,
}

impl Default for Part {
    fn default() -> Self {
        Self {
            listed: false,
            version: Default::default(),
            health: Default::default(),
            contact: Default::default(),
            behind_since: Some(Instant::now()),
            refusal: None,
        }
    }
}

impl ViewState {
    /// The part that has the objects of `namespace`.
    pub(super) fn part(&self, namespace: Option<&str>) -> Option<&Part> {
        self.parts.get(ALL).or_else(|| self.parts.get(namespace?))
    }

    pub(super) fn part_mut(&mut self, namespace: Option<&str>) -> Option<&mut Part> {
        let key = if self.parts.contains_key(ALL) { ALL } else { namespace? };
        self.parts.get_mut(key)
    }

    /// The first refusal, if every part has one.
    fn refusal_of_all(&self) -> Option<&Error> {
        let is_refused = self.parts.values().all(|part| part.refusal.is_some());
        self.parts.values().next().filter(|_| is_refused)?.refusal.as_ref()
    }

    pub(super) fn sync_if_whole(&mut self) {
        let is_whole = || {
            self.parts.values().all(|part| part.listed || part.refusal.is_some())
                && (self.parts.is_empty() || self.parts.values().any(|part| part.listed))
        };
        if self.synced || self.closed.is_some() || !is_whole() {
            return;
        }
        self.synced = true;
        if self.sinks.values().any(|sink| sink.wants_snapshot()) {
            let contents = self.sorted();
            let sinks = self.sinks.values().filter(|sink| sink.wants_snapshot());
            sinks.for_each(|sink| sink.snapshot(&contents));
        }
    }
}

impl View {
    pub(crate) fn namespace_selector(&self) -> Option<&NamespaceSelector> {
        self.options.namespace_selector.as_ref()
    }

    /// Whether it names several namespaces, or follows them by their labels.
    pub(crate) fn is_divided(&self) -> bool {
        self.options.is_divided
    }

    /// Those for which it has a part.
    pub(crate) fn namespaces(&self) -> BTreeSet<String> {
        self.state.read().parts.keys().filter(|it| *it != ALL).cloned().collect()
    }

    pub(crate) fn forbidden_namespaces(&self) -> BTreeSet<String> {
        let state = self.state.read();
        let refused = state.parts.iter().filter(|(_, part)| part.refusal.is_some());
        refused.map(|(name, _)| name.clone()).collect()
    }

    pub(crate) fn holds_any_in(&self, namespace: &str) -> bool {
        self.state.read().table.iter(Some(namespace)).next().is_some()
    }

    /// Forgets the health and version of every part, as other upstream watches are to feed them.
    pub(crate) fn start_over(&self) {
        let state = &mut *self.state.write();
        for part in state.parts.values_mut() {
            *part = Part { listed: part.listed && state.synced, ..Part::default() };
        }
    }

    /// Has one part for each of `namespaces` from now on. The objects of any other are deleted.
    pub(crate) fn divide<'a>(&self, namespaces: impl Iterator<Item = Option<&'a str>>) {
        let mut state = self.state.write();
        if state.closed.is_some() {
            return;
        }
        let mut before = std::mem::take(&mut state.parts);
        let part = |name: &str| (name.to_owned(), before.remove(name).unwrap_or_default());
        state.parts = namespaces.map(|it| it.unwrap_or(ALL)).map(part).collect::<BTreeMap<_, _>>();
        let dropped = before.keys().filter(|name| *name != ALL && state.part(Some(name)).is_none());
        let gone = dropped.flat_map(|name| state.table.iter(Some(name)));
        let steps = gone.map(|it| ViewChange::Remove { last_state: it.clone() }).collect();
        let mut events = state.apply(steps);
        if !events.is_empty() {
            events.sort_by(|a, b| a.key().cmp(&b.key()));
            events.iter_mut().for_each(|event| event.missed = true);
            state.sinks.values().for_each(|sink| sink.changes(&events));
        }
        state.sync_if_whole();
        self.status_changed.notify_waiters();
        self.advanced.notify_waiters();
    }

    /// Sets the health of the part for `namespace`.
    pub(crate) fn report(&self, namespace: Option<&str>, health: &Health, contact: &Contact) {
        let mut state = self.state.write();
        if let Some(part) = state.parts.get_mut(namespace.unwrap_or(ALL)) {
            self.set_health((part, namespace), health, contact);
            state.sync_if_whole();
        }
        self.status_changed.notify_waiters();
    }

    pub(super) fn set_health(
        &self,
        (part, namespace): (&mut Part, Option<&str>),
        health: &Health,
        contact: &Contact,
    ) {
        let behind = health.state != HealthState::Live;
        part.behind_since = behind.then(|| part.behind_since.unwrap_or_else(Instant::now));
        part.health = health.clone();
        part.contact = contact.clone();
        let is_forbidden =
            health.error.as_ref().is_some_and(|it| it.kind() == ErrorKind::Forbidden);
        if is_forbidden && self.is_divided() && namespace.is_some() {
            part.refusal.clone_from(&health.error);
        } else if health.is_current() {
            part.refusal = None;
        }
    }

    /// That of the part that is worst off.
    pub(crate) fn health(&self) -> Health {
        self.health_of(false)
    }

    /// As [`Self::health`], without the namespaces that hold up no other: those that are forbidden,
    /// unless all are, and those that are new since the sync.
    pub(crate) fn health_of_served(&self) -> Health {
        self.health_of(self.is_divided())
    }

    fn health_of(&self, only_served: bool) -> Health {
        let of_namespaces = self.namespace_selector().map(|it| it.all.health());
        let state = self.state.read();
        if let Some(cause) = &state.closed {
            let error = (cause.kind() != ErrorKind::Closed).then(|| cause.clone());
            return Health::new(HealthState::Closed, error);
        }
        let takes_all = !only_served || state.refusal_of_all().is_some();
        let is_new = |part: &Part| state.synced && !part.listed && part.health.error.is_none();
        let counts = |part: &&Part| takes_all || part.refusal.is_none() && !is_new(part);
        let of_part =
            |part: &Part| Health { last_contact: part.contact.get(), ..part.health.clone() };
        let all = state.parts.values().filter(counts).map(of_part).chain(of_namespaces);
        let mut health = Health::worst(all).unwrap_or(Health::new(HealthState::Live, None));
        if health.state == HealthState::Waiting && !self.options.waits_for_kind {
            health.state = HealthState::Retrying;
        } else if health.is_current() && !state.synced {
            health = Health::default();
        }
        health
    }

    pub(crate) fn coverage(&self, namespace: Option<&str>) -> Coverage {
        let Some(name) = namespace.filter(|_| self.is_divided()) else { return Coverage::Served };
        let matches = self.namespace_selector().map(|it| it.matches(name));
        let state = self.state.read();
        if state.closed.is_some() || state.parts.contains_key(ALL) {
            return Coverage::Served;
        }
        match (state.parts.get(name), matches) {
            (None, Some(Some(true))) => Coverage::Unlisted,
            (None, Some(None)) => Coverage::Unknown,
            (None, _) => Coverage::Outside,
            (Some(part), _) if part.refusal.is_some() => Coverage::Forbidden,
            (Some(part), _) if !part.listed => Coverage::Unlisted,
            (Some(_), Some(None | Some(false))) => Coverage::Leaving,
            (Some(_), _) => Coverage::Served,
        }
    }

    /// Fails if `namespace` is selected and was never listed, so that it cannot pass for empty.
    pub(super) fn check_listed(&self, namespace: Option<&str>) -> Result<()> {
        if !matches!(self.coverage(namespace), Coverage::Unlisted | Coverage::Forbidden) {
            return Ok(());
        }
        let cause = match self.state.read().part(namespace) {
            Some(part) if part.listed => return Ok(()),
            part => part.and_then(|it| it.refusal.clone().or(it.health.error.clone())),
        };
        Err(cause.unwrap_or_else(|| {
            let what = self.description();
            let name = namespace.unwrap_or_default();
            Error::unavailable(format!("the watch of {what} has not listed namespace {name:?} yet"))
        }))
    }

    /// Fails if `namespace` is forbidden, whatever is left of it. With none, it fails if all are.
    pub(crate) fn check_allowed(&self, namespace: Option<&str>) -> Result<()> {
        if !self.is_divided() {
            return Ok(());
        }
        let state = self.state.read();
        let refusal = match namespace {
            Some(_) => state.part(namespace).and_then(|part| part.refusal.as_ref()),
            None => state.refusal_of_all(),
        };
        refusal.cloned().map_or(Ok(()), Err)
    }
}
