//! Who the members are, which of them are alive, and how many shards each should have.

use std::collections::{BTreeMap, BTreeSet};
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

struct Sighting {
    peer: Peer,
    listed: bool,
    expires: Instant,
    /// A listing begun after it expired showed no renewal, so its term is over for good.
    dead: bool,
}

#[derive(Default)]
pub(super) struct Roster(BTreeMap<String, Sighting>);

/// One member's share, by what the others say that they have.
pub(super) struct Share {
    pub quota: usize,
    /// The shards that nobody has, less those that senior members are short of.
    pub free: Vec<u32>,
}

impl Roster {
    /// Takes a consistent listing that began at `asked`.
    pub(super) fn update(&mut self, peers: Vec<Peer>, (asked, now): (Instant, Instant)) {
        let mut before = std::mem::take(&mut self.0);
        for peer in peers {
            let known = before.remove(&peer.id);
            let stays =
                |it: &Sighting| it.dead || it.listed && it.peer.record.stamp == peer.record.stamp;
            let (expires, dead) = match known.filter(stays) {
                Some(known) => (known.expires, known.dead || asked >= known.expires),
                None => (now + peer.record.duration, false),
            };
            self.0.insert(peer.id.clone(), Sighting { peer, listed: true, expires, dead });
        }
        for (id, mut gone) in before {
            let duration = gone.peer.record.duration;
            // It may have been renewed just before somebody deleted it.
            if std::mem::take(&mut gone.listed) && !gone.dead {
                gone.expires = now + duration;
            }
            gone.dead |= asked >= gone.expires;
            if !gone.dead || now < gone.expires + duration * MEMORY {
                self.0.insert(id, gone);
            }
        }
    }

    pub(super) fn listed(&self, id: &str) -> Option<&Peer> {
        self.0.get(id).filter(|it| it.listed).map(|it| &it.peer)
    }

    /// Whether the member that a shard's Lease names is dead. One never heard of is waited out.
    pub(super) fn is_dead(&mut self, id: &str, duration: Duration, now: Instant) -> bool {
        let unheard = || {
            let peer = Peer { record: Record { duration, ..Record::default() }, ..Peer::default() };
            Sighting { peer, listed: false, expires: now + duration, dead: false }
        };
        self.0.entry(id.to_owned()).or_insert_with(unheard).dead
    }

    /// The live members, most senior first.
    pub(super) fn live(&self) -> Vec<&Peer> {
        let live = self.0.values().filter(|it| it.listed && !it.dead);
        let mut live: Vec<_> = live.map(|it| &it.peer).collect();
        live.sort_by_key(|it| &it.created);
        live
    }

    /// A Lease to delete. All others have had the time to find it dead by themselves.
    pub(super) fn long_dead(&self, now: Instant) -> Option<&Peer> {
        let is_due =
            |it: &&Sighting| it.listed && it.dead && now >= it.expires + it.peer.record.duration;
        self.0.values().find(is_due).map(|it| &it.peer)
    }

    /// Seniors get the remainder. So a newcomer only takes, and when one leaves the rest only take.
    pub(super) fn share(&self, id: &str, count: u32, held: usize) -> Option<Share> {
        let live = self.live();
        let rank = live.iter().position(|it| it.id == id)?;
        let quota_of = |rank: usize| (count as usize).saturating_sub(rank).div_ceil(live.len());
        let mut share = Share { quota: quota_of(rank), free: Vec::new() };
        if held < share.quota {
            let others = live.iter().filter(|it| it.id != id);
            let taken: BTreeSet<_> = others.flat_map(|it| &it.shards).collect();
            let short =
                |(rank, peer): (usize, &&Peer)| quota_of(rank).saturating_sub(peer.shards.len());
            let reserved = live[..rank].iter().enumerate().map(short).sum();
            let own: BTreeSet<_> = live[rank].shards.iter().collect();
            let free = (0..count).filter(|it| !taken.contains(it) && !own.contains(it));
            share.free = free.skip(reserved).collect();
        }
        Some(share)
    }
}
