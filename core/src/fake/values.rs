//! Reads and edits JSON trees in which any field may be missing.

use serde_json::Value;

/// A string's text; nothing, for any other value.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// An array's items; none, for any other value.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Sets a member, or removes it if there is no value.
pub(super) fn set(object: &mut Value, field: &str, value: Option<Value>) {
    match value {
        Some(value) => object[field] = value,
        None => _ = object.as_object_mut().map(|members| members.remove(field)),
    }
}
