//! Narrows and widens the upstream watches that keep only this replica's shards.
//!
//! Such a hub shares nothing, so each upstream watch has one seat.

use super::Hub;
use crate::selector::Portion;
use crate::store::Cause;

impl Hub {
    /// What is no longer wanted goes at once. Anything more takes a new listing, and a handover.
    pub(crate) fn set_portion(&mut self, portion: Portion) {
        for id in self.upstreams.keys().copied().collect::<Vec<_>>() {
            if self.upstreams.get_mut(&id).is_some_and(|it| it.move_towards(&portion)) {
                let is_served = |it: &super::Seat| it.upstream == Some(id) && it.floor.is_some();
                self.fill(id, |seat| is_served(seat).then_some(Cause::Handover));
            }
        }
        self.portion = portion;
        for at in 0..self.seats.len() {
            let seat = &self.seats[at];
            let mut its_watches = seat.upstream.into_iter().chain(seat.successor).peekable();
            if its_watches.peek().is_some() {
                let enough = its_watches.find(|id| self.upstreams[id].portion == self.portion);
                let target = enough.unwrap_or_else(|| self.open(self.seats[at].demand.clone()));
                let seat = &mut self.seats[at];
                if seat.floor.is_none() {
                    seat.upstream = Some(target);
                }
                seat.successor = (seat.upstream != Some(target)).then_some(target);
            }
        }
        self.tidy();
    }

    /// Whether no view lacks a part of the portion, unless it has yet to sync at all.
    pub(crate) fn has_its_portion(&self) -> bool {
        self.seats.iter().all(|seat| seat.successor.is_none())
    }
}
