//! JSON as a rule sees it, typed by its schema.
//!
//! <https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/cel/common/values.go>

use std::collections::HashMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use kube_cel::cel::objects::OptionalValue;
use kube_cel::cel::{Value as Cel, functions};
use serde_json::Value;

use super::Place;
use crate::fake::schema::{is_same_item, is_unordered, of_member};
use crate::fake::values::{items, text};

const RESERVED: &str = "true false null in as break const continue else for function if import let loop package namespace return var void while";

/// `self`, and `oldSelf` if there is one.
pub(super) fn variables(place: &Place<'_>, old_is_optional: bool) -> Vec<(&'static str, Cel)> {
    let Place { value, schema, .. } = place;
    let mut old = place.old.map(|old| {
        let mut old = old.clone();
        align(&mut old, value, schema);
        typed(&old, schema)
    });
    if old_is_optional {
        old = Some(Cel::Opaque(Arc::new(old.map_or(OptionalValue::none(), OptionalValue::of))));
    }
    [("self", typed(value, schema))].into_iter().chain(old.map(|it| ("oldSelf", it))).collect()
}

/// Sets and keyed lists are equal in any order, so those in `old` take the order of `new`.
fn align(old: &mut Value, new: &Value, schema: &Value) {
    for (key, member) in old.as_object_mut().into_iter().flatten() {
        of_member(schema, key).inspect(|inner| align(member, &new[key], inner));
    }
    let Some(list) = old.as_array_mut().filter(|it| it.len() == items(new).len()) else { return };
    if is_unordered(schema) {
        list.sort_by_cached_key(|old| {
            items(new).iter().position(|it| is_same_item(it, old, schema))
        });
    }
    list.iter_mut().zip(items(new)).for_each(|(old, new)| align(old, new, &schema["items"]));
}

fn typed(value: &Value, schema: &Value) -> Cel {
    match value {
        Value::Null => Cel::Null,
        Value::Bool(it) => Cel::Bool(*it),
        Value::Number(number) => {
            let float = number.as_f64().unwrap_or_default();
            match text(&schema["type"]) {
                "number" => Cel::Float(float),
                "integer" => Cel::Int(number.as_i64().unwrap_or(float as i64)),
                _ => number.as_i64().map_or(Cel::Float(float), Cel::Int),
            }
        }
        Value::String(it) => formatted(it, text(&schema["format"])).unwrap_or(it.as_str().into()),
        Value::Array(list) => {
            Cel::List(Arc::new(list.iter().map(|it| typed(it, &schema["items"])).collect()))
        }
        Value::Object(members) => {
            let mut fields = HashMap::new();
            for (key, member) in members {
                let value = typed(member, of_member(schema, key).unwrap_or(&Value::Null));
                if schema["properties"].get(key).is_none() {
                    fields.insert(key.clone(), value);
                } else if !member.is_null() {
                    // A reserved word may be written plainly too.
                    if RESERVED.split(' ').any(|word| word == key) {
                        fields.insert(format!("__{key}__"), value.clone());
                    }
                    fields.insert(escaped(key), value);
                }
            }
            fields.into()
        }
    }
}

fn formatted(text: &str, format: &str) -> Option<Cel> {
    match format {
        "date-time" => text.parse().ok().map(Cel::Timestamp),
        "date" => format!("{text}T00:00:00Z").parse().ok().map(Cel::Timestamp),
        "duration" => functions::duration(Arc::new(text.into())).ok(),
        "byte" => BASE64_STANDARD.decode(text).ok().map(|it| Cel::Bytes(Arc::new(it))),
        _ => None,
    }
}

fn escaped(key: &str) -> String {
    let key = key.replace("__", "__underscores__");
    key.replace('.', "__dot__").replace('-', "__dash__").replace('/', "__slash__")
}
