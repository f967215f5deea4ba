//! The caches and workers of one term, which check the order of what they are told.

use std::collections::{BTreeMap, BTreeSet};

/// Shards, each with the version of its Lease when a catch-up began.
pub(super) type Titles = BTreeMap<u32, String>;

#[derive(Default)]
pub(super) struct ModelWorker {
    /// The shards to cache, each with the number of the order since which it has been wanted.
    wanted: BTreeMap<u32, u64>,
    orders: u64,
    /// The latest order that is carried out.
    fulfilled: u64,
    caught_up: Titles,
    /// The shards in which a reconcile may be running.
    pub open: BTreeSet<u32>,
    pub draining: BTreeSet<u32>,
}

impl ModelWorker {
    /// Returns the number of the order.
    pub(super) fn cache(&mut self, shards: &BTreeSet<u32>) -> u64 {
        assert!(self.open.is_subset(shards), "an open shard is dropped from the cache");
        self.orders += 1;
        let since = |shard| self.wanted.get(shard).copied().unwrap_or(self.orders);
        self.wanted = shards.iter().map(|shard| (*shard, since(shard))).collect();
        self.caught_up.retain(|shard, _| shards.contains(shard));
        self.orders
    }

    pub(super) fn fulfil(&mut self, order: u64) {
        self.fulfilled = self.fulfilled.max(order);
    }

    pub(super) fn cached(&self) -> impl Iterator<Item = u32> {
        self.wanted.iter().filter(|(_, since)| **since <= self.fulfilled).map(|(shard, _)| *shard)
    }

    pub(super) fn catch_up(&mut self, titles: Titles) {
        for (shard, title) in titles {
            let known = self.caught_up.entry(shard).or_default();
            if crate::object::is_older(known, &title) || known.is_empty() {
                *known = title;
            }
        }
    }

    pub(super) fn open(&mut self, shard: u32, title: Option<String>) {
        let is_cached = self.wanted.get(&shard).is_some_and(|since| *since <= self.fulfilled);
        assert!(is_cached, "shard {shard} opens before it is cached");
        assert!(title.is_some(), "shard {shard} opens without its Lease");
        assert_eq!(self.caught_up.get(&shard), title.as_ref(), "shard {shard} is not caught up");
        assert!(self.open.insert(shard), "shard {shard} opens twice");
    }

    pub(super) fn drain(&mut self, shard: u32) {
        assert!(self.open.contains(&shard) && self.draining.insert(shard), "a needless drain");
    }

    pub(super) fn close(&mut self, shard: u32) {
        self.open.remove(&shard);
        self.draining.remove(&shard);
    }
}
