//! Label selectors as objects hold them.

use serde_json::Value;

use super::values::{items, text};

/// Whether a `LabelSelector` matches the object. An absent one matches everything.
pub(super) fn selects(selector: &Value, object: &Value) -> bool {
    let holds = |rule: &Value| {
        let value = &object["metadata"]["labels"][text(&rule["key"])];
        match text(&rule["operator"]) {
            "In" => items(&rule["values"]).contains(value),
            "NotIn" => !items(&rule["values"]).contains(value),
            "Exists" => !value.is_null(),
            "DoesNotExist" => value.is_null(),
            _ => false,
        }
    };
    has_labels(&selector["matchLabels"], object)
        && items(&selector["matchExpressions"]).iter().all(holds)
}

pub(super) fn has_labels(wanted: &Value, object: &Value) -> bool {
    let mut wanted = wanted.as_object().into_iter().flatten();
    wanted.all(|(key, value)| object["metadata"]["labels"][key] == *value)
}
