//! Leader election on Leases, in step with client-go's, and shards on top of the same.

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
