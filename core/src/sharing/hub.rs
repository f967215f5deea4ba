//! The upstream watches of one kind and the views that they serve, with no I/O.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::upstream::Upstream;
use crate::informer::Change;
use crate::object::Packer;
use crate::selector::Query;
use crate::store::{Cause, Delta, Health, HealthState, Listing, Shape, View};

/// How long an upstream watch stays open with no handle, in case one comes back.
const LINGER: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct UpstreamId(u64);

/// Which objects are wanted, and which parts of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Demand {
    pub query: Query,
    pub shape: Shape,
}

/// One part of a view, and the upstream watch behind it.
struct Seat {
    view: Arc<View>,
    part: usize,
    upstream: UpstreamId,
    /// Whether it has the upstream watch's contents, and so needs only changes.
    filled: bool,
}

#[derive(Default)]
pub(crate) struct Hub {
    upstreams: BTreeMap<UpstreamId, Upstream>,
    seats: Vec<Seat>,
    packer: Packer,
    opened: u64,
}

impl Hub {
    /// The upstream watches that should be running.
    pub(crate) fn upstreams(&self) -> impl Iterator<Item = (UpstreamId, &Demand)> {
        self.upstreams.iter().map(|(id, upstream)| (*id, &upstream.demand))
    }

    /// How many objects are held.
    pub(crate) fn size(&self) -> usize {
        self.upstreams.values().map(|upstream| upstream.table.len()).sum()
    }

    /// Serves `view` with one part per query.
    pub(crate) fn join(&mut self, view: &Arc<View>, queries: Vec<Query>) {
        view.divide(queries.len());
        for (part, query) in queries.into_iter().enumerate() {
            let demand = Demand { query, shape: view.needed_shape() };
            // A failing one's verdict may be old, so a new handle asks the server for itself.
            let serves = |it: &Upstream| it.demand == demand && it.health.error.is_none();
            let open = self.upstreams.iter().find(|(_, it)| serves(it)).map(|(id, _)| *id);
            self.opened += 1;
            let id = open.unwrap_or(UpstreamId(self.opened));
            let upstream = self.upstreams.entry(id).or_insert_with(|| Upstream::new(demand));
            upstream.idle_since = None;
            view.report(part, &Health::default(), &upstream.contact);
            self.seats.push(Seat { view: view.clone(), part, upstream: id, filled: false });
            self.fill_newcomers(id);
        }
    }

    pub(crate) fn leave(&mut self, view: &Arc<View>, now: Instant) {
        self.seats.retain(|seat| !Arc::ptr_eq(&seat.view, view));
        for (id, upstream) in &mut self.upstreams {
            if !self.seats.iter().any(|seat| seat.upstream == *id) {
                upstream.idle_since.get_or_insert(now);
            }
        }
    }

    /// When [`Self::handle_timeout`] is due.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.upstreams.values().filter_map(|upstream| Some(upstream.idle_since? + LINGER)).min()
    }

    pub(crate) fn handle_timeout(&mut self, now: Instant) {
        self.upstreams.retain(|_, it| it.idle_since.is_none_or(|since| now < since + LINGER));
    }

    /// Applies what an upstream watch's reflector found.
    pub(crate) fn handle_changes(&mut self, id: UpstreamId, changes: Vec<Change>, health: Health) {
        let Some(upstream) = self.upstreams.get_mut(&id) else { return };
        upstream.contact.set(health.last_contact);
        let changed =
            (upstream.health.state, &upstream.health.error) != (health.state, &health.error);
        upstream.health = health;
        let lists = changes.iter().any(|it| matches!(it, Change::Commit(_) | Change::Missing));
        if changed && !lists {
            let seats = self.seats.iter().filter(|seat| seat.upstream == id);
            seats.for_each(|it| it.view.report(it.part, &upstream.health, &upstream.contact));
        }
        self.apply(id, changes);
        self.fill_newcomers(id);
    }

    fn apply(&mut self, id: UpstreamId, changes: Vec<Change>) {
        let mut deltas = Vec::new();
        for change in changes {
            let Some(upstream) = self.upstreams.get_mut(&id) else { return };
            let mut intern =
                |upstream: &Upstream, object| upstream.intern(object, &mut self.packer);
            match change {
                Change::Put(object) => deltas.push(upstream.put(intern(upstream, object))),
                Change::Delete(object) => deltas.push(upstream.delete(intern(upstream, object))),
                Change::Stage(object) => upstream.stage(intern(upstream, object)),
                Change::Abandon => upstream.abandon(),
                Change::Advance(_) => {}
                Change::Commit(_) | Change::Missing => {
                    upstream.commit();
                    let missing = matches!(change, Change::Missing);
                    self.spread(id, &std::mem::take(&mut deltas));
                    self.fill(id, if missing { Cause::MissingKind } else { Cause::Listing }, true);
                }
            }
        }
        self.spread(id, &deltas);
    }

    fn spread(&mut self, id: UpstreamId, deltas: &[Delta]) {
        let Some(upstream) = self.upstreams.get(&id).filter(|_| !deltas.is_empty()) else { return };
        let seats = self.seats.iter().filter(|seat| seat.upstream == id && seat.filled);
        let batches = seats.map(|Seat { view, .. }| {
            let step = |delta| view.step(delta, &upstream.demand.shape, &mut self.packer);
            (&**view, deltas.iter().map(step).collect())
        });
        View::advance_together(batches.collect());
    }

    fn fill_newcomers(&mut self, id: UpstreamId) {
        if self.upstreams.get(&id).is_some_and(|it| it.health.state == HealthState::Live) {
            self.fill(id, Cause::Listing, false);
        }
    }

    fn fill(&mut self, id: UpstreamId, cause: Cause, again: bool) {
        let Some(Upstream { demand, table, health, .. }) = self.upstreams.get(&id) else { return };
        let seats = self.seats.iter_mut().filter(|it| it.upstream == id && (again || !it.filled));
        for seat in seats {
            let (part, namespace) = (seat.part, demand.query.namespace.as_deref());
            let (objects, shape) = (table.iter(None), &demand.shape);
            let listing = Listing { part, namespace, objects, shape, cause, health };
            seat.view.replace(listing, &mut self.packer);
            seat.filled = true;
        }
    }
}
