//! Reading a view.

use parking_lot::RwLockReadGuard;

use super::{View, ViewState, sort_by_key};
use crate::object::Object;
use crate::selector::Selector;
use crate::{Error, ErrorKind, Result};

impl View {
    /// The state of a view that can answer. One that never synced must not pass for empty.
    fn readable(&self) -> Result<RwLockReadGuard<'_, ViewState>> {
        let state = self.state.read();
        if state.synced {
            return Ok(state);
        }
        let closed = state.closed.clone();
        drop(state);
        Err(closed.or_else(|| self.health_of_served().error).unwrap_or_else(|| {
            Error::unavailable(format!("the watch of {} has not synced yet", self.description()))
                .advice("wait for synced() before reading")
        }))
    }

    /// Whether it has synced; an error if it has not and waiting alone will not help.
    pub(crate) fn sync_outcome(&self) -> Result<bool> {
        let refusal = self.health_of_served().error.filter(|error| !error.retryable());
        let state = self.state.read();
        if state.synced {
            return Ok(true);
        }
        state.closed.clone().or(refusal).map_or(Ok(false), Err)
    }

    /// Why it will not sync: it is closed, or it asks for something that is not there.
    pub(crate) fn permanent_error(&self) -> Option<Error> {
        let lasts =
            |kind| matches!(kind, ErrorKind::Invalid | ErrorKind::NotFound | ErrorKind::Closed);
        self.sync_outcome().err().filter(|error| lasts(error.kind()))
    }

    pub(crate) fn len(&self) -> Result<usize> {
        Ok(self.readable()?.table.len())
    }

    pub(crate) fn get(&self, key: &str) -> Result<Option<Object>> {
        self.check_listed(key.split_once('/').map(|(namespace, _)| namespace))?;
        Ok(self.readable()?.table.get(key).cloned())
    }

    pub(crate) fn list(&self, namespace: Option<&str>, labels: &Selector) -> Result<Vec<Object>> {
        self.check_listed(namespace)?;
        let mut objects: Vec<_> = self.readable()?.table.iter(namespace).cloned().collect();
        objects.retain(|object| labels.matches(object));
        sort_by_key(&mut objects);
        Ok(objects)
    }

    /// Only the objects whose keys start with `prefix` cost any time.
    pub(crate) fn lookup(&self, index: &str, value: &str, prefix: &str) -> Result<Vec<Object>> {
        let position = self.index_position(index)?;
        Ok(self.readable()?.indexes[position].lookup(value, prefix).cloned().collect())
    }

    pub(crate) fn index_position(&self, index: &str) -> Result<usize> {
        let names = || self.options.indexes.iter().map(|(name, _)| name);
        names().position(|name| name == index).ok_or_else(|| {
            let what = self.description();
            let known = names().collect::<Vec<_>>();
            Error::invalid(format!("the watch of {what} has no index {index:?}; it has {known:?}"))
        })
    }
}
