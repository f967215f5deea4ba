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

/// Stores the names, if the object is still as the cache has it. If not, it is simply tried again.
pub(super) async fn add(context: &Context, missing: Vec<String>) -> Result<()> {
    let object = &context.0.primary;
    let metadata = json!({ "resourceVersion": object.resource_version(), "finalizers": ([of(object), missing].concat()) });
    match patch(context, json!({ "metadata": metadata }), PatchType::Merge).await {
        Err(error) if !matches!(error.kind(), ErrorKind::Conflict | ErrorKind::NotFound) => {
            Err(error)
        }
        _ => Ok(()),
    }
}

/// The condition is its place in the list and not the version, which the handler may have changed.
pub(super) async fn remove(context: &Context, name: &str) -> Result<()> {
    let uid = context.0.primary.uid();
    let mut object = Some(context.0.primary.clone());
    let mut tries = 1..REMOVALS;
    while let Some(at) =
        object.filter(|it| it.uid() == uid).and_then(|it| of(&it).iter().position(|it| it == name))
    {
        let path = format!("/metadata/finalizers/{at}");
        let steps = json!([
            { "op": "test", "path": "/metadata/uid", "value": uid },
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
            Err(error) if error.kind() == ErrorKind::NotFound => None,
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
