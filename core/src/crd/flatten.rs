//! Reduces one level of a JSON Schema to a single type: no reference, `allOf` or union is left.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::{Node, refusal, type_of};
use crate::Result;

pub(super) const INT_OR_STRING: &str = "x-kubernetes-int-or-string";

/// One level of `schema`. Each reference that it follows in `document` joins `followed`, which
/// holds those of the levels above.
pub(super) fn flatten(
    document: &Value,
    schema: &Value,
    path: &str,
    followed: &mut Vec<String>,
) -> Result<Node> {
    let mut node = match schema {
        Value::Object(node) => node.clone(),
        Value::Bool(true) => Node::new(),
        _ => return Err(refusal(path, "has a schema that allows no value")),
    };
    let mut parts = Vec::new();
    if let Some(Value::String(reference)) =
        node.remove("$ref").or_else(|| node.remove("$recursiveRef"))
    {
        if followed.contains(&reference) {
            return Err(refusal(path, "is recursive, which a CRD cannot express")
                .advice("give it a type that holds any JSON"));
        }
        let pointer =
            reference.strip_prefix('#').map(|it| percent_decode_str(it).decode_utf8_lossy());
        let target = pointer.and_then(|it| document.pointer(&it)).ok_or_else(|| {
            refusal(path, format!("refers to {reference:?}, which is not in its schema"))
        })?;
        followed.push(reference);
        parts.push(flatten(document, target, path, followed)?);
    }
    if let Some(Value::Array(all)) = node.remove("allOf") {
        parts.extend(siblings(document, &all, path, followed)?);
    }
    for keyword in ["anyOf", "oneOf"] {
        // Such as "exactly one of these fields", which a CRD takes as it is.
        let only_requires =
            |it: &Value| it.as_object().is_some_and(|it| it.keys().eq(["required"]));
        if let Some(Value::Array(all)) = node.get(keyword)
            && !all.iter().all(only_requires)
        {
            parts.push(union(siblings(document, all, path, followed)?, path)?);
            node.remove(keyword);
        }
    }
    settle_type(&mut node, path)?;
    parts.into_iter().try_fold(node, |node, part| merge(node, part, path))
}

/// Two of them may share a reference without being recursive.
fn siblings(
    document: &Value,
    schemas: &[Value],
    path: &str,
    followed: &mut Vec<String>,
) -> Result<Vec<Node>> {
    let above = followed.clone();
    let sibling = |schema| {
        let mut own = above.clone();
        let node = flatten(document, schema, path, &mut own);
        followed.extend(own.drain(above.len()..));
        node
    };
    schemas.iter().map(sibling).collect()
}

/// Gives `node` one `type`, from a list of them or from its values.
fn settle_type(node: &mut Node, path: &str) -> Result<()> {
    if let Some(value) = node.remove("const") {
        node.insert("enum".into(), json!([value]));
    }
    let types: Vec<Value> = match (node.remove("type"), node.get("enum")) {
        (Some(Value::Array(types)), _) => types,
        (Some(name), _) => vec![name],
        (None, Some(Value::Array(values))) => {
            values.iter().map(|it| type_name(it).into()).collect()
        }
        (None, _) => return Ok(()),
    };
    let branches = types.into_iter().map(|it| Node::from_iter([("type".into(), it)]));
    node.extend(union(branches.collect(), path)?);
    Ok(())
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(it) if it.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn union(mut branches: Vec<Node>, path: &str) -> Result<Node> {
    let is_null = |it: &Node| type_of(it) == Some("null");
    if branches.iter().all(is_null) {
        return Ok(Node::from_iter([("type".into(), "null".into())]));
    }
    let is_nullable =
        branches.iter().any(|it| is_null(it) || it.get("nullable") == Some(&json!(true)));
    branches.retain(|it| !is_null(it));
    branches.dedup();
    let mut node = if branches.len() == 1 { branches.remove(0) } else { widen(&branches, path)? };
    if is_nullable {
        node.insert("nullable".into(), true.into());
    }
    Ok(node)
}

/// The one type that holds the values of several.
fn widen(branches: &[Node], path: &str) -> Result<Node> {
    if branches.iter().any(Node::is_empty) {
        return Ok(Node::new());
    }
    let name =
        |it| type_of(it).unwrap_or(if it.contains_key(INT_OR_STRING) { "integer" } else { "any" });
    let mut types: Vec<_> = branches.iter().map(name).collect();
    types.extend(branches.iter().any(|it| it.contains_key(INT_OR_STRING)).then_some("string"));
    types.sort_unstable();
    types.dedup();
    let mut node = Node::new();
    match types[..] {
        ["integer", "string"] => node.insert(INT_OR_STRING.into(), true.into()),
        ["integer", "number"] => node.insert("type".into(), "number".into()),
        [only @ ("string" | "integer" | "number" | "boolean")] => {
            node.insert("type".into(), only.into())
        }
        _ => {
            let of = if types.len() == 1 { "several types".into() } else { types.join(" and ") };
            return Err(refusal(path, format!("is a union of {of}, which a CRD cannot express"))
                .advice("give each choice an optional field of its own"));
        }
    };
    let listed: Option<Vec<_>> = branches.iter().map(|it| it.get("enum")?.as_array()).collect();
    if let Some(listed) = listed {
        node.insert("enum".into(), listed.into_iter().flatten().cloned().collect());
    } else if branches.len() == 2 && node.contains_key(INT_OR_STRING) {
        // Each of these binds only the values of its own type.
        let bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
        let binds = |key: &str| {
            bounds.contains(&key) || ["minLength", "maxLength", "pattern"].contains(&key)
        };
        node.extend(branches.iter().flat_map(Node::clone).filter(|(key, _)| binds(key)));
    }
    Ok(node)
}

/// Both at once. Where they say the same kind of thing, `node` wins.
fn merge(mut node: Node, part: Node, path: &str) -> Result<Node> {
    if let (Some(own), Some(other)) = (type_of(&node), type_of(&part))
        && own != other
    {
        return Err(refusal(path, format!("is both {own} and {other}")));
    }
    for (key, value) in part {
        match (key.as_str(), node.get_mut(&key), value) {
            ("properties", Some(Value::Object(own)), Value::Object(more)) => {
                for (name, it) in more {
                    match own.get_mut(&name) {
                        Some(first) if *first != it => {
                            *first = serde_json::json!({ "allOf": [first.take(), it] });
                        }
                        Some(_) => {}
                        None => _ = own.insert(name, it),
                    }
                }
            }
            (
                "required" | "x-kubernetes-validations",
                Some(Value::Array(own)),
                Value::Array(mut more),
            ) => {
                more.retain(|it| !own.contains(it));
                own.extend(more);
            }
            (_, Some(_), _) => {}
            (_, None, value) => _ = node.insert(key, value),
        }
    }
    Ok(node)
}
