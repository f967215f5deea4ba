//! A read of many objects, which crosses a batch at a time.
//!
//! Unpacked all at once, a cache would take many times its own memory, on both sides.

use std::vec::IntoIter;

use parking_lot::Mutex;

use crate::object::Object;

/// Enough to spread the cost of a call, and little enough to stay in the processor's cache.
const BATCH_BYTES: usize = 128 << 10;

/// The first objects of a read, and the others if there are any.
pub(crate) struct Batch {
    pub objects: Vec<Object>,
    pub rest: Option<Listing>,
}

/// What is left of one read. It stays as the cache was then.
pub(crate) struct Listing(Mutex<IntoIter<Object>>);

impl Batch {
    pub(super) fn first_of(all: Vec<Object>) -> Self {
        let mut rest = all.into_iter();
        let objects = take_batch(&mut rest);
        Self { objects, rest: (rest.len() > 0).then(|| Listing(Mutex::new(rest))) }
    }
}

impl Listing {
    /// The next objects, or none at the end.
    pub fn take(&self) -> Vec<Object> {
        take_batch(&mut self.0.lock())
    }
}

fn take_batch(objects: &mut IntoIter<Object>) -> Vec<Object> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    while bytes < BATCH_BYTES
        && let Some(object) = objects.next()
    {
        bytes += object.json_len();
        batch.push(object);
    }
    if objects.len() == 0 {
        // A host may keep its handle until it next collects garbage.
        *objects = IntoIter::default();
    }
    batch
}
