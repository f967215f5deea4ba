//! Adds and removes a controller's finalizers, and nobody else's.
//!
//! Every step is one conditional write, so a crash at any point only repeats a step.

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

/// Stores the names and the labels, if the object is still as it was read. Says whether it was.
pub(super) async fn add(
    context: &Context,
    missing: Vec<String>,
    labels: Vec<(String, String)>,
) -> Result<bool> {
    let object = &context.0.primary;
    let mut metadata = json!({ "resourceVersion": object.resource_version() });
    if !missing.is_empty() {
        metadata["finalizers"] = [of(object), missing].concat().into();
    }
    for (key, value) in labels {
        metadata["labels"][key] = value.into();
    }
    match patch(context, json!({ "metadata": metadata }), PatchType::Merge).await {
        Err(error) if error.kind() == ErrorKind::Conflict || error.is_absence() => Ok(false),
        outcome => outcome.map(|_| true),
    }
}

/// The condition is its place in the list and not the version, which the handler may have changed.
pub(super) async fn remove(context: &Context, name: &str) -> Result<()> {
    let mut object = Some(context.0.primary.clone());
    let mut tries = 1..REMOVALS;
    while let Some(at) = object.and_then(|it| of(&it).iter().position(|it| it == name)) {
        let path = format!("/metadata/finalizers/{at}");
        let steps = json!([
            { "op": "test", "path": path, "value": name },
            { "op": "remove", "path": path },
        ]);
        let outcome = match patch(context, steps, PatchType::Json).await {
            // An empty patch reads the object with no right but the one already in use.
            Err(error) if error.kind() == ErrorKind::Invalid && tries.next().is_some() => {
                patch(context, json!({}), PatchType::Merge).await
            }
            outcome => outcome.map(|_| None),
        };
        object = match outcome {
            Err(error) if error.is_absence() => None,
            outcome => outcome?,
        };
    }
    Ok(())
}

async fn patch(
    context: &Context,
    patch: serde_json::Value,
    patch_type: PatchType,
) -> Result<Option<Object>> {
    let options = RequestOptions { patch_type: Some(patch_type), ..RequestOptions::default() };
    context.send(Verb::Patch, None, None, patch.to_string(), options).await
}
