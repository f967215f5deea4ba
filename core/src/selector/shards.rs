//! Equal ranges of a hash of uids. Replicas of every release must agree on them.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Deserialize;

use crate::json;
use crate::object::{Object, OwnerMark};

/// Whose uid decides the shard of an object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ShardBy {
    /// Its own.
    #[default]
    Uid,
    /// That of its controlling owner, in any namespace, else of its first owner, else its own.
    Owner,
}

impl ShardBy {
    /// Which of `count` shards has `object`. One with no uid goes by its key.
    pub(crate) fn shard(self, object: &Object, count: u32) -> u32 {
        let owner = if self == Self::Owner {
            OwnerMark::of(object).map(|it| it.uid).or_else(|| owner_uid(&object.json()))
        } else {
            None
        };
        let own = if object.uid().is_empty() { object.key() } else { object.uid() };
        range_of(fnv1a(owner.as_deref().unwrap_or(own)), count)
    }
}

fn owner_uid(body: &str) -> Option<String> {
    let owners = json::member(json::member_onwards(body, "metadata")?, "ownerReferences")?;
    let controls = |owner: &&str| json::member(owner, "controller") == Some("true");
    let owner = json::elements(owners).find(controls).or_else(|| json::elements(owners).next())?;
    json::string_at(owner, &["uid"]).map(String::from)
}

/// A hash that every release agrees on.
pub(crate) fn fnv1a(text: &str) -> u64 {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, mix)
}

fn range_of(hash: u64, count: u32) -> u32 {
    ((u128::from(hash) * u128::from(count)) >> 64) as u32
}

/// Some shards. The default is all there are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ShardFilter(Option<(u32, Arc<BTreeSet<u32>>)>);

impl ShardFilter {
    pub(crate) fn new(count: u32, shards: BTreeSet<u32>) -> Self {
        Self(Some((count, Arc::new(shards))))
    }

    /// With no `by`, an object is in every shard filter.
    pub(crate) fn admits(&self, object: &Object, by: Option<ShardBy>) -> bool {
        let divided = self.0.as_ref().zip(by);
        divided.is_none_or(|((count, shards), by)| shards.contains(&by.shard(object, *count)))
    }

    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.and(other) == *other
    }

    /// What is in both. Of shard filters of different counts, that is taken to be nothing.
    pub(crate) fn and(&self, other: &Self) -> Self {
        match (&self.0, &other.0) {
            (None, _) => other.clone(),
            (_, None) => self.clone(),
            (Some((ours, _)), Some((count, _))) if ours != count => Self::new(*count, [].into()),
            (Some((_, ours)), Some((count, theirs))) => Self::new(*count, &**ours & &**theirs),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_and_its_ranges_never_change() {
        assert_eq!([fnv1a(""), fnv1a("a")], [0xcbf2_9ce4_8422_2325, 0xaf63_dc4c_8601_ec8c]);
        assert_eq!(fnv1a("foobar"), 0x8594_4171_f739_67e8);
        let edges = [0, (1 << 60) - 1, 1 << 60, u64::MAX];
        assert_eq!(edges.map(|hash| range_of(hash, 16)), [0, 0, 1, 15]);
        assert_eq!([u64::MAX / 3, u64::MAX / 3 + 1].map(|hash| range_of(hash, 3)), [0, 1]);
    }

    #[test]
    fn an_object_goes_by_its_controller_then_its_first_owner_then_itself() {
        let shard = |owners: &str| {
            let body =
                format!(r#"{{"metadata":{{"name":"x","uid":"a","ownerReferences":[{owners}]}}}}"#);
            ShardBy::Owner.shard(&Object::from_json(body).unwrap(), 256)
        };
        assert_eq!(shard(r#"{"uid":""},{"uid":"foobar","controller":true}"#), 0x85);
        assert_eq!(shard(r#"{"uid":""},{"uid":"foobar"}"#), 0xcb);
        assert_eq!(shard(""), 0xaf);
    }
}
