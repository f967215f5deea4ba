//! Leader election on Leases, in step with client-go's.

mod candidate;
mod elector;
mod lease;

pub(crate) use candidate::{Candidate, Ping, Term};
pub(crate) use elector::Timing;
#[cfg(test)]
pub(crate) use elector::{Ask, Elector, Record, Standing};
