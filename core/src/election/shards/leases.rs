//! The Leases of one group of replicas. Their names, labels and annotations are a stored format.

use std::time::Duration;

use super::group_lease;
use super::membership::Peer;
use super::messages::{ShardReply, ShardRequest};
use crate::election::elector::Record;
use crate::election::lease::Lease;
use crate::selector::Selector;
use crate::{Result, json};

/// The label of a member's Lease. Its value is the group Lease's name.
const MEMBER_OF: &str = "deckwatch/member-of";
/// The label of a shard's Lease, with the same value.
const SHARD_OF: &str = "deckwatch/shard-of";
/// On a member's Lease: the numbers of its shards, with commas between.
const SHARDS: &str = "deckwatch/shards";
/// On a shard's Lease: the id of the member that has it.
const MEMBER: &str = "deckwatch/member";

pub(super) struct Leases {
    pub group_lease: Lease,
    members: Selector,
    pub count: u32,
    pub identity: String,
    duration: Duration,
}

impl Leases {
    pub(super) fn new(
        group_lease: Lease,
        count: u32,
        identity: String,
        duration: Duration,
    ) -> Result<Self> {
        let members = Selector::from_labels([(MEMBER_OF, &group_lease.name)]).map_err(|error| {
            error.context("bad option `lease`: with shards it must fit in a label")
        })?;
        Ok(Self { group_lease, members, count, identity, duration })
    }

    /// Carries out a request of the member `id`.
    pub(super) async fn answer(&self, ask: ShardRequest, id: &str) -> Result<ShardReply> {
        let Self { group_lease, count, identity, duration, .. } = self;
        let shard = |number| group_lease.beside(&format!("shard-{number}-of-{count}"));
        let marks = |label, annotation, value| {
            [["labels", label, &group_lease.name], ["annotations", annotation, value]]
        };
        let numbers;
        let (lease, over, holder, marks) = match ask {
            ShardRequest::ReadGroupLease => {
                return group_lease.read().await.map(ShardReply::GroupLease);
            }
            ShardRequest::ListMembers => return self.members().await.map(ShardReply::Members),
            ShardRequest::Remove(id) => {
                return self.member(&id).delete().await.map(|()| ShardReply::Done);
            }
            ShardRequest::Read(number) => {
                return Ok(ShardReply::Shard(shard(number).read().await?.map(with_member)));
            }
            ShardRequest::WriteGroupLease(over, lasts) => {
                let written =
                    group_lease.write(over, &group_lease::holder(*count), lasts, &[]).await;
                return written.map(|_| ShardReply::Done);
            }
            ShardRequest::Renew(over, shards) => {
                numbers = listed(&shards);
                (self.member(id), over, &**identity, marks(MEMBER_OF, SHARDS, &numbers))
            }
            ShardRequest::Claim(number, over) => {
                (shard(number), over, &**identity, marks(SHARD_OF, MEMBER, id))
            }
            ShardRequest::Release(number, over) => {
                (shard(number), Some(over), "", marks(SHARD_OF, MEMBER, ""))
            }
        };
        lease.write(over, holder, *duration, &marks).await.map(|_| ShardReply::Done)
    }

    fn member(&self, id: &str) -> Lease {
        self.group_lease.beside(&format!("member-{id}"))
    }

    async fn members(&self) -> Result<Vec<Peer>> {
        let prefix = self.member("").name;
        let peer = |record: Record| {
            let of = |path| json::string_at(&record.body, path).unwrap_or_default().into_owned();
            let id = of(&["metadata", "name"]).strip_prefix(&prefix)?.to_owned();
            let numbers = of(&["metadata", "annotations", SHARDS]);
            let shards = numbers.split(',').filter_map(|it| it.parse().ok()).collect();
            Some(Peer { id, created: of(&["metadata", "creationTimestamp"]), shards, record })
        };
        Ok(self.group_lease.list(&self.members).await?.into_iter().filter_map(peer).collect())
    }
}

fn with_member(record: Record) -> (Record, Option<String>) {
    let id = json::string_at(&record.body, &["metadata", "annotations", MEMBER]);
    let id = (!record.holder.is_empty()).then(|| id.unwrap_or_default().into_owned());
    (record, id)
}

pub(super) fn listed<'a>(shards: impl IntoIterator<Item = &'a u32>) -> String {
    shards.into_iter().map(u32::to_string).collect::<Vec<_>>().join(",")
}
