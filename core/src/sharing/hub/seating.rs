//! Gives each seat an upstream watch, and changes that as handles come and go.
//!
//! A new handle that no open watch can serve gets a narrow one, which syncs soonest. Once the
//! handles stop changing, all are planned together and handed over to the joined watches.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Guest, Hub, Seat};
use crate::selector::Query;
use crate::sharing::planner::{Demand, Group, Sharing, Wish, plan};
use crate::sharing::upstream::{Upstream, UpstreamId};
use crate::store::{Contact, Health, View};

/// Handles opened within this time of each other start with one request.
const GATHER: Duration = Duration::from_millis(5);
/// How long the handles must stay the same before they are planned afresh.
const QUIET: Duration = Duration::from_millis(500);
/// How long constant change can put that off.
const RESTLESS: Duration = Duration::from_secs(5);
/// How long a seat is kept after its handle closes.
const LINGER: Duration = Duration::from_secs(5);
/// Regrouping lists every object again, so after one the next waits this long per object.
const REGROUP_PER_OBJECT: Duration = Duration::from_millis(2);
/// How long a refusal keeps a seat from sharing.
const GRUDGE: Duration = Duration::from_secs(300);

impl Hub {
    /// Serves `view` with one part per query.
    pub(crate) fn join(&mut self, view: &Arc<View>, queries: Vec<Query>, now: Instant) {
        view.divide(queries.len());
        for (part, query) in queries.into_iter().enumerate() {
            let demand = Demand { query, shape: view.needed_shape(), shard_by: view.shard_by() };
            // A failing watch's verdict may be old, so a new handle asks the server for itself.
            let upstream =
                self.best_upstream(|it| it.health.error.is_none() && it.demand.serves(&demand));
            let guest = Guest::Present { view: view.clone(), part };
            self.seats.push(Seat {
                guest,
                demand,
                upstream,
                successor: None,
                floor: None,
                refused: None,
            });
            match upstream {
                Some(id) => self.take_on(id),
                None => self.gather_soon(now),
            }
        }
        self.settle_soon(now);
    }

    pub(crate) fn leave(&mut self, view: &Arc<View>, now: Instant) {
        let leaves = |seat: &mut Seat| seat.view().is_some_and(|(it, _)| Arc::ptr_eq(it, view));
        for seat in self.seats.extract_if(.., leaves).collect::<Vec<_>>() {
            let reusable = |id| self.upstreams.get(&id).is_some_and(|it| it.health.error.is_none());
            if self.sharing != Sharing::Off && seat.upstream.is_some_and(reusable) {
                let alike = |it: &Seat| (&it.demand, it.upstream) == (&seat.demand, seat.upstream);
                self.seats.retain(|it| it.view().is_some() || !alike(it));
                self.seats.push(Seat { guest: Guest::Left { until: now + LINGER }, ..seat });
            }
        }
        self.settle_soon(now);
        self.tidy();
    }

