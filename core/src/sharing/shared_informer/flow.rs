//! Carries listings and changes from the upstream watches to the views.

use std::collections::BTreeMap;
use std::time::Instant;

use super::{Registration, SharedInformer};
use crate::informer::CacheChange;
use crate::object::{Object, is_older};
use crate::selector::Query;
use crate::sharing::router::Router;
use crate::sharing::upstream::{Upstream, UpstreamId};
use crate::store::{Cause, Delta, Health, Listing, Table, View, ViewChange};
use crate::{Error, ErrorKind};

/// So many upstream watches are all searched for an equal object.
const FEW: usize = 8;

/// One change to an upstream watch's contents.
struct Transition {
    before: Option<Object>,
    /// The new state, or for a deletion the last one.
    object: Object,
    deleted: bool,
}

impl Transition {
    /// What the server would have sent to a watch of `query`, which is narrower than ours.
    fn seen_by(&self, query: &Query) -> Option<Delta> {
        if query.admits(&self.object) {
            return Some(Delta { object: self.object.clone(), deleted: self.deleted });
        }
        let before = self.before.as_ref().filter(|before| query.admits(before))?;
        Some(Delta { object: before.at_version(self.object.resource_version()), deleted: true })
    }
}

impl SharedInformer {
    /// Applies what an upstream watch's reflector found.
    pub(crate) fn handle_changes(
        &mut self,
        id: UpstreamId,
        changes: Vec<CacheChange>,
        health: Health,
        now: Instant,
    ) {
        let Some(upstream) = self.upstreams.get_mut(&id) else { return };
        upstream.contact.set(health.last_contact);
        let is_news =
            (upstream.health.state, &upstream.health.error) != (health.state, &health.error);
        upstream.health = health;
        // A listing brings its health with it.
        if is_news
            && !changes.iter().any(|it| matches!(it, CacheChange::Commit(_) | CacheChange::Missing))
        {
            self.report(id, now);
        } else if is_news && upstream.is_live() {
            self.forgive(id, now);
        }
        self.apply(id, changes);
        self.recount(id);
        self.take_on(id);
    }

    fn report(&mut self, id: UpstreamId, now: Instant) {
        let Upstream { spec, health, waiting, .. } = &self.upstreams[&id];
        // One handle's listing may be more than the server can manage, and must not hold up others.
        let too_heavy = |error: &Error| {
            let waits = |registration: &&Registration| {
                registration.upstream == Some(id) && registration.floor.is_none()
            };
            (error.kind() == ErrorKind::Timeout || error.status() == Some(500))
                && waiting
                    .iter()
                    .map(|at| &self.registrations[at])
                    .filter(waits)
                    .any(|registration| registration.spec.query == spec.query)
        };
        let refused = |it: &Error| matches!(it.kind(), ErrorKind::Forbidden | ErrorKind::Invalid);
        if health.error.as_ref().is_some_and(|error| refused(error) || too_heavy(error)) {
            self.split(id, now);
        } else if self.upstreams[&id].is_live() {
            self.forgive(id, now);
        }
        self.serve_from_forbidden_successor(id);
        let Some(Upstream { health, contact, registrations, .. }) = self.upstreams.get(&id) else {
            return;
        };
        let served = registrations
            .iter()
            .map(|at| &self.registrations[at])
            .filter(|registration| registration.upstream == Some(id));
        served
            .filter_map(Registration::view)
            .for_each(|(view, part)| view.report(part, health, contact));
    }

    fn apply(&mut self, id: UpstreamId, changes: Vec<CacheChange>) {
        let mut transitions = Vec::new();
        for change in changes {
            let Some(change) = self.upstreams.get_mut(&id).and_then(|it| it.sift(change)) else {
                continue;
            };
            let change = match change {
                CacheChange::Put(object) => CacheChange::Put(self.intern(id, object)),
                CacheChange::Delete(object) => CacheChange::Delete(self.intern(id, object)),
                CacheChange::Stage(object) => CacheChange::Stage(self.intern(id, object)),
                other => other,
            };
            let Some(upstream) = self.upstreams.get_mut(&id) else { return };
            let deleted = matches!(change, CacheChange::Delete(_));
            match change {
                CacheChange::Put(object) | CacheChange::Delete(object) => {
                    let table = &mut upstream.table;
                    let before = if deleted {
                        table.remove(object.key())
                    } else {
                        table.insert(object.clone())
                    };
                    object.resource_version().clone_into(&mut upstream.version);
                    transitions.push(Transition { before, object, deleted });
                }
                CacheChange::Stage(object) => drop(upstream.staged.insert(object)),
                CacheChange::Abandon => upstream.staged = Table::default(),
                CacheChange::Advance(version) => upstream.version = version,
                CacheChange::Commit(version) => {
                    self.commit(id, version, Cause::Listing, &mut transitions)
                }
                CacheChange::Missing => {
                    self.commit(id, String::new(), Cause::MissingKind, &mut transitions)
                }
            }
        }
        self.spread(id, &transitions);
    }

    /// `object` as it is stored. An equal one held by any upstream watch is reused, so neither a
    /// relist nor an overlap copies anything.
    fn intern(&mut self, id: UpstreamId, object: Object) -> Object {
        let Some(upstream) = self.upstreams.get(&id) else { return object };
        let object = upstream.spec.projection.apply(object);
        let among_many =
            (self.upstreams.len() > FEW).then(|| self.by_query.selecting(&object).chain([id]));
        let among_many = among_many.into_iter().flatten().map(|id| &self.upstreams[&id]);
        let held =
            self.upstreams.values().take(FEW).chain(among_many).find_map(|it| it.equal_to(&object));
        held.cloned().unwrap_or_else(|| self.packer.pack(object))
    }

