//! What has been compiled from text, for all fakes of the process.

use std::collections::BTreeMap;

use parking_lot::Mutex;

const MAX_KEPT: usize = 4096;

pub(super) struct Memo<T>(Mutex<BTreeMap<String, T>>);

impl<T: Clone> Memo<T> {
    pub(super) const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub(super) fn get(&self, source: &str, compile: impl FnOnce() -> T) -> T {
        let mut kept = self.0.lock();
        if let Some(known) = kept.get(source) {
            return known.clone();
        }
        if kept.len() >= MAX_KEPT {
            kept.clear();
        }
        kept.entry(source.to_owned()).or_insert_with(compile).clone()
    }
}
