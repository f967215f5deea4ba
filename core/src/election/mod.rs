//! Leader election on Leases, and shards on top of the same.
//!
//! - A term ends by its renew deadline, before another replica may take the Lease.
//! - Only a replica's own clock is read, so clocks need not agree on the time, only on its rate.
//! - A replica can compete for one Lease with programs that use client-go, whose rules these are:
//!   <https://github.com/kubernetes/client-go/blob/v0.34.0/tools/leaderelection/leaderelection.go>

mod campaign;
mod candidate;
mod elector;
mod lease;
mod shards;

pub(crate) use campaign::{Campaign, Ping, RELEASE_WITHIN};
pub(crate) use candidate::{Candidate, Term};
pub(crate) use elector::Timing;
#[cfg(test)]
pub(crate) use elector::{Elector, LeaseRequest, Record, Standing};
pub(crate) use shards::{Member, ShardWorker};
#[cfg(test)]
pub(crate) use shards::{Peer, ShardAction, ShardReply, ShardRequest, Sharder};
