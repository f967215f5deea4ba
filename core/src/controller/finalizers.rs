//! Adds and removes a controller's finalizers, and nobody else's.

use serde_json::json;

use super::Context;
use crate::client::{PatchType, RequestOptions, Verb};
use crate::object::Object;
use crate::{ErrorKind, Result};

/// How often a removal is tried while others remove theirs.
const REMOVALS: usize = 5;

pub(super) fn of(object: &Object) -> Vec<String> {
    object.metadata("finalizers").unwrap_or_default()
}

/// Stores the names and the labels, if the object is still as it was read.
pub(super) async fn add(
    context: &Context,
    missing: &[&str],
    labels: Vec<(String, String)>,
) -> Result<Object> {
    let object = &context.0.primary;
    let mut metadata = json!({ "resourceVersion": object.resource_version() });
    if !missing.is_empty() {
        let added = missing.iter().map(ToString::to_string);
        metadata["finalizers"] = of(object).into_iter().chain(added).collect();
    }
    for (key, value) in labels {
        metadata["labels"][key] = value.into();
    }
    Object::expected(patch(context, json!({ "metadata": metadata }), PatchType::Merge).await?)
}

/// The condition is its place in the list and not the version, which the handler may have changed.
///
/// The result is the object as it is stored now, unless it is gone.
pub(super) async fn remove(context: &Context, name: &str) -> Result<Option<Object>> {
    let mut object = context.0.primary.clone();
    let mut tries = 1..REMOVALS;
    while let Some(at) = of(&object).iter().position(|it| it == name) {
        let path = format!("/metadata/finalizers/{at}");
        let steps = json!([
            { "op": "test", "path": path, "value": name },
            { "op": "remove", "path": path },
        ]);
        let mut outcome = patch(context, steps, PatchType::Json).await;
        let has_moved = outcome.as_ref().is_err_and(|it| it.kind() == ErrorKind::Invalid);
        let goes_on = has_moved && tries.next().is_some();
        if goes_on {
            // An empty patch reads the object with no right but the one already in use.
            outcome = patch(context, json!({}), PatchType::Merge).await;
        }
        object = match outcome {
            Err(error) if error.is_absence() => return Ok(None),
            outcome => Object::expected(outcome?)?,
        };
        if !goes_on {
            break;
        }
    }
    Ok(Some(object))
}

async fn patch(
    context: &Context,
    patch: serde_json::Value,
    patch_type: PatchType,
) -> Result<Option<Object>> {
    let options = RequestOptions { patch_type: Some(patch_type), ..RequestOptions::default() };
    context.send(Verb::Patch, None, None, patch.to_string(), options).await
}
