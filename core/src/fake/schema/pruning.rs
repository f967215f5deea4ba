//! Pruning and defaults.
//!
//! <https://github.com/kubernetes/apiextensions-apiserver/blob/v0.34.0/pkg/apiserver/schema/pruning/algorithm.go>
//! <https://github.com/kubernetes/apiextensions-apiserver/blob/v0.34.0/pkg/apiserver/schema/defaulting/algorithm.go>

use serde_json::{Map, Value};

use super::{join, of_member};

/// Fills in defaults and removes what the schema does not know, whose paths go in `unknown`.
///
/// The real server drops nulls as it decodes, so those in the result of an apply stay, to be refused.
/// <https://github.com/kubernetes/apiextensions-apiserver/blob/v0.34.0/pkg/apiserver/schema/defaulting/prunenulls.go>
pub(in crate::fake) fn normalize(
    value: &mut Value,
    schema: &Value,
    path: &str,
    applied: bool,
    unknown: &mut Vec<String>,
) {
    for (at, item) in value.as_array_mut().into_iter().flatten().enumerate() {
        if schema["items"].is_object() {
            normalize(item, &schema["items"], &format!("{path}[{at}]"), applied, unknown);
        }
    }
    let Some(members) = value.as_object_mut() else { return };
    let is_resource = path.is_empty() || schema["x-kubernetes-embedded-resource"] == true;
    let is_fixed = |key: &str| is_resource && ["apiVersion", "kind", "metadata"].contains(&key);
    members.retain(|key, value| match of_member(schema, key) {
        _ if is_fixed(key) => true,
        Some(inner) if !value.is_null() || inner["nullable"] == true => true,
        Some(inner) => applied && inner.is_object() && inner.get("default").is_none(),
        None if schema["x-kubernetes-preserve-unknown-fields"] == true => true,
        None => {
            unknown.push(join(path, key));
            false
        }
    });
    add_defaults(members, schema);
    for (key, value) in members.iter_mut().filter(|(key, _)| !is_fixed(key)) {
        if let Some(inner) = of_member(schema, key).filter(|inner| inner.is_object()) {
            normalize(value, inner, &join(path, key), applied, unknown);
        }
    }
}

/// Fills in the defaults that a CRD has gained since an object was stored.
pub(in crate::fake) fn fill_defaults(value: &mut Value, schema: &Value) {
    value.as_array_mut().into_iter().flatten().for_each(|it| fill_defaults(it, &schema["items"]));
    let Some(members) = value.as_object_mut() else { return };
    add_defaults(members, schema);
    for (key, member) in members {
        of_member(schema, key).inspect(|inner| fill_defaults(member, inner));
    }
}

fn add_defaults(members: &mut Map<String, Value>, schema: &Value) {
    for (key, inner) in schema["properties"].as_object().into_iter().flatten() {
        if let Some(default) = inner.get("default") {
            members.entry(key).or_insert_with(|| default.clone());
        }
    }
}
