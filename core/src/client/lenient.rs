//! What kubectl reads is read here too, although kube's types are stricter than Go's.

use serde::de::DeserializeOwned;
use serde_json::Value;

/// Members that we never read, and in which kube's types take only certain values.
const UNREAD: [&str; 4] = ["apiVersion", "kind", "metadata", "status"];

/// Decodes a `Status` or a discovery document.
pub(super) fn decode<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    let mut members: serde_json::Map<String, Value> = serde_json::from_str(text)?;
    members.retain(|key, _| !UNREAD.contains(&key.as_str()));
    let mut tree = Value::Object(members);
    drop_nulls(&mut tree, &[]);
    serde_json::from_value(tree)
}

/// Go writes an empty list as null, and reads a null as absent. Members in `verbatim` keep theirs.
pub(super) fn drop_nulls(tree: &mut Value, verbatim: &[&str]) {
    match tree {
        Value::Object(members) => {
            members.retain(|_, value| !value.is_null());
            let others = members.iter_mut().filter(|(key, _)| !verbatim.contains(&key.as_str()));
            others.for_each(|(_, value)| drop_nulls(value, verbatim));
        }
        Value::Array(items) => {
            items.retain(|item| !item.is_null());
            items.iter_mut().for_each(|item| drop_nulls(item, verbatim));
        }
        _ => {}
    }
}
