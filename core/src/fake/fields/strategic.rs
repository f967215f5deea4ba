//! Strategic merge patches, without most of their `$` directives.
//!
//! <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/util/strategicpatch/patch.go>

use serde_json::{Value, json};

use super::topology::FieldSchema;
use crate::fake::status::{ApiResult, Refusal};

pub(in crate::fake) fn strategic_merge(live: &mut Value, patch: &Value) -> ApiResult<()> {
    merge(FieldSchema::BuiltIn(""), live, patch)
}

fn merge<'a>(place: FieldSchema<'a>, live: &mut Value, patch: &'a Value) -> ApiResult<()> {
    match (patch, place.keys()) {
        (Value::Object(members), _) => {
            if !live.is_object() {
                *live = json!({});
            }
            for (key, value) in members {
                if key.starts_with('$') {
                    return Err(Refusal::unimplemented(format!(
                        "the strategic merge directive {key}; use server-side apply"
                    )));
                } else if value.is_null() {
                    live.as_object_mut().map(|members| members.remove(key));
                } else {
                    merge(place.member(key), &mut live[key], value)?;
                }
            }
        }
        (Value::Array(items), Some(keys)) => *live = merged_list(place, &keys, live, items)?.into(),
        (Value::Array(items), None) if items.iter().any(|item| item.get("$patch").is_some()) => {
            return Err(Refusal::unimplemented(
                "the strategic merge directive $patch in this list",
            ));
        }
        _ => *live = patch.clone(),
    }
    Ok(())
}

/// The patch's items keep its order, and the others go before those that they came before.
fn merged_list<'a>(
    place: FieldSchema<'a>,
    keys: &[&str],
    live: &Value,
    patch: &'a [Value],
) -> ApiResult<Vec<Value>> {
    let id = |item: &Value| keys.iter().find_map(|key| item.get(key)).unwrap_or(item).clone();
    let old = live.as_array().cloned().unwrap_or_default();
    let others =
        old.iter().enumerate().filter(|(_, it)| !patch.iter().any(|item| id(item) == id(it)));
    let mut others = others.peekable();
    let mut merged = Vec::new();
    for item in patch.iter().filter(|item| item["$patch"] != "delete") {
        let place_before = old.iter().position(|it| id(it) == id(item));
        while let Some((_, other)) = others.next_if(|(at, _)| Some(*at) < place_before) {
            merged.push(other.clone());
        }
        let mut live = place_before.map(|at| old[at].clone()).unwrap_or_default();
        merge(place.item(), &mut live, item)?;
        merged.push(live);
    }
    Ok(merged.into_iter().chain(others.map(|(_, it)| it.clone())).collect())
}