    fn commit(
        &mut self,
        id: UpstreamId,
        version: String,
        cause: Cause,
        earlier: &mut Vec<Transition>,
    ) {
        self.spread(id, &std::mem::take(earlier));
        let Some(upstream) = self.upstreams.get_mut(&id) else { return };
        upstream.table = std::mem::take(&mut upstream.staged);
        upstream.version = version;
        let served =
            upstream.registrations.iter().filter(|at| self.registrations[*at].upstream == Some(id));
        let served = served.map(|at| (*at, cause)).collect();
        self.fill(id, served);
    }

    /// If `id` is live, fills the registrations that wait for it, and takes over those planned for it.
    pub(super) fn take_on(&mut self, id: UpstreamId) {
        let Some(upstream) = self.upstreams.get(&id).filter(|it| it.is_live()) else { return };
        let due = upstream.waiting.iter().filter_map(|at| match &self.registrations[at].floor {
            None => Some((*at, Cause::Listing)),
            Some(floor) => (!is_older(&upstream.version, floor)).then_some((*at, Cause::Handover)),
        });
        let due: Vec<_> = due.collect();
        if !due.is_empty() {
            self.fill(id, due);
            self.tidy();
        }
    }

    /// Gives the whole contents of `id` to each of these registrations.
    pub(super) fn fill(&mut self, id: UpstreamId, registrations: Vec<(usize, Cause)>) {
        let Some(upstream) = self.upstreams.get(&id) else { return };
        let Upstream { spec, table, version, health, contact, .. } = upstream;
        let query_of = |at: &usize| &self.registrations[at].spec.query;
        let mut router = Router::default();
        registrations.iter().for_each(|(at, _)| router.add(*at, query_of(at), &spec.query));
        let only = if let [(at, _)] = &registrations[..] {
            query_of(at).namespace.as_deref()
        } else {
            None
        };
        let mut shares = BTreeMap::<_, Vec<_>>::new();
        for object in table.iter(only) {
            for at in router.candidates(object).filter(|at| query_of(at).admits(object)) {
                shares.entry(at).or_default().push(object);
            }
        }
        for (at, cause) in &registrations {
            if let Some((view, namespace)) = self.registrations[at].view() {
                let projection = &spec.projection;
                let objects = shares.remove(at).unwrap_or_default().into_iter();
                let cause = *cause;
                let listing =
                    Listing { namespace, objects, projection, cause, version, health, contact };
                view.replace(listing, &mut self.packer);
            }
        }
        let version = version.clone();
        for (at, _) in registrations {
            self.edit_registration(at, |registration| {
                registration.successor.take_if(|successor| *successor == id);
                registration.upstream = Some(id);
                registration.floor = Some(version.clone());
            });
        }
    }

    fn spread(&mut self, id: UpstreamId, transitions: &[Transition]) {
        let Some(Upstream { spec, router, .. }) = self.upstreams.get(&id) else { return };
        // By view, since two parts of one may share an upstream watch.
        let mut batches: BTreeMap<*const View, (usize, Vec<ViewChange>)> = BTreeMap::new();
        let mut concerned = Vec::new();
        for transition in transitions {
            let states = transition.before.iter().chain([&transition.object]);
            concerned.extend(states.flat_map(|state| router.candidates(state)));
            concerned.sort_unstable();
            concerned.dedup();
            for at in concerned.drain(..) {
                let Some(registration) = self.registrations.get_mut(&at) else { continue };
                let Some(delta) = transition.seen_by(&registration.spec.query) else { continue };
                delta
                    .object
                    .resource_version()
                    .clone_into(registration.floor.get_or_insert_default());
                if let Some((view, _)) = registration.view() {
                    let (_, steps) = batches.entry(&raw const **view).or_insert((at, Vec::new()));
                    steps.push(view.step(&delta, &spec.projection, &mut self.packer));
                }
            }
        }
        let batches = batches
            .into_values()
            .filter_map(|(at, steps)| Some((&**self.registrations[&at].view()?.0, steps)));
        View::advance_together(batches.collect());
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::store::{HealthState, ViewOptions};

    #[test]
    fn watches_that_cannot_be_joined_hold_an_equal_object_once() {
        let mut informer = SharedInformer::default();
        let now = Instant::now();
        let views = ["a=1", "b=1", "c=1"].map(|labels| {
            let view = Arc::new(View::new(ViewOptions::default()));
            informer.join(
                &view,
                vec![Query { labels: labels.parse().unwrap(), ..Query::default() }],
                now,
            );
            view
        });
        informer.handle_timeout(informer.deadline().unwrap());
        let ids: Vec<_> = informer.upstreams().map(|(id, _)| id).collect();
        for (id, spec) in ids.into_iter().zip([1, 1, 2]) {
            let labels = serde_json::json!({"a": "1", "b": "1", "c": "1"});
            let metadata =
                serde_json::json!({"name": "x", "resourceVersion": "7", "labels": labels});
            let body = serde_json::json!({"metadata": metadata, "spec": spec}).to_string();
            let listing = vec![
                CacheChange::Stage(Object::from_json(body).unwrap()),
                CacheChange::Commit("7".into()),
            ];
            informer.handle_changes(id, listing, Health::new(HealthState::Live, None), now);
        }
        let [a, b, c] = views.map(|view| view.get("x").unwrap().unwrap());
        assert!(a.is(&b));
        assert_ne!(a, c, "the same version with other text is another object");
    }
}
