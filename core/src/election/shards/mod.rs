//! Shards, spread over the live replicas through Leases alone.
//!
//! Each term of a replica is a member, with a Lease that it renews. A shard's Lease names a member,
//! and is written only when the shard moves. The anchor, which is the Lease that a plain election
//! would use, says how many shards there are.

mod anchor;
mod holdings;
mod leases;
mod member;
mod messages;
mod roster;
mod sharder;

pub(super) use self::anchor::shards_named_in;
pub(super) use self::member::mismatch;
pub(crate) use self::member::{Member, Tenant};
#[cfg(test)]
pub(crate) use self::{
    messages::{Ask, Reply, Step},
    roster::Peer,
    sharder::Sharder,
};
