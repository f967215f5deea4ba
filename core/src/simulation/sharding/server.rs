//! A model of the Leases on the API server, where a write must name the version that it replaces.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::election::{Peer, Record, ShardReply, ShardRequest};
use crate::{Error, ErrorKind, Result};

/// The term that sends a request.
#[derive(Clone)]
pub(super) struct Caller {
    pub id: String,
    /// `None` in a plain election.
    pub count: Option<u32>,
    pub duration: Duration,
}

#[derive(Default)]
pub(super) struct Server {
    group_lease: Option<Record>,
    pub members: BTreeMap<String, Peer>,
    /// By count and number, each with the member that it names.
    shards: BTreeMap<(Option<u32>, u32), (Record, Option<String>)>,
    version: u64,
}

impl Server {
    pub(super) fn answer(
        &mut self,
        ask: ShardRequest,
        caller: &Caller,
        time: Duration,
    ) -> Result<ShardReply> {
        let Caller { id, count, duration } = caller;
        self.version += 1;
        let write = |held: Option<&Record>, over: Option<Record>, holder: &str, duration| {
            if held.map(|it| &it.stamp) != over.as_ref().map(|it| &it.stamp) {
                return Err(Error::new(ErrorKind::Conflict, "changed"));
            }
            let stamp = self.version.to_string();
            Ok(Record { holder: holder.to_owned(), duration, stamp, body: String::new() })
        };
        let (shard, over, member) = match ask {
            ShardRequest::ReadGroupLease => {
                return Ok(ShardReply::GroupLease(self.group_lease.clone()));
            }
            ShardRequest::ListMembers => {
                return Ok(ShardReply::Members(self.members.values().cloned().collect()));
            }
            ShardRequest::Read(shard) => {
                return Ok(ShardReply::Shard(self.shards.get(&(*count, shard)).cloned()));
            }
            ShardRequest::WriteGroupLease(over, lasts) => {
                let holder = count.map_or(id.clone(), |it| format!("deckwatch/shards={it}"));
                self.group_lease = Some(write(self.group_lease.as_ref(), over, &holder, lasts)?);
                return Ok(ShardReply::GroupLease(self.group_lease.clone()));
            }
            ShardRequest::Renew(over, shards) => {
                let held = self.members.get(id);
                let record = write(held.map(|it| &it.record), over, "", *duration)?;
                // Timestamps have whole seconds, so members tie.
                let created =
                    held.map_or(format!("{:06}", time.as_secs()), |it| it.created.clone());
                let shards = shards.into_iter().collect();
                self.members.insert(id.clone(), Peer { id: id.clone(), created, shards, record });
                return Ok(ShardReply::Done);
            }
            ShardRequest::Remove(id) => {
                self.members.remove(&id);
                return Ok(ShardReply::Done);
            }
            ShardRequest::Claim(shard, over) => (shard, over, Some(id.clone())),
            ShardRequest::Release(shard, over) => (shard, Some(over), None),
        };
        let held = self.shards.get(&(*count, shard)).map(|it| &it.0);
        let record = write(held, over, member.as_deref().unwrap_or_default(), *duration)?;
        self.shards.insert((*count, shard), (record, member));
        Ok(ShardReply::Done)
    }

    pub(super) fn delete_all(&mut self) {
        *self = Self { version: self.version, ..Self::default() };
    }

    /// The version of a shard's Lease, if that names `caller`.
    pub(super) fn title(&self, shard: u32, caller: &Caller) -> Option<String> {
        let (record, member) = self.shards.get(&(caller.count, shard))?;
        (member.as_ref() == Some(&caller.id)).then(|| record.stamp.clone())
    }
}
