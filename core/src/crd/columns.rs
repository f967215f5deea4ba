//! Printer columns and the scale subresource, whose paths the server does not check against the schema.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Error, Result};

const TYPES: [&str; 5] = ["string", "integer", "number", "boolean", "date"];

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Column {
    name: String,
    json_path: String,
    r#type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    priority: Option<i32>,
}

impl Column {
    pub(super) fn checked(&self, root: &Value) -> Result<Value> {
        let what = format!("the column {:?}", self.name);
        let field = field_at(root, &self.json_path, &what)?;
        let inferred = match field["type"].as_str() {
            _ if field["format"] == "date-time" => "date",
            _ if [".metadata.creationTimestamp", ".metadata.deletionTimestamp"]
                .contains(&&*self.json_path) =>
            {
                "date"
            }
            _ if self.json_path == ".metadata.generation" => "integer",
            Some(name) if TYPES.contains(&name) => name,
            _ => "string",
        };
        let name = self.r#type.as_deref().unwrap_or(inferred);
        if !TYPES.contains(&name) {
            return Err(Error::invalid(format!("{what} has the type {name:?}"))
                .advice(format!("use one of {}", TYPES.join(", "))));
        }
        Ok(json!(Self { r#type: Some(name.into()), ..self.clone() }))
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Scale {
    spec_replicas_path: String,
    status_replicas_path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    label_selector_path: Option<String>,
}

impl Scale {
    pub(super) fn checked(&self, root: &Value) -> Result<Value> {
        let counts =
            [&self.spec_replicas_path, &self.status_replicas_path].map(|it| (it, "integer"));
        let selector = self.label_selector_path.iter().map(|it| (it, "string"));
        for (path, expected) in counts.into_iter().chain(selector) {
            let found = field_at(root, path, "scale")?["type"].as_str();
            if found.is_some_and(|it| it != expected && (it, expected) != ("number", "integer")) {
                return Err(Error::invalid(format!("scale needs {path} to be of type {expected}")));
            }
        }
        Ok(json!(self))
    }
}

/// The schema of the field at a JSONPath, or null where the type leaves that open.
fn field_at<'a>(root: &'a Value, path: &str, what: &str) -> Result<&'a Value> {
    let missing =
        || Error::invalid(format!("{what} reads {path:?}, which is not a field of the type"));
    let mut rest =
        path.strip_prefix('.').ok_or_else(|| missing().advice("start the path with a dot"))?;
    let mut schema = root;
    while !rest.is_empty() {
        let (name, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        let is_servers =
            std::ptr::eq(schema, root) && ["metadata", "kind", "apiVersion"].contains(&name);
        if is_servers || name.is_empty() || name.contains(['\\', '*']) {
            return Ok(&Value::Null);
        }
        schema = match schema["properties"].get(name).or(schema.get("additionalProperties")) {
            Some(field) => field,
            None if schema["x-kubernetes-preserve-unknown-fields"] == true => {
                return Ok(&Value::Null);
            }
            None => return Err(missing()),
        };
        rest = after;
        while rest.starts_with('[') {
            let Some(items) = schema.get("items") else { return Ok(&Value::Null) };
            schema = items;
            rest = rest.split_once(']').ok_or_else(missing)?.1;
        }
        rest = rest.strip_prefix('.').unwrap_or(rest);
    }
    Ok(schema)
}
