//! What every status gets.

use serde_json::{Value, json};

use super::structural::PRESERVE;
use super::{forbid_null, refusal, set_required};
use crate::Result;

/// Gives the status its conditions, and says whether there is a status.
pub(super) fn complete(root: &mut Value) -> Result<bool> {
    // A create drops the status, so to require one would refuse every object.
    set_required(root, "status", false);
    let Some(status) = root.pointer_mut("/properties/status") else { return Ok(false) };
    forbid_null(status);
    let Some(node) = status.as_object_mut() else { return Ok(false) };
    if *node.entry("type").or_insert("object".into()) != "object"
        || node.contains_key("additionalProperties")
        || node.contains_key("x-kubernetes-int-or-string")
    {
        return Err(refusal("status", "must be an object with fields, to hold conditions"));
    }
    set_required(status, "conditions", false);
    let declared = status["properties"]["conditions"].take();
    let is_other = |it: &Value, expected: &str| it.get("type").is_some_and(|it| it != expected);
    if is_other(&declared, "array") || is_other(&declared["items"], "object") {
        return Err(refusal("status.conditions", "must be a list of conditions"));
    }
    let mut conditions = conditions();
    for (name, schema) in declared["items"]["properties"].as_object().into_iter().flatten() {
        if conditions["items"]["properties"].get(name).is_none() {
            conditions["items"]["properties"][name] = schema.clone();
        }
    }
    let is_open = |it: &Value| it[PRESERVE] == true || it.get("additionalProperties").is_some();
    if is_open(&declared["items"]) || is_open(&declared) || declared.is_null() && is_open(status) {
        conditions["items"][PRESERVE] = true.into();
    }
    for keyword in ["description", "nullable", "maxItems", "x-kubernetes-validations"] {
        if let Some(value) = declared.get(keyword) {
            conditions[keyword] = value.clone();
        }
    }
    status["properties"]["conditions"] = conditions;
    Ok(true)
}

/// A list of `metav1.Condition`. It requires less, since a type may declare only some of the fields.
/// <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/apis/meta/v1/types.go>
fn conditions() -> Value {
    json!({
        "type": "array",
        "description": "What the controllers have last seen of the object.",
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["type"],
        "items": {
            "type": "object",
            "required": ["type", "status"],
            "properties": {
                "type": { "type": "string", "maxLength": 316 },
                "status": { "type": "string", "enum": ["True", "False", "Unknown"] },
                "reason": { "type": "string", "maxLength": 1024 },
                "message": { "type": "string", "maxLength": 32768 },
                "lastTransitionTime": { "type": "string", "format": "date-time" },
                "observedGeneration": { "type": "integer", "format": "int64", "minimum": 0 },
            },
        },
    })
}
