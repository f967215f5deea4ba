//! Narrows and widens the upstream watches that keep only this replica's shards.
//!
//! Such a hub shares nothing, so each upstream watch has one seat.

use super::Hub;
use crate::selector::Portion;
use crate::sharing::upstream::Upstream;
use crate::store::Cause;

impl Hub {
    /// What is no longer wanted goes at once. Anything more takes a new listing, and a handover.
    pub(crate) fn set_portion(&mut self, portion: Portion) {
        for id in self.upstreams.keys().copied().collect::<Vec<_>>() {
            if self.upstreams.get_mut(&id).is_some_and(|it| it.move_towards(&portion)) {
                let Upstream { seats, waiting, .. } = &self.upstreams[&id];
                let served = seats.difference(waiting).map(|at| (*at, Cause::Handover)).collect();
                self.fill(id, served);
                self.recount(id);
            }
        }
        self.portion = portion;
        for at in self.seats.keys().copied().collect::<Vec<_>>() {
            let seat = &self.seats[&at];
            let mut its_watches = seat.upstream.into_iter().chain(seat.successor).peekable();
            if its_watches.peek().is_some() {
                let enough = its_watches.find(|id| self.upstreams[id].portion == self.portion);
                let target = enough.unwrap_or_else(|| self.open(self.seats[&at].demand.clone()));
                self.edit_seat(at, |seat| {
                    if seat.floor.is_none() {
                        seat.upstream = Some(target);
                    }
                    seat.successor = (seat.upstream != Some(target)).then_some(target);
                });
            }
        }
        self.tidy();
    }

    /// Whether no view lacks a part of the portion, unless it has yet to sync at all.
    pub(crate) fn has_its_portion(&self) -> bool {
        self.seats.values().all(|seat| seat.successor.is_none())
    }
}
