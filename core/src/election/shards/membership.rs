//! Who the members are, which of them are alive, and how many shards each should have.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::election::elector::Record;

/// How many of its durations a member that is dead and gone is remembered for.
const MEMORY: u32 = 20;

/// A member's Lease.
#[derive(Clone, Debug, Default)]
pub(crate) struct Peer {
    pub id: String,
    /// When the server made it. With the id, it orders the members alike for all of them.
    pub created: String,
    /// What it holds, or is about to take.
    pub shards: Vec<u32>,
    pub record: Record,
}

impl Peer {
    fn seniority(&self) -> (&str, &str) {
        (&self.created, &self.id)
    }
}

enum Liveness {
    /// A shard's Lease named it then. A listing begun earlier says nothing of it.
    Named(Instant),
    /// It was in the listing with this number.
    Listed(u64),
    Gone,
}

struct Observation {
    peer: Peer,
    presence: Liveness,
    expires: Instant,
    /// A listing begun after it expired showed no renewal, so its term is over for good.
    dead: bool,
}

impl Observation {
    fn new(peer: Peer, presence: Liveness, now: Instant) -> Self {
        Self { expires: now + peer.record.duration, peer, presence, dead: false }
    }

    fn is_listed(&self) -> bool {
        matches!(self.presence, Liveness::Listed(_))
    }
}

#[derive(Default)]
pub(super) struct Membership {
    members: BTreeMap<String, Observation>,
    listings: u64,
}

/// One member's share, by what the others say that they have.
pub(super) struct Share {
    pub quota: usize,
    /// The shards that nobody has, less those that senior members are short of.
    pub free: Vec<u32>,
}

impl Membership {
    /// Takes a consistent listing that began at `asked`.
    pub(super) fn update(&mut self, peers: Vec<Peer>, (asked, now): (Instant, Instant)) {
        self.listings += 1;
        for peer in peers {
            let Some(known) = self.members.get_mut(&peer.id) else {
                let presence = Liveness::Listed(self.listings);
                self.members.insert(peer.id.clone(), Observation::new(peer, presence, now));
                continue;
            };
            if !known.dead && (!known.is_listed() || known.peer.record.stamp != peer.record.stamp) {
                known.expires = now + peer.record.duration;
            }
            known.dead |= asked >= known.expires;
            known.peer = peer;
            known.presence = Liveness::Listed(self.listings);
        }
        self.members.retain(|_, it| {
            match it.presence {
                Liveness::Listed(listing) if listing == self.listings => return true,
                Liveness::Named(since) if asked < since => return true,
                Liveness::Gone => {}
                _ if it.dead => {}
                // It may have been renewed just before somebody deleted it.
                _ => it.expires = now + it.peer.record.duration,
            }
            it.presence = Liveness::Gone;
            it.dead |= asked >= it.expires;
            !it.dead || now < it.expires + it.peer.record.duration * MEMORY
        });
    }

    pub(super) fn listed(&self, id: &str) -> Option<&Peer> {
        self.members.get(id).filter(|it| it.is_listed()).map(|it| &it.peer)
    }

    /// Whether the member that a shard's Lease names is dead. One never heard of is waited out.
    pub(super) fn is_dead(&mut self, id: &str, duration: Duration, now: Instant) -> bool {
        let unheard = || {
            let peer = Peer { record: Record { duration, ..Record::default() }, ..Peer::default() };
            Observation::new(peer, Liveness::Named(now), now)
        };
        self.members.entry(id.to_owned()).or_insert_with(unheard).dead
    }

    /// The live members, in the order of their ids.
    pub(super) fn live(&self) -> impl Iterator<Item = &Peer> {
        self.members.values().filter(|it| it.is_listed() && !it.dead).map(|it| &it.peer)
    }

    /// Of all members that may be alive, listed or not.
    pub(super) fn longest_duration(&self) -> Duration {
        let alive = self.members.values().filter(|it| !it.dead);
        alive.map(|it| it.peer.record.duration).max().unwrap_or_default()
    }

    pub(super) fn is_most_senior(&self, id: &str) -> bool {
        let is_first = |own: &Peer| self.live().all(|it| own.seniority() <= it.seniority());
        self.listed(id).is_some_and(is_first)
    }

    /// Whose Leases to delete. All others have had the time to find them dead by themselves.
    pub(super) fn long_dead(&self, now: Instant) -> impl Iterator<Item = &String> {
        let is_due = move |it: &&Observation| {
            it.is_listed() && it.dead && now >= it.expires + it.peer.record.duration
        };
        self.members.values().filter(is_due).map(|it| &it.peer.id)
    }

    /// Seniors get the remainder. So a newcomer only takes, and when one leaves the rest only take.
    pub(super) fn share(&self, id: &str, count: u32, held: usize) -> Option<Share> {
        let own = self.listed(id)?.seniority();
        let mut seniors: Vec<_> = self.live().filter(|it| it.seniority() < own).collect();
        let rank = seniors.len();
        let members = self.live().count().max(seniors.len() + 1);
        let quota_of = |rank: usize| (count as usize).saturating_sub(rank).div_ceil(members);
        let mut share = Share { quota: quota_of(rank), free: Vec::new() };
        if held < share.quota {
            let mut taken = vec![false; count as usize];
            for shard in self.live().flat_map(|it| &it.shards).filter(|it| **it < count) {
                taken[*shard as usize] = true;
            }
            seniors.sort_by_key(|it| it.seniority());
            let short =
                |(rank, peer): (usize, &&Peer)| quota_of(rank).saturating_sub(peer.shards.len());
            let reserved = seniors.iter().enumerate().map(short).sum();
            share.free = (0..count).filter(|it| !taken[*it as usize]).skip(reserved).collect();
        }
        Some(share)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_never_listed_is_waited_out_from_the_first_listing_that_could_show_it() {
        let mut membership = Membership::default();
        let start = Instant::now();
        let at = |seconds| start + Duration::from_secs(seconds);
        let lasts = Duration::from_secs(15);
        assert!(!membership.is_dead("other", lasts, at(1)));
        let decode_cache = [(0, 2), (8, 9), (23, 23), (24, 24)].map(|(asked, now)| {
            membership.update(Vec::new(), (at(asked), at(now)));
            membership.is_dead("other", lasts, at(now))
        });
        assert_eq!(decode_cache, [false, false, false, true]);
    }
}
