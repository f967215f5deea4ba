//! Things that are listed for as long as somebody else holds them.

use std::sync::{Arc, Weak};

pub(crate) struct WeakList<T: ?Sized>(Vec<Weak<T>>);

impl<T: ?Sized> Default for WeakList<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: ?Sized> WeakList<T> {
    /// Each sweep leaves room for as many again, so that a push costs the same however many there are.
    pub(crate) fn push(&mut self, item: &Arc<T>) {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|it| it.strong_count() > 0);
            self.0.reserve(self.0.len());
        }
        self.0.push(Arc::downgrade(item));
    }

    pub(crate) fn all(&self) -> Vec<Arc<T>> {
        self.0.iter().filter_map(Weak::upgrade).collect()
    }
}
