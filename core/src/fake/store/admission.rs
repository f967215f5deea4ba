//! What the server does to a body before it stores it: decoding, pruning and defaults.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use super::ObjectRef;
use super::built_in::set_defaults;
use crate::fake::go_types::{Decoder, GoType, make_whole};
use crate::fake::kinds::ServedKind;
use crate::fake::schema::{self, Problem};
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::values::{items, text};

const TEXT_MAPS: [&str; 2] = ["labels", "annotations"];

/// Checks the shape that all else relies on.
pub(super) fn check_shape(body: &Value, kind: &ServedKind) -> ApiResult<()> {
    let metadata = &body["metadata"];
    let field = match body {
        Value::Object(_) if metadata.is_object() || metadata.is_null() => return Ok(()),
        Value::Object(_) => "metadata",
        _ => "the body",
    };
    Err(undecodable(kind, (field.into(), "must be an object".into())))
}

fn undecodable(kind: &ServedKind, (field, problem): Problem) -> Refusal {
    Refusal::new(400, format!("cannot be handled as a {}: {field} {problem}", kind.name))
}

/// Reads a body as the server's Go types do. Those of a custom kind know only its metadata.
pub(super) fn decode(body: &mut Value, kind: &ServedKind, decoder: &mut Decoder) -> ApiResult<()> {
    check_shape(body, kind)?;
    if kind.schema.is_none() {
        return decoder.decode(body, kind.go_type).map_err(|it| undecodable(kind, it));
    }
    make_whole(body);
    let metadata = || "metadata".to_owned();
    let decoded = decoder.decode_inner(&mut body["metadata"], GoType::metadata(), metadata);
    decoded.map_err(|it| undecodable(kind, it))
}

/// Brings a decoded body to the form in which it is stored. Returns the fields that it pruned.
pub(super) fn normalize(
    body: &mut Value,
    ObjectRef { kind, name, .. }: &ObjectRef,
    applied: bool,
) -> ApiResult<Vec<String>> {
    let mut unknown = Vec::new();
    if let Some(schema) = &kind.schema {
        schema::normalize(body, schema, "", applied, &mut unknown);
        return Ok(unknown);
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
    set_defaults(body, &kind.name);
    // A default may be a struct, with fields that always show.
    *body = kind.complete(body.take());
    Ok(unknown)
}

pub(super) fn decoded(value: &Value) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(text(value)).ok()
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
        "Node" => body["status"].clone(),
        "PersistentVolume" => json!({ "phase": "Pending", "lastPhaseTransitionTime": super::timestamp() }),
        "CustomResourceDefinition" => {
            let holds = |name| json!({ "type": name, "status": "True", "reason": name, "message": "" });
            let stored = items(&body["spec"]["versions"]).iter().filter(|it| it["storage"] == true);
            let stored: Vec<_> = stored.map(|it| &it["name"]).collect();
            json!({ "acceptedNames": body["spec"]["names"], "storedVersions": stored, "conditions": [holds("NamesAccepted"), holds("Established")] })
        }
        _ => json!({}),
    })
}
