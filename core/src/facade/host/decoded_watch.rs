//! Which objects of a watch fit a model, for a host that holds them as text.

use crate::Result;
use crate::facade::Watch;
use crate::object::{DecodeCache, Object};
use crate::selector::Selector;

/// A watch, and what its host has found out by decoding its objects.
pub struct DecodedWatch {
    /// The watch.
    pub watch: Watch,
    decode_cache: DecodeCache,
}

impl DecodedWatch {
    /// Nothing is judged yet.
    pub fn new(watch: Watch) -> Self {
        Self { watch, decode_cache: DecodeCache::default() }
    }

    /// The keys of the objects that the host has yet to try. From now on each counts as fitting,
    /// unless it is reported.
    pub fn unjudged(&self) -> Result<Vec<String>> {
        let mut objects = self.all()?;
        objects
            .retain(|it| self.decode_cache.get(it).is_none() && self.decode_cache.record(it, true));
        Ok(objects.iter().map(|it| it.key().to_owned()).collect())
    }

    /// Notes that this text of an object does not fit, and says whether the user should hear of it.
    /// They hear once of the current version, and not of one that is already replaced.
    pub fn report(&self, key: &str, is_same: impl FnOnce(&Object) -> bool) -> bool {
        let held = self.watch.view().get(key).ok().flatten();
        held.filter(is_same).is_some_and(|held| self.decode_cache.record(&held, false))
    }

    /// How many objects are not known to be misfits.
    pub fn count(&self) -> Result<usize> {
        Ok(self.all()?.iter().filter(|it| self.decode_cache.get(it) != Some(false)).count())
    }

    fn all(&self) -> Result<Vec<Object>> {
        self.watch.list(None, &Selector::default())
    }
}
