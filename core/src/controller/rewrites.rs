//! Remembers the writes that the server stored as something other than their body.
//!
//! Each is a hash of a body together with the state that it led to. The hash has a random key and
//! stays in memory, since a body may be a Secret's.

use std::hash::{BuildHasher, DefaultHasher, RandomState};

use lru::LruCache;
use parking_lot::Mutex;

/// An object is forgotten when it leaves a watch. This bounds those whose leaving is missed.
const MAX_OBJECTS: usize = 200_000;
/// A primary has one for each status and condition that is rewritten.
const MAX_PER_OBJECT: usize = 32;

pub(super) struct Rewrites {
    key: RandomState,
    /// By the hash of a uid. The last of each list was used last.
    by_object: Mutex<LruCache<u64, Vec<u64>>>,
}

impl Default for Rewrites {
    fn default() -> Self {
        Self { key: RandomState::new(), by_object: Mutex::new(LruCache::unbounded()) }
    }
}

impl Rewrites {
    pub(super) fn hasher(&self) -> DefaultHasher {
        self.key.build_hasher()
    }

    pub(super) fn has(&self, uid: &str, digest: u64) -> bool {
        let mut by_object = self.by_object.lock();
        let Some(known) = by_object.get_mut(&self.key.hash_one(uid)) else { return false };
        let at = known.iter().position(|it| *it == digest);
        at.inspect(|at| known[*at..].rotate_left(1)).is_some()
    }

    pub(super) fn add(&self, uid: &str, digest: u64) {
        let mut by_object = self.by_object.lock();
        let known = by_object.get_or_insert_mut(self.key.hash_one(uid), Vec::new);
        known.retain(|it| *it != digest);
        known.push(digest);
        if known.len() > MAX_PER_OBJECT {
            known.remove(0);
        }
        if by_object.len() > MAX_OBJECTS {
            by_object.pop_lru();
        }
    }

    pub(super) fn forget(&self, uid: &str) {
        self.by_object.lock().pop(&self.key.hash_one(uid));
    }
}
