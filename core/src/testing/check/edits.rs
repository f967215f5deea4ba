//! The fields that an operator applied to a child, and how somebody else might edit them.
//!
//! <https://kubernetes.io/docs/reference/using-api/server-side-apply/#field-management>

use std::collections::BTreeSet;

use serde_json::Value;

use crate::fake::StoredObject;
use crate::fake::values::items;

/// An edit of these makes the object another's, or cannot be undone.
const OFF_LIMITS: [&str; 3] = ["ownerReferences", "finalizers", "immutable"];

/// The JSON pointer of one value in each applied field.
pub(super) fn applied_fields(object: &StoredObject) -> BTreeSet<String> {
    let entries = items(&object.body["metadata"]["managedFields"]).iter();
    let mut found = BTreeSet::new();
    for entry in entries.filter(|it| it["operation"] == "Apply" && it["subresource"].is_null()) {
        collect(&entry["fieldsV1"], &object.body, "", &Value::Null, &mut found);
    }
    found
}

/// `keys` are those that identify `value` in its list. To edit one would add an item.
fn collect(
    fields: &Value,
    value: &Value,
    pointer: &str,
    keys: &Value,
    found: &mut BTreeSet<String>,
) {
    let Some(fields) = fields.as_object().filter(|it| !it.is_empty()) else {
        return found.extend(first_scalar(value, pointer));
    };
    for (step, inner) in fields {
        match step.split_once(':') {
            Some(("f", name)) if OFF_LIMITS.contains(&name) || name.starts_with("deckwatch/") => {}
            Some(("f", name)) if keys[name].is_null() => {
                let is_folded =
                    pointer.is_empty() && name == "stringData" && value["kind"] == "Secret";
                let name = if is_folded { "data" } else { name };
                collect(inner, &value[name], &join(pointer, name), &Value::Null, found);
            }
            Some(("k", keys)) => {
                let keys: Value = serde_json::from_str(keys).unwrap_or_default();
                let is_it = |item: &Value| {
                    keys.as_object().into_iter().flatten().all(|(name, it)| item[name] == *it)
                };
                if let Some(at) = items(value).iter().position(is_it) {
                    collect(inner, &value[at], &format!("{pointer}/{at}"), &keys, found);
                }
            }
            _ => {}
        }
    }
}

fn first_scalar(value: &Value, pointer: &str) -> Option<String> {
    match value {
        Value::Null => None,
        Value::Array(all) => first_scalar(all.first()?, &format!("{pointer}/0")),
        Value::Object(all) => {
            all.iter().find_map(|(name, it)| first_scalar(it, &join(pointer, name)))
        }
        _ => Some(pointer.into()),
    }
}

fn join(pointer: &str, name: &str) -> String {
    format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"))
}

/// Another value of the same type. The server refuses it where the field has a form of its own.
pub(super) fn edited(value: &Value) -> Option<Value> {
    match value {
        Value::Bool(it) => Some((!it).into()),
        Value::Number(it) => it.as_i64().map(|it| it.saturating_add(1).into()),
        // Four letters keep base64 whole.
        Value::String(it) => Some(format!("edit{it}").into()),
        _ => None,
    }
}
