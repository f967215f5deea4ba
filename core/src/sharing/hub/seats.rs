//! Adds, changes and removes seats, and keeps every index of them in step.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Guest, Hub, Seat};
use crate::selector::Query;

impl Hub {
    pub(super) fn add_seat(&mut self, seat: Seat) -> usize {
        self.seated += 1;
        self.file(self.seated, &seat, true);
        self.seats.insert(self.seated, seat);
        self.seated
    }

    pub(super) fn remove_seat(&mut self, at: usize) -> Option<Seat> {
        let seat = self.seats.remove(&at)?;
        self.file(at, &seat, false);
        Some(seat)
    }

    pub(super) fn edit_seat<T>(
        &mut self,
        at: usize,
        edit: impl FnOnce(&mut Seat) -> T,
    ) -> Option<T> {
        let mut seat = self.remove_seat(at)?;
        let result = edit(&mut seat);
        self.file(at, &seat, true);
        self.seats.insert(at, seat);
        Some(result)
    }

    fn file(&mut self, at: usize, seat: &Seat, is_in: bool) {
        for id in seat.upstream.into_iter().chain(seat.successor) {
            let Some(upstream) = self.upstreams.get_mut(&id) else { continue };
            let (ours, theirs) = (&seat.demand.query, &upstream.demand.query);
            match seat.upstream == Some(id) && seat.floor.is_some() {
                true if is_in => upstream.router.add(at, ours, theirs),
                true => upstream.router.remove(at, ours, theirs),
                false => set(&mut upstream.waiting, at, is_in),
            }
            set(&mut upstream.seats, at, is_in);
            self.vacated.extend(upstream.seats.is_empty().then_some(id));
        }
        if seat.upstream.is_none() {
            set(&mut self.unserved, at, is_in);
        }
        if let Guest::Left { until } = seat.guest {
            set(&mut self.timers, (until, at), is_in);
            set_under(&mut self.lingering, &seat.demand.query, at, is_in);
        }
        if let Some((query, until)) = &seat.refused {
            set(&mut self.timers, (*until, at), is_in);
            set_under(&mut self.refused, query, at, is_in);
        }
    }
}

fn set<T: Ord>(members: &mut BTreeSet<T>, member: T, is_in: bool) {
    _ = if is_in { members.insert(member) } else { members.remove(&member) };
}

fn set_under(index: &mut HashMap<Query, BTreeSet<usize>>, query: &Query, at: usize, is_in: bool) {
    let seats = index.entry(query.clone()).or_default();
    set(seats, at, is_in);
    if seats.is_empty() {
        index.remove(query);
    }
}
