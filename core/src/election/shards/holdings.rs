//! The shards that one member has, each at its stage on the way in or out.

use std::collections::{BTreeMap, BTreeSet};

/// A shard passes through these in order. A number tells which request of the shard worker it waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// The caches are being widened.
    Caching(u64),
    /// Once here it stays until its Lease is known to be ours or another's, as a write may land late.
    Claiming,
    Claimed,
    /// The last holder's writes must show.
    CatchingUp(u64),
    Working,
    /// Its running reconciles have yet to end.
    Draining,
    Releasing,
}

#[derive(Default)]
pub(super) struct Holdings(BTreeMap<u32, Stage>);

impl Holdings {
    pub(super) fn stage(&self, shard: u32) -> Option<Stage> {
        self.0.get(&shard).copied()
    }

    pub(super) fn set(&mut self, shard: u32, stage: Stage) {
        self.0.insert(shard, stage);
    }

    pub(super) fn remove(&mut self, shard: u32) {
        self.0.remove(&shard);
    }

    pub(super) fn all(&self) -> BTreeSet<u32> {
        self.0.keys().copied().collect()
    }

    pub(super) fn at(&self, is_wanted: impl Fn(Stage) -> bool) -> Vec<u32> {
        self.0.iter().filter(|(_, stage)| is_wanted(**stage)).map(|(shard, _)| *shard).collect()
    }

    /// Moves the shards at some stages on to `next`, and returns them.
    pub(super) fn advance(&mut self, is_due: impl Fn(Stage) -> bool, next: Stage) -> Vec<u32> {
        let shards = self.at(is_due);
        self.0.extend(shards.iter().map(|shard| (*shard, next)));
        shards
    }

    /// How many are not on their way out.
    pub(super) fn kept(&self) -> usize {
        self.0.values().filter(|it| !matches!(it, Stage::Draining | Stage::Releasing)).count()
    }

    /// Starts to give up all but `quota`, those not at work first. Returns the ones to drain.
    pub(super) fn shed(&mut self, quota: usize) -> Vec<u32> {
        let mut surplus = self.kept().saturating_sub(quota);
        let cost = |stage| match stage {
            Stage::Caching(_) => Some(0),
            Stage::Claiming => Some(1),
            Stage::Claimed | Stage::CatchingUp(_) => Some(2),
            Stage::Working => Some(3),
            Stage::Draining | Stage::Releasing => None,
        };
        let mut drained = Vec::new();
        for least in 0..4 {
            for shard in self.at(|it| cost(it) == Some(least)).into_iter().rev().take(surplus) {
                surplus -= 1;
                match self.0[&shard] {
                    Stage::Caching(_) => self.remove(shard),
                    // It is shed once the claim is settled.
                    Stage::Claiming => {}
                    Stage::Working => drained.push(shard),
                    _ => self.set(shard, Stage::Releasing),
                }
            }
        }
        self.0.extend(drained.iter().map(|shard| (*shard, Stage::Draining)));
        drained
    }
}
