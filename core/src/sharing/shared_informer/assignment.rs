//! Gives each registration an upstream watch, and changes that as handles come and go.
//!
//! A new handle that no open watch can serve gets a narrow one, which syncs soonest. Once the
//! handles stop changing, all are planned together and handed over to the joined watches.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Registration, RegistrationState, SharedInformer};
use crate::ErrorKind;
use crate::selector::Query;
use crate::sharing::planner::{Group, PlanInput, Sharing, WatchSpec, plan};
use crate::sharing::upstream::{Upstream, UpstreamId};
use crate::store::{Cause, Contact, Health, View};

/// Handles opened within this time of each other start with one request.
const GATHER: Duration = Duration::from_millis(5);
/// How long the handles must stay the same before they are planned afresh.
const QUIET: Duration = Duration::from_millis(500);
/// How long constant change can put that off.
const RESTLESS: Duration = Duration::from_secs(5);
/// How long a registration is kept after its handle closes.
const LINGER: Duration = Duration::from_secs(5);
/// Regrouping lists every object again, so after one the next waits this long per object.
const REGROUP_PER_OBJECT: Duration = Duration::from_millis(2);
/// How long a refusal keeps a registration from sharing.
const GRUDGE: Duration = Duration::from_secs(300);

impl SharedInformer {
    /// Serves `view` with one part per query.
    pub(crate) fn join(&mut self, view: &Arc<View>, queries: Vec<Query>, now: Instant) {
        view.start_over();
        self.by_view.entry(Arc::as_ptr(view).addr()).or_default();
        self.divide(view, queries, now);
    }

    /// Gives a view that has joined one part per query. Those that it has already go on undisturbed.
    pub(crate) fn divide(&mut self, view: &Arc<View>, queries: Vec<Query>, now: Instant) {
        let Some(ours) = self.by_view.get_mut(&Arc::as_ptr(view).addr()) else { return };
        view.divide(queries.iter().map(|it| it.namespace.as_deref()));
        let mut missing: BTreeSet<_> = queries.into_iter().collect();
        let unwanted =
            ours.extract_if(.., |at| !missing.remove(&self.registrations[at].spec.query));
        unwanted.collect::<Vec<_>>().into_iter().for_each(|at| self.let_linger(at, now));
        for query in missing {
            let spec = WatchSpec {
                query,
                projection: view.needed_projection(),
                shard_by: view.shard_by(),
            };
            // A failing watch's verdict may be old, so a new handle asks the server for itself.
            let upstream =
                self.best_upstream(&spec, |it| it.health.error.is_none() && it.spec.serves(&spec));
            let registered = RegistrationState::Present { view: view.clone() };
            let at = self.add_registration(Registration {
                registered,
                spec,
                upstream,
                successor: None,
                floor: None,
                refused: None,
            });
            self.by_view.entry(Arc::as_ptr(view).addr()).or_default().push(at);
            match upstream {
                Some(id) if self.upstreams[&id].is_live() => {
                    self.fill(id, vec![(at, Cause::Listing)])
                }
                Some(_) => {}
                None => self.gather_soon(now),
            }
        }
        self.settle_soon(now);
        self.tidy();
    }

    pub(crate) fn leave(&mut self, view: &Arc<View>, now: Instant) {
        for at in self.by_view.remove(&Arc::as_ptr(view).addr()).unwrap_or_default() {
            self.let_linger(at, now);
        }
        self.settle_soon(now);
        self.tidy();
    }

    /// Takes a registration from its view, and keeps it for a while if another could use its watch.
    fn let_linger(&mut self, at: usize, now: Instant) {
        let Some(registration) = self.remove_registration(at) else { return };
        let reusable = |id| self.upstreams.get(&id).is_some_and(|it| it.health.error.is_none());
        if self.sharing != Sharing::Off && registration.upstream.is_some_and(reusable) {
            let is_alike = |at: &usize| {
                (&self.registrations[at].spec, self.registrations[at].upstream)
                    == (&registration.spec, registration.upstream)
            };
            let others = self.lingering.get(&registration.spec.query).into_iter().flatten();
            others.copied().find(is_alike).and_then(|alike| self.remove_registration(alike));
            self.add_registration(Registration {
                registered: RegistrationState::Left { until: now + LINGER },
                ..registration
            });
        }
    }

    pub(super) fn is_forbidden(&self, id: UpstreamId) -> bool {
        let error = self.upstreams[&id].health.error.as_ref();
        error.is_some_and(|it| it.kind() == ErrorKind::Forbidden)
    }

