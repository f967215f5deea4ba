//! What a sharder and its driver say to each other.

use std::collections::BTreeSet;
use std::time::Duration;

use super::membership::Peer;
use crate::election::elector::Record;

/// A request to the server. A write replaces the given version, or else creates the Lease.
#[derive(Clone, Debug)]
pub(crate) enum ShardRequest {
    ReadGroupLease,
    /// Write the group Lease, to last this long.
    WriteGroupLease(Option<Record>, Duration),
    ListMembers,
    /// Write our own Lease, with these shards.
    Renew(Option<Record>, BTreeSet<u32>),
    /// Delete a member's Lease.
    Remove(String),
    Read(u32),
    Claim(u32, Option<Record>),
    Release(u32, Record),
}

impl ShardRequest {
    pub(super) fn is_renewal(&self) -> bool {
        matches!(self, Self::Renew(..) | Self::WriteGroupLease(..))
    }
}

#[derive(Debug)]
pub(crate) enum ShardReply {
    Done,
    GroupLease(Option<Record>),
    Members(Vec<Peer>),
    /// A shard's Lease, with the id of the member that it names.
    Shard(Option<(Record, Option<String>)>),
}

/// What the driver is to do.
#[derive(Debug)]
pub(crate) enum ShardAction {
    /// Answer with `Sharder::handle`. One that takes too long is given up unasked.
    Send(u64, ShardRequest),
    /// Keep these shards in the caches, and then call `Sharder::handle_cached`.
    Cache(u64, BTreeSet<u32>),
    /// Bring the caches up to the present, and then call `Sharder::handle_caught_up`.
    CatchUp(u64),
    /// Reconcile these shards, for as long as the standing allows.
    Open(Vec<u32>),
    /// Begin no more reconciles for it, and call `Sharder::handle_drained` once none runs.
    Drain(u32),
}
