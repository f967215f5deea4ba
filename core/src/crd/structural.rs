//! Turns a JSON Schema into a structural one, which is all that a CRD takes.
//! <https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/#specifying-a-structural-schema>

use serde_json::{Value, json};

use super::flatten::{INT_OR_STRING, flatten};
use super::{Node, forbid_null, refusal, set_required, type_of};
use crate::Result;

pub(super) const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
const LIST_TYPE: &str = "x-kubernetes-list-type";
const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
const MAP_TYPE: &str = "x-kubernetes-map-type";

/// The keywords that mean the same in a CRD, apart from Kubernetes' own.
const KEPT: &str = "type description default nullable enum required anyOf oneOf minimum maximum \
    multipleOf minLength maxLength minItems maxItems minProperties maxProperties";
const EXTENSIONS: [&str; 6] = [
    PRESERVE,
    LIST_TYPE,
    LIST_KEYS,
    MAP_TYPE,
    "x-kubernetes-validations",
    "x-kubernetes-embedded-resource",
];
/// To drop one of these would let in objects that the type refuses.
const REFUSED: &str = "not if contains patternProperties dependentRequired dependentSchemas \
    dependencies $dynamicRef";
/// Those that the server reads as JSON Schema does. Its `duration` is another.
const FORMATS: &str = "int32 int64 float double byte date date-time uri email hostname ipv4 ipv6 cidr mac uuid password";

/// The schema of a whole object, without the fields that the server itself describes.
pub(super) fn root(document: &Value) -> Result<Value> {
    let mut followed = vec!["#".to_owned()];
    let mut flat = Value::Object(flatten(document, document, "", &mut followed)?);
    for name in ["apiVersion", "kind", "metadata"] {
        flat.get_mut("properties").and_then(Value::as_object_mut).map(|it| it.remove(name));
        set_required(&mut flat, name, false);
    }
    let mut schema = convert(document, &flat, "", &followed)?;
    if schema["type"] != "object" || schema.get("additionalProperties").is_some() {
        return Err(refusal("", "is not an object with fields"));
    }
    forbid_null(&mut schema);
    schema.as_object_mut().map(|it| it.remove("default"));
    Ok(schema)
}

fn convert(document: &Value, schema: &Value, path: &str, above: &[String]) -> Result<Value> {
    let mut followed = above.to_vec();
    let node = flatten(document, schema, path, &mut followed)?;
    if let Some(keyword) = REFUSED.split(' ').find(|it| node.contains_key(*it)) {
        return Err(refusal(path, format!("uses `{keyword}`, which a CRD cannot express"))
            .advice("use a CEL rule"));
    }
    let mut out = Value::Object(constraints(&node, path)?);
    let child =
        |schema: &Value, step: &str| convert(document, schema, &format!("{path}{step}"), &followed);
    let has_fields = node.contains_key("properties") || node.contains_key("additionalProperties");
    let is_int_or_string = node.get(INT_OR_STRING) == Some(&json!(true))
        || node.get("format").is_some_and(|it| it == "int-or-string");
    match type_of(&node).or(has_fields.then_some("object")) {
        _ if is_int_or_string => {
            out.as_object_mut().map(|it| it.remove("type"));
            out[INT_OR_STRING] = true.into();
            out["anyOf"] = json!([{ "type": "integer" }, { "type": "string" }]);
        }
        Some("object") => object(&node, &mut out, path, child)?,
        Some("array") => array(&node, &mut out, path, child)?,
        Some("string" | "integer" | "number" | "boolean") => {}
        Some(other) => {
            return Err(refusal(path, format!("has the type {other}, which a CRD lacks")));
        }
        None => {
            out[PRESERVE] = true.into();
            out["nullable"] = true.into();
        }
    }
    Ok(out)
}

/// All that `node` says of a value, but for its children.
fn constraints(node: &Node, path: &str) -> Result<Node> {
    let is_kept = |key: &str| KEPT.split(' ').chain(EXTENSIONS).any(|it| it == key);
    let says_nothing = |key: &str, value: &Value| {
        value.is_null() || (key != "default" && (*value == false || *value == json!([])))
    };
    let kept = node.iter().filter(|(key, value)| is_kept(key) && !says_nothing(key, value));
    let mut out: Node = kept.map(|(key, value)| (key.clone(), value.clone())).collect();
    for (bound, exclusive, sign) in
        [("minimum", "exclusiveMinimum", 1.0), ("maximum", "exclusiveMaximum", -1.0)]
    {
        let Some(limit) = node.get(exclusive).filter(|it| **it != false) else { continue };
        if let Some(number) = limit.as_f64() {
            if node.get(bound).and_then(Value::as_f64).is_some_and(|it| it * sign > number * sign) {
                continue;
            }
            out.insert(bound.into(), limit.clone());
        }
        out.insert(exclusive.into(), true.into());
    }
    let is_base64 = node.get("contentEncoding").is_some_and(|it| it == "base64");
    let format = if is_base64 { Some("byte") } else { node.get("format").and_then(Value::as_str) };
    let format = format.filter(|name| FORMATS.split(' ').any(|it| it == *name));
    out.extend(format.map(|it| ("format".into(), it.into())));
    if let Some(pattern) = node.get("pattern").and_then(Value::as_str) {
        match beyond_re2(pattern) {
            None => _ = out.insert("pattern".into(), pattern.into()),
            // Libraries spell a format out as a pattern too.
            Some(_) if format.is_some() => {}
            Some(what) => {
                return Err(refusal(
                    path,
                    format!("has a pattern with {what}, which the server's RE2 lacks"),
                ));
            }
        }
    }
    // The server matches null to no `enum`, even one that lists it. Without `nullable` it drops the null.
    if let Some(Value::Array(values)) = out.get_mut("enum") {
        values.retain(|it| !it.is_null());
        out.remove("nullable");
    }
    Ok(out)
}

