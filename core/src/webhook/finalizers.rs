//! Tells the write that ends a deletion, which no validator may refuse: an object that was stored
//! before a rule existed could never go.

use std::sync::Arc;

use serde_json::Value;

use super::Admission;
use crate::object::Object;

/// Whether a controller of this program has the finalizer.
pub(crate) type IsOwnFinalizer = Arc<dyn Fn(&str) -> bool + Send + Sync>;

pub(super) fn only_removes_own(request: &Admission, is_own: &IsOwnFinalizer) -> bool {
    let old = request.old.as_ref().filter(|it| it.is_terminating()).and_then(split);
    let Some((before, old)) = old else { return false };
    let Some((after, new)) = request.object.as_ref().and_then(split) else { return false };
    let kept = before.iter().filter(|it| after.contains(it) || !is_own(it));
    after.len() < before.len() && kept.eq(&after) && old == new
}

/// The finalizers, and the rest without the server's record of who wrote what.
fn split(object: &Object) -> Option<(Vec<String>, Value)> {
    let mut rest: Value = object.decode().ok()?;
    let metadata = rest.get_mut("metadata")?.as_object_mut()?;
    metadata.remove("managedFields");
    let finalizers = metadata.remove("finalizers").map(serde_json::from_value);
    Some((finalizers.transpose().ok()?.unwrap_or_default(), rest))
}
