//! Changes to a primary's `spec`, derived from the schema of its CRD.

use serde_json::{Map, Value, json};

use super::journal::Known;
use crate::fake::values::{items, text};
use crate::fake::{DEFINITIONS, StoredObject};

/// An embedded Kubernetes type has thousands of fields below this.
const MAX_DEPTH: usize = 4;
const WORD: &str = "changed";

#[derive(Clone)]
pub(super) struct SpecChange {
    /// As in `spec.replicas=4`.
    pub name: String,
    /// The same for another primary with other values.
    pub case: String,
    pub spec: Value,
}

/// Each field set, changed and removed. The server refuses those that break a rule.
pub(super) fn of(primary: &StoredObject, objects: &[Known]) -> Vec<SpecChange> {
    let mut all = objects.iter().map(|it| &it.object);
    let definition = all.find(|it| it.resource == DEFINITIONS && it.key == primary.resource);
    let versions = definition.iter().flat_map(|it| items(&it.body["spec"]["versions"]));
    let version = versions.filter(|it| {
        text(&primary.body["apiVersion"]).ends_with(&format!("/{}", text(&it["name"])))
    });
    let schemas = version.map(|it| &it["schema"]["openAPIV3Schema"]["properties"]["spec"]);
    schemas.flat_map(|schema| changes(schema, &primary.body["spec"], "spec", 0)).collect()
}

/// Each has the whole of the new value at `place` as its `spec`.
fn changes(schema: &Value, value: &Value, place: &str, depth: usize) -> Vec<SpecChange> {
    let named = |(at, new): (usize, Value)| SpecChange {
        name: format!("{place}={new}"),
        case: format!("{place} {at}"),
        spec: new,
    };
    let mut found: Vec<_> = alternatives(schema, value)
        .into_iter()
        .filter(|it| it != value)
        .enumerate()
        .map(named)
        .collect();
    if depth == MAX_DEPTH {
        return found;
    }
    if let Some(first) = items(value).first() {
        for change in changes(&schema["items"], first, &format!("{place}[0]"), depth + 1) {
            let mut all = value.clone();
            all[0] = change.spec;
            found.push(SpecChange { spec: all, ..change });
        }
    }
    let Some(members) = value.as_object() else { return found };
    let declared = schema["properties"].as_object().into_iter().flatten();
    let of_map = members.keys().take(1).filter(|_| schema["additionalProperties"].is_object());
    for (name, inner) in declared.chain(of_map.map(|it| (it, &schema["additionalProperties"]))) {
        let place = format!("{place}.{name}");
        for change in changes(inner, &value[name], &place, depth + 1) {
            let mut all = value.clone();
            all[name] = change.spec;
            found.push(SpecChange { spec: all, ..change });
        }
        let mut without = members.clone();
        if without.remove(name).is_some() && !items(&schema["required"]).contains(&json!(name)) {
            let name = format!("{place} removed");
            found.push(SpecChange { case: name.clone(), name, spec: without.into() });
        }
    }
    found
}

/// What might stand in place of `value` as a whole, which is null if it is absent.
fn alternatives(schema: &Value, value: &Value) -> Vec<Value> {
    match (text(&schema["type"]), value) {
        _ if schema["enum"].is_array() => items(&schema["enum"]).to_vec(),
        ("boolean", _) => vec![true.into(), false.into()],
        ("integer" | "number", _) => {
            let least = schema["minimum"].as_f64().unwrap_or_default().ceil() as i64;
            let next = value.as_f64().map_or(least.max(0), |it| it as i64).saturating_add(1);
            vec![next.into(), least.into()]
        }
        (_, Value::Null) => sample(schema, 0).into_iter().collect(),
        (_, Value::Number(it)) => {
            it.as_i64().map(|it| it.saturating_add(1).into()).into_iter().collect()
        }
        (_, Value::String(it)) => vec![next_text(it).into()],
        (_, Value::Array(all)) => {
            let longer =
                sample(&schema["items"], 0).map(|new| all.iter().cloned().chain([new]).collect());
            longer.into_iter().chain([all[..all.len().saturating_sub(1)].into()]).collect()
        }
        (_, Value::Object(all)) => {
            let with = |new| {
                all.clone()
                    .into_iter()
                    .chain([(WORD.to_owned(), new)])
                    .collect::<Map<_, _>>()
                    .into()
            };
            sample(&schema["additionalProperties"], 0).map(with).into_iter().collect()
        }
        (_, Value::Bool(_)) => Vec::new(),
    }
}

/// Text of the same form: `1Gi` becomes `2Gi`, and `web` becomes `webx`.
fn next_text(given: &str) -> String {
    let Some(at) = given.rfind(|it: char| it.is_ascii_digit()) else { return format!("{given}x") };
    let next = (given.as_bytes()[at] - b'0') % 9 + 1;
    format!("{}{next}{}", &given[..at], &given[at + 1..])
}

/// A small value that fits.
fn sample(schema: &Value, depth: usize) -> Option<Value> {
    let given = [&schema["example"], &schema["enum"][0]].into_iter().find(|it| !it.is_null());
    Some(match text(&schema["type"]) {
        _ if given.is_some() => given?.clone(),
        _ if depth > MAX_DEPTH => return None,
        _ if schema["x-kubernetes-int-or-string"] == true => 1.into(),
        "string" => WORD.into(),
        "boolean" => true.into(),
        "integer" | "number" => {
            (schema["minimum"].as_f64().unwrap_or_default().max(1.0).ceil() as i64).into()
        }
        "array" => json!([sample(&schema["items"], depth + 1)?]),
        "object" if schema["additionalProperties"].is_object() => {
            json!({ WORD: sample(&schema["additionalProperties"], depth + 1)? })
        }
        "object" => {
            let member = |name| {
                Some((text(name).to_owned(), sample(&schema["properties"][text(name)], depth + 1)?))
            };
            items(&schema["required"]).iter().map(member).collect::<Option<Map<_, _>>>()?.into()
        }
        _ => return None,
    })
}
