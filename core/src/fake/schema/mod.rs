//! Prunes, defaults and checks a custom resource by its CRD's schema.
//!
//! A rule that cannot be checked here never refuses an object, and [`unchecked`] names it.

mod checking;
mod formats;
mod patterns;
mod pruning;

use serde_json::Value;

pub(super) use self::checking::{check, unchecked};
pub(super) use self::pruning::normalize;

/// A field's path, and what is wrong with it.
pub(super) type Problem = (String, String);

pub(super) fn require(holds: bool, field: &str, problem: &str) -> Result<(), Problem> {
    if holds { Ok(()) } else { Err((field.to_owned(), problem.to_owned())) }
}

/// The schema of the member `key`, if the schema has one.
pub(super) fn of_member<'a>(schema: &'a Value, key: &str) -> Option<&'a Value> {
    schema["properties"].get(key).or(schema.get("additionalProperties"))
}

fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") }
}
