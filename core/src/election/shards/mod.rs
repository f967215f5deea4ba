//! Shards, spread over the live replicas through Leases alone.
//!
//! No two live replicas work on one shard, and a shard is released only after its reconciles end.
//!
//! Each term of a replica is a member, with a Lease that it renews. A shard's Lease names a member,
//! and is written only when the shard moves. The group Lease, which is the Lease that a plain election
//! would use, says how many shards there are.

mod group_lease;
mod holdings;
mod leases;
mod member;
mod membership;
mod messages;
mod sharder;

pub(super) use self::group_lease::shards_named_in;
pub(super) use self::member::mismatch;
pub(crate) use self::member::{Member, ShardWorker};
#[cfg(test)]
pub(crate) use self::{
    membership::Peer,
    messages::{ShardAction, ShardReply, ShardRequest},
    sharder::Sharder,
};