/// <https://github.com/google/re2/wiki/Syntax>
fn beyond_re2(pattern: &str) -> Option<&'static str> {
    let mut is_in_class = false;
    let mut rest = pattern.chars();
    while let Some(next) = rest.next() {
        let looks_around =
            || ["?=", "?!", "?<=", "?<!"].iter().any(|it| rest.as_str().starts_with(it));
        match next {
            '(' if !is_in_class && looks_around() => return Some("a lookahead or lookbehind"),
            '[' | ']' => is_in_class = next == '[',
            '\\' => match rest.next()? {
                '1'..='9' | 'k' if !is_in_class => return Some("a backreference"),
                'u' => return Some("a \\u escape"),
                'Z' => return Some("\\Z"),
                _ => {}
            },
            _ => {}
        }
    }
    None
}

fn object(
    node: &Node,
    out: &mut Value,
    path: &str,
    child: impl Fn(&Value, &str) -> Result<Value>,
) -> Result<()> {
    out["type"] = "object".into();
    let declared = node.get("properties").and_then(Value::as_object);
    for (name, schema) in declared.into_iter().flatten() {
        out["properties"][name] = child(schema, &format!(".{name}"))?;
    }
    let values = match node.get("additionalProperties") {
        Some(Value::Bool(false)) => return Ok(()),
        None if declared.is_some() => return Ok(()),
        values => child(values.unwrap_or(&json!(true)), ".*")?,
    };
    let keys = node.get("propertyNames").map(|it| {
        let mut keys = it.clone();
        keys.as_object_mut().map(|it| it.entry("type").or_insert("string".into()));
        child(&keys, ".*")
    });
    let keys = keys.transpose()?.unwrap_or_default();
    if let Some(names) = keys["enum"].as_array() {
        names
            .iter()
            .filter_map(Value::as_str)
            .for_each(|it| out["properties"][it] = values.clone());
    } else if ["pattern", "minLength", "maxLength"].iter().any(|it| keys.get(it).is_some()) {
        return Err(
            refusal(path, "limits its keys, which a CRD cannot express").advice("use a CEL rule")
        );
    } else if values == json!({ PRESERVE: true, "nullable": true }) {
        out[PRESERVE] = true.into();
    } else if out.get("properties").is_some() {
        return Err(refusal(
            path,
            "has both fields and typed extra keys, which a CRD cannot express",
        ));
    } else {
        out["additionalProperties"] = values;
    }
    Ok(())
}

fn array(
    node: &Node,
    out: &mut Value,
    path: &str,
    child: impl Fn(&Value, &str) -> Result<Value>,
) -> Result<()> {
    let listed = ["prefixItems", "items"].iter().filter_map(|it| node.get(*it));
    let listed =
        listed.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
    let mut schemas =
        listed.filter(|it| **it != false).map(|it| child(it, "[]")).collect::<Result<Vec<_>>>()?;
    schemas.dedup();
    if schemas.len() > 1 {
        return Err(refusal(path, "is a tuple of several types, which a CRD cannot express"));
    }
    let mut items = schemas.pop().map_or_else(|| child(&json!(true), "[]"), Ok)?;
    if let Some(keys) = out.get(LIST_KEYS).and_then(Value::as_array).cloned() {
        out[LIST_TYPE] = "map".into();
        forbid_null(&mut items);
        for key in keys.iter().filter_map(Value::as_str) {
            let field = items.get_mut("properties").and_then(|it| it.get_mut(key));
            let field = field
                .filter(|it| it["type"] != "object" && it["type"] != "array")
                .ok_or_else(|| {
                    refusal(
                        path,
                        format!("is keyed by {key:?}, which is no scalar field of its items"),
                    )
                })?;
            forbid_null(field);
            // The server wants each key to be required or to have a default.
            if field.get("default").is_none() {
                set_required(&mut items, key, true);
            }
        }
    } else if node.get("uniqueItems") == Some(&json!(true))
        || out.get(LIST_TYPE).is_some_and(|it| it == "set")
    {
        out[LIST_TYPE] = "set".into();
        forbid_null(&mut items);
        if items["type"] == "object" {
            items[MAP_TYPE] = "atomic".into();
        }
    }
    out["items"] = items;
    Ok(())
}
