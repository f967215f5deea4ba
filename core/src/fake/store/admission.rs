//! What the server does to a body before it stores it: decoding, pruning and defaults.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use super::ObjectRef;
use super::built_in::set_defaults;
use crate::fake::kinds::{DEFINITIONS, ServedKind};
use crate::fake::schema;
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::values::{items, text};

const TEXT_MAPS: [&str; 5] = ["labels", "annotations", "data", "binaryData", "stringData"];
const TEXTS: [&str; 5] = ["name", "generateName", "namespace", "uid", "resourceVersion"];
const OTHER_METADATA: [&str; 10] = [
    "labels",
    "annotations",
    "finalizers",
    "ownerReferences",
    "managedFields",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "selfLink",
];

/// Checks the shape that all else relies on.
pub(super) fn check_shape(body: &Value, kind: &ServedKind) -> ApiResult<()> {
    let metadata = &body["metadata"];
    let holds_text = |map: &Value| {
        map.is_null()
            || map
                .as_object()
                .is_some_and(|it| it.values().all(|it| it.is_string() || it.is_null()))
    };
    let list_of = |name: &str, fits: fn(&Value) -> bool| {
        metadata[name].is_null() || metadata[name].as_array().is_some_and(|it| it.iter().all(fits))
    };
    let has_data = ["configmaps", "secrets"].contains(&&*kind.resource());
    let maps = TEXT_MAPS
        .into_iter()
        .filter(|it| !holds_text(&metadata[it]) || has_data && !holds_text(&body[it]));
    let texts = TEXTS.into_iter().filter(|it| !metadata[it].is_null() && !metadata[it].is_string());
    let sections =
        ["metadata", "spec", "status"].into_iter().take(if kind.schema.is_some() { 1 } else { 3 });
    let wrong = maps
        .chain(texts)
        .chain(sections.filter(|it| !body[it].is_null() && !body[it].is_object()))
        .chain(
            ["immutable"]
                .into_iter()
                .filter(|it| has_data && !body[it].is_null() && !body[it].is_boolean()),
        )
        .next();
    let wrong = wrong.or((!list_of("finalizers", Value::is_string)).then_some("finalizers"));
    match wrong.or((!list_of("ownerReferences", Value::is_object)).then_some("ownerReferences")) {
        None if body.is_object() => Ok(()),
        wrong => {
            let field = wrong.unwrap_or("the body");
            Err(Refusal::new(
                400,
                format!("cannot be handled as a {}: {field} is of the wrong type", kind.name),
            ))
        }
    }
}

/// Brings a body to the form in which it is stored. Returns the unknown fields that it dropped.
pub(super) fn normalize(
    body: &mut Value,
    ObjectRef { kind, name, .. }: &ObjectRef,
    applied: bool,
) -> ApiResult<Vec<String>> {
    check_shape(body, kind)?;
    let mut unknown = Vec::new();
    let mut prune = |value: &mut Value, prefix: &str, known: &[&[&str]]| {
        let Some(members) = value.as_object_mut() else { return };
        members.retain(|key, _| {
            let is_known = known.iter().any(|it| it.contains(&key.as_str()));
            unknown.extend((!is_known).then(|| format!("{prefix}{key}")));
            is_known
        });
    };
    prune(&mut body["metadata"], "metadata.", &[&TEXTS, &OTHER_METADATA]);
    if let Some(schema) = &kind.schema {
        schema::normalize(body, schema, "", applied, &mut unknown);
        tidy(&mut body["metadata"]);
        return Ok(unknown);
    }
    if let Some(sections) = sections(kind) {
        prune(body, "", &[&["apiVersion", "kind", "metadata"], sections]);
    }
    let encoded = &body[if kind.name == "Secret" { "data" } else { "binaryData" }];
    if encoded.as_object().into_iter().flatten().any(|(_, it)| decoded(it).is_none()) {
        let message = format!("cannot be handled as a {}: illegal base64 data", kind.name);
        return Err(Refusal::new(400, message));
    }
    match kind.name.as_str() {
        "Secret" => {
            let plain =
                body.as_object_mut().and_then(|it| it.remove("stringData")).unwrap_or_default();
            for (key, value) in plain.as_object().into_iter().flatten() {
                body["data"][key] = BASE64_STANDARD.encode(text(value)).into();
            }
            default(&mut body["type"], "Opaque");
        }
        "Namespace" => {
            body["metadata"]["labels"]["kubernetes.io/metadata.name"] = name.as_str().into()
        }
        "CustomResourceDefinition" if body["spec"]["names"].is_object() => {
            let names = &mut body["spec"]["names"];
            let kind = text(&names["kind"]).to_owned();
            default(&mut names["singular"], kind.to_lowercase());
            default(&mut names["listKind"], kind + "List");
        }
        _ => {}
    }
    tidy(if kind.resource() == DEFINITIONS { &mut body["metadata"] } else { body });
    set_defaults(body, &kind.name);
    Ok(unknown)
}

/// The top-level fields of a built-in kind, where the fake knows them all.
fn sections(kind: &ServedKind) -> Option<&'static [&'static str]> {
    match kind.name.as_str() {
        "ConfigMap" => Some(&["data", "binaryData", "immutable"]),
        "Secret" => Some(&["data", "stringData", "type", "immutable"]),
        "Lease" | "LimitRange" | "NetworkPolicy" => Some(&["spec"]),
        _ => kind.has_status.then_some(&["spec", "status"]),
    }
}

/// Go's decoder skips line breaks, which `base64` on a command line puts in.
pub(super) fn decoded(value: &Value) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(text(value).replace(['\r', '\n'], "")).ok()
}

fn default(field: &mut Value, value: impl Into<Value>) {
    if field.is_null() {
        *field = value.into();
    }
}

/// Go's types leave out what is null, and lists and maps of text that are empty.
pub(super) fn tidy(value: &mut Value) {
    value.as_array_mut().into_iter().flatten().for_each(tidy);
    let Some(members) = value.as_object_mut() else { return };
    members.retain(|key, value| {
        if TEXT_MAPS.contains(&key.as_str()) {
            value
                .as_object_mut()
                .into_iter()
                .flat_map(Map::values_mut)
                .for_each(|it| default(it, ""));
            return value.as_object().is_none_or(|it| !it.is_empty()) && !value.is_null();
        }
        tidy(value);
        !value.is_null() && value.as_array().is_none_or(|it| !it.is_empty())
    });
}

/// The status that a new object starts with.
pub(super) fn first_status(body: &Value, kind: &ServedKind) -> Option<Value> {
    kind.schema.is_none().then(|| match kind.name.as_str() {
        "Pod" => json!({ "phase": "Pending" }),
        "Namespace" => json!({ "phase": "Active" }),
        "CustomResourceDefinition" => {
            let holds = |name| json!({ "type": name, "status": "True", "reason": name, "message": "" });
            let stored = items(&body["spec"]["versions"]).iter().filter(|it| it["storage"] == true);
            let stored: Vec<_> = stored.map(|it| &it["name"]).collect();
            json!({ "acceptedNames": body["spec"]["names"], "storedVersions": stored, "conditions": [holds("NamesAccepted"), holds("Established")] })
        }
        _ => json!({}),
    })
}