    /// When [`Self::handle_timeout`] is due.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        let timer = self.timers.first().map(|(at, _)| *at);
        [timer, self.gather_at, self.settle_at.map(|(at, _)| at)].into_iter().flatten().min()
    }

    pub(crate) fn handle_timeout(&mut self, now: Instant) {
        while let Some((_, at)) = self.timers.first().copied().filter(|(due, _)| *due <= now) {
            if matches!(self.registrations[&at].registered, RegistrationState::Left { until } if until <= now)
            {
                self.remove_registration(at);
            } else {
                self.edit_registration(at, |registration| registration.refused = None);
            }
            self.settle_soon(now);
        }
        if self.gather_at.take_if(|at| *at <= now).is_some() {
            for group in self.plan(self.unserved.iter()) {
                let id = self.open(group.spec);
                group.registrations.iter().for_each(|at| {
                    _ = self.edit_registration(*at, |registration| registration.upstream = Some(id))
                });
            }
        }
        if self.settle_at.take_if(|(at, _)| *at <= now).is_some() {
            self.regroup(now);
        }
        self.tidy();
    }

    /// The server refused `id`, so every registration that relied on it goes its own way.
    pub(super) fn split(&mut self, id: UpstreamId, now: Instant) {
        let Upstream { spec, registrations, .. } = &self.upstreams[&id];
        let query = spec.query.clone();
        let mut changed = false;
        for at in registrations.clone() {
            let is_needless = self.edit_registration(at, |registration| {
                changed |= registration.refused.replace((query.clone(), now + GRUDGE)).is_none();
                if registration.spec.query != query {
                    changed |= registration.successor.take_if(|it| *it == id).is_some();
                    changed |= registration
                        .upstream
                        .take_if(|it| *it == id && registration.floor.is_none())
                        .is_some();
                }
                registration.view().is_none() && registration.upstream.is_none()
            });
            if is_needless == Some(true) {
                self.remove_registration(at);
            }
        }
        if changed {
            self.regroup_at = None;
            self.gather_soon(now);
            self.settle_soon(now);
            self.tidy();
        }
    }

    /// The server now serves the query of `id`, so those whom its refusal split may join again.
    pub(super) fn forgive(&mut self, id: UpstreamId, now: Instant) {
        for at in self.refused.get(&self.upstreams[&id].spec.query).cloned().unwrap_or_default() {
            self.edit_registration(at, |registration| registration.refused = None);
            self.settle_soon(now);
        }
    }

    fn plan<'a>(&self, registrations: impl Iterator<Item = &'a usize>) -> Vec<Group> {
        let input = |at: &usize| PlanInput {
            registration: *at,
            spec: &self.registrations[at].spec,
            alone: self.registrations[at].refused.is_some(),
        };
        plan(registrations.map(input).collect(), self.sharing)
    }

    /// Plans all registrations afresh. Those that linger affect no plan, but their watches are not narrowed.
    fn regroup(&mut self, now: Instant) {
        if self.sharing == Sharing::Off {
            return;
        }
        let lingering: Vec<_> = self.lingering.values().flatten().copied().collect();
        let lingered_on: BTreeSet<_> =
            lingering.iter().filter_map(|at| self.registrations[at].upstream).collect();
        self.aim(lingering, None);
        let not_before = self.regroup_at.filter(|at| now < *at);
        let served = self
            .registrations
            .iter()
            .filter(|(_, it)| it.upstream.is_some() && it.view().is_some());
        for Group { spec, registrations } in self.plan(served.map(|(at, _)| at)) {
            let common = self.registrations[&registrations[0]].upstream.filter(|id| {
                let stays = |at| {
                    self.registrations[at].upstream == Some(*id)
                        && self.registrations[at].refused.is_none()
                };
                lingered_on.contains(id) && registrations.iter().all(stays)
            });
            let target = self.best_upstream(&spec, |it| it.spec == spec).or(common).or_else(|| {
                if let Some(at) = not_before {
                    self.settle_at = Some((at, at));
                    return None;
                }
                let objects = u32::try_from(self.size()).unwrap_or(u32::MAX);
                self.regroup_at = Some(now + REGROUP_PER_OBJECT * objects);
                Some(self.open(spec))
            });
            self.aim(registrations, target);
        }
        let open: Vec<_> = self.upstreams.keys().copied().collect();
        open.into_iter().for_each(|id| self.take_on(id));
    }

    /// Points registrations at the watch that the plan gives them.
    fn aim(&mut self, registrations: Vec<usize>, target: Option<UpstreamId>) {
        for at in registrations {
            let registration = &self.registrations[&at];
            let successor = target.filter(|target| registration.upstream != Some(*target));
            let is_failing = |id| self.upstreams[&id].health.error.is_some();
            // With nothing to lose it moves at once, so that an outage is not tried once per handle.
            // A wider watch that is forbidden would never notice a right in this one's namespace.
            if let Some(id) = successor.filter(|id| {
                let is_wider = self.upstreams[id].spec.query != registration.spec.query;
                registration.floor.is_none()
                    && registration.upstream.is_some_and(is_failing)
                    && !(is_wider && self.is_forbidden(*id))
            }) {
                let verdict = &self.upstreams[&id].health;
                if let Some((view, part)) = registration.view().filter(|_| verdict.error.is_some())
                {
                    view.report(
                        part,
                        &Health { last_contact: None, ..verdict.clone() },
                        &Contact::default(),
                    );
                }
                self.edit_registration(at, |registration| {
                    registration.upstream = Some(id);
                    registration.successor = None;
                });
            } else if registration.successor != successor {
                self.edit_registration(at, |registration| registration.successor = successor);
            }
        }
    }

    fn best_upstream(
        &self,
        spec: &WatchSpec,
        suits: impl Fn(&Upstream) -> bool,
    ) -> Option<UpstreamId> {
        let open = self.by_query.around(&spec.query).map(|id| (id, &self.upstreams[&id]));
        let rank = |(id, it): &(_, &Upstream)| {
            (it.health.error.is_some(), !it.is_live(), it.table.len(), *id)
        };
        open.filter(|(_, it)| self.sharing != Sharing::Off && suits(it))
            .min_by_key(rank)
            .map(|(id, _)| id)
    }

    fn gather_soon(&mut self, now: Instant) {
        self.gather_at.get_or_insert(now + GATHER);
    }

    fn settle_soon(&mut self, now: Instant) {
        let latest = self.settle_at.map_or(now + RESTLESS, |(_, latest)| latest);
        self.settle_at = Some((latest.min(now + QUIET), latest));
    }
}
