//! Remembers which objects fit a user's model.

use std::sync::{Arc, Weak};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::{Object, Parts};

const MIN_SWEEP: usize = 1024;

/// Whether each object fits a model, kept for as long as the object lives.
///
/// It lets a binding count fitting objects without decoding them again, and report each misfit
/// once.
#[derive(Default)]
pub struct DecodeCache(Mutex<Known>);

#[derive(Default)]
struct Known {
    /// The weak reference keeps the address from being used again.
    by_address: HashMap<usize, (Weak<Parts>, bool)>,
    sweep_at: usize,
}

impl DecodeCache {
    /// Whether `object` fits, if that was recorded.
    pub fn get(&self, object: &Object) -> Option<bool> {
        self.0.lock().by_address.get(&Arc::as_ptr(&object.0).addr()).map(|(_, fits)| *fits)
    }

    /// Records whether `object` fits, and returns whether that is news.
    pub fn record(&self, object: &Object, fits: bool) -> bool {
        let mut known = self.0.lock();
        if known.by_address.len() > known.sweep_at.max(MIN_SWEEP) {
            known.by_address.retain(|_, (object, _)| object.strong_count() > 0);
            known.sweep_at = known.by_address.len() * 2;
        }
        let verdict = (Arc::downgrade(&object.0), fits);
        let before = known.by_address.insert(Arc::as_ptr(&object.0).addr(), verdict);
        before.is_none_or(|(_, fitted)| fitted != fits)
    }
}
