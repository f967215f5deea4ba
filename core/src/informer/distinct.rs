//! Refuses a listing that has two objects under one key.

use std::sync::Arc;

use foldhash::HashSet;
use futures::StreamExt;
use parking_lot::Mutex;

use super::{Page, Source, Update, Updates};
use crate::Error;

/// Guards a source that is not ours, where the later object would silently replace the earlier.
pub(crate) struct Distinct<S> {
    source: S,
    /// The keys of the listing under way, which may span pages.
    listed: Arc<Mutex<Option<HashSet<Box<str>>>>>,
}

impl<S: Source> Distinct<S> {
    pub(crate) fn new(source: S) -> Self {
        Self { source, listed: Arc::default() }
    }

    fn checked(&self, updates: Updates, starts: bool) -> Updates {
        let listed = self.listed.clone();
        if starts {
            *listed.lock() = Some(HashSet::default());
        }
        let check = move |update| match (&update, &mut *listed.lock()) {
            (Ok(Update::Put(object)), Some(keys)) if keys.contains(object.key()) => {
                Err(Error::invalid(format!("the key {:?} is repeated", object.key())))
            }
            (Ok(Update::Put(object)), Some(keys)) => {
                keys.insert(object.key().into());
                update
            }
            (Ok(Update::Listed { next: None, .. }), keys) => {
                *keys = None;
                update
            }
            _ => update,
        };
        updates.map(check).boxed()
    }
}

impl<S: Source> Source for Distinct<S> {
    fn describe(&self) -> String {
        self.source.describe()
    }

    fn list(&self, page: Page) -> Updates {
        let starts = !matches!(page, Page::Next(_));
        self.checked(self.source.list(page), starts)
    }

    fn watch(&self, version: &str) -> Updates {
        self.source.watch(version)
    }

    fn stream(&self) -> Option<Updates> {
        self.source.stream().map(|updates| self.checked(updates, true))
    }

    fn probe(&self) -> Option<Updates> {
        self.source.probe()
    }
}
