//! Prunes, defaults and checks a custom resource by its CRD's schema.
//!
//! A rule that cannot be checked here never refuses an object, and [`unchecked`] names it.

mod cel;
mod checking;
mod formats;
mod memo;
mod patterns;
mod pruning;

use serde_json::Value;

pub(super) use self::cel::{check_rules, check_syntax};
pub(super) use self::checking::{check_change, unchecked};
pub(super) use self::pruning::{fill_defaults, normalize};
use super::values::{items, text};

/// A field's path, and what is wrong with it.
pub(super) type Problem = (String, String);

pub(super) fn require(holds: bool, field: &str, problem: &str) -> Result<(), Problem> {
    if holds { Ok(()) } else { Err((field.to_owned(), problem.to_owned())) }
}

/// The schema of the member `key`, if the schema has one.
pub(super) fn of_member<'a>(schema: &'a Value, key: &str) -> Option<&'a Value> {
    schema["properties"].get(key).or(schema.get("additionalProperties"))
}

/// Whether a list is a set or has keys.
fn is_unordered(list: &Value) -> bool {
    ["set", "map"].contains(&text(&list["x-kubernetes-list-type"]))
}

/// Whether two items of a list with this schema have one key, or else are equal.
fn is_same_item(a: &Value, b: &Value, list: &Value) -> bool {
    match text(&list["x-kubernetes-list-type"]) {
        "map" => {
            items(&list["x-kubernetes-list-map-keys"]).iter().map(text).all(|key| a[key] == b[key])
        }
        _ => a == b,
    }
}

/// What an item was before the write. The server can tell only in a keyed list.
fn earlier_item<'a>(item: &Value, old: Option<&'a Value>, list: &Value) -> Option<&'a Value> {
    let old = old.filter(|_| list["x-kubernetes-list-type"] == "map")?;
    items(old).iter().find(|it| is_same_item(it, item, list))
}

fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") }
}