    /// When [`Self::handle_timeout`] is due.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        let departures = self.seats.iter().filter_map(|seat| match seat.guest {
            Guest::Left { until } => Some(until),
            Guest::Present { .. } => None,
        });
        let pardons = self.seats.iter().filter_map(|seat| Some(seat.refused.as_ref()?.1));
        departures
            .chain(pardons)
            .chain(self.gather_at)
            .chain(self.settle_at.map(|(at, _)| at))
            .min()
    }

    pub(crate) fn handle_timeout(&mut self, now: Instant) {
        let before = self.seats.len();
        self.seats.retain(|seat| !matches!(seat.guest, Guest::Left { until } if until <= now));
        let pardoned = self.seats.iter_mut().filter_map(|it| it.refused.take_if(|it| it.1 <= now));
        if pardoned.count() > 0 || self.seats.len() < before {
            self.settle_soon(now);
        }
        if self.gather_at.take_if(|at| *at <= now).is_some() {
            for group in self.plan(|seat| seat.upstream.is_none()) {
                let id = self.open(group.demand);
                group.seats.iter().for_each(|seat| self.seats[*seat].upstream = Some(id));
            }
        }
        if self.settle_at.take_if(|(at, _)| *at <= now).is_some() {
            self.regroup(now);
        }
        self.tidy();
    }

    /// The server refused `id`, so every seat that relied on it goes its own way.
    pub(super) fn split(&mut self, id: UpstreamId, now: Instant) {
        let query = self.upstreams[&id].demand.query.clone();
        let mut changed = false;
        for seat in self.seats.iter_mut().filter(|seat| seat.relies_on(id)) {
            changed |= seat.refused.replace((query.clone(), now + GRUDGE)).is_none();
            if seat.demand.query != query {
                changed |= seat.successor.take_if(|it| *it == id).is_some();
                changed |= seat.upstream.take_if(|it| *it == id && seat.floor.is_none()).is_some();
            }
        }
        if changed {
            self.seats.retain(|seat| seat.view().is_some() || seat.upstream.is_some());
            self.regroup_at = None;
            self.gather_soon(now);
            self.settle_soon(now);
            self.tidy();
        }
    }

    /// The server now serves the query of `id`, so those whom its refusal split may join again.
    pub(super) fn forgive(&mut self, id: UpstreamId, now: Instant) {
        let query = &self.upstreams[&id].demand.query;
        let forgiven =
            self.seats.iter_mut().filter_map(|it| it.refused.take_if(|it| it.0 == *query));
        if forgiven.count() > 0 {
            self.settle_soon(now);
        }
    }

    /// Closes the upstream watches that no seat relies on.
    pub(super) fn tidy(&mut self) {
        self.upstreams.retain(|id, upstream| {
            upstream.router = None;
            self.seats.iter().any(|seat| seat.relies_on(*id))
        });
    }

    fn plan(&self, included: impl Fn(&Seat) -> bool) -> Vec<Group> {
        let seats = self.seats.iter().enumerate().filter(|(_, seat)| included(seat));
        let wishes =
            seats.map(|(seat, it)| Wish { seat, demand: &it.demand, alone: it.refused.is_some() });
        plan(wishes.collect(), self.sharing)
    }

    /// Plans all seats afresh. Those that linger shape no plan, but their watches are not narrowed.
    fn regroup(&mut self, now: Instant) {
        if self.sharing == Sharing::Off {
            return;
        }
        let lingering = self.seats.iter_mut().filter(|seat| seat.view().is_none());
        lingering.for_each(|seat| seat.successor = None);
        let not_before = self.regroup_at.filter(|at| now < *at);
        for Group { demand, seats, .. } in
            self.plan(|it| it.upstream.is_some() && it.view().is_some())
        {
            let lingers =
                |id| self.seats.iter().any(|it| it.view().is_none() && it.upstream == Some(id));
            let common = self.seats[seats[0]].upstream.filter(|id| {
                let stays = |at: &usize| {
                    self.seats[*at].upstream == Some(*id) && self.seats[*at].refused.is_none()
                };
                lingers(*id) && seats.iter().all(stays)
            });
            let target = self.best_upstream(|it| it.demand == demand).or(common).or_else(|| {
                if let Some(at) = not_before {
                    self.settle_at = Some((at, at));
                    return None;
                }
                let objects = u32::try_from(self.size()).unwrap_or(u32::MAX);
                self.regroup_at = Some(now + REGROUP_PER_OBJECT * objects);
                Some(self.open(demand))
            });
            self.aim(seats, target);
        }
        let open: Vec<_> = self.upstreams.keys().copied().collect();
        open.into_iter().for_each(|id| self.take_on(id));
    }

    /// Points seats at the watch that the plan gives them.
    fn aim(&mut self, seats: Vec<usize>, target: Option<UpstreamId>) {
        for seat in seats {
            let seat = &mut self.seats[seat];
            seat.successor = target.filter(|target| seat.upstream != Some(*target));
            let failing = |id| self.upstreams[&id].health.error.is_some();
            // With nothing to lose it moves at once, so that an outage is not tried once per handle.
            if let Some(id) = seat
                .successor
                .take_if(|_| seat.floor.is_none() && seat.upstream.is_some_and(failing))
            {
                seat.upstream = Some(id);
                let verdict = &self.upstreams[&id].health;
                if let Some((view, part)) = seat.view().filter(|_| verdict.error.is_some()) {
                    view.report(
                        part,
                        &Health { last_contact: None, ..verdict.clone() },
                        &Contact::default(),
                    );
                }
            }
        }
    }

    fn best_upstream(&self, suits: impl Fn(&Upstream) -> bool) -> Option<UpstreamId> {
        let open =
            self.upstreams.iter().filter(|(_, it)| self.sharing != Sharing::Off && suits(it));
        let rank = |it: &Upstream| (it.health.error.is_some(), !it.is_live(), it.table.len());
        open.min_by_key(|(_, it)| rank(it)).map(|(id, _)| *id)
    }

    pub(super) fn open(&mut self, demand: Demand) -> UpstreamId {
        self.opened += 1;
        let id = UpstreamId(self.opened);
        self.upstreams
            .insert(id, Upstream { demand, portion: self.portion.clone(), ..Upstream::default() });
        id
    }

    fn gather_soon(&mut self, now: Instant) {
        self.gather_at.get_or_insert(now + GATHER);
    }

    fn settle_soon(&mut self, now: Instant) {
        let latest = self.settle_at.map_or(now + RESTLESS, |(_, latest)| latest);
        self.settle_at = Some((latest.min(now + QUIET), latest));
    }
}
