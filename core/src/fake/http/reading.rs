//! Selecting objects, and listing them.

use std::sync::Arc;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as TOKEN, Engine};
use serde_json::{Value, json};

use super::request::ApiRequest;
use crate::fake::kinds::ServedKind;
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::store::{Store, as_version};
use crate::fake::values::text;
use crate::fake::versions::stored_field;
use crate::selector::{FieldSelector, Selector};

/// Which objects a request selects, and how they are shown.
pub(super) struct ReadScope {
    pub kind: Arc<ServedKind>,
    namespace: String,
    labels: Selector,
    fields: FieldSelector,
    metadata_only: bool,
}

impl ReadScope {
    pub(super) fn of(request: &ApiRequest<'_>) -> ApiResult<Self> {
        let kind = request.target.kind.clone();
        let namespace = request.target.namespace.clone();
        let given = |name| request.parameter(name).unwrap_or_default();
        let bad = |error: crate::Error| Refusal::new(400, error.to_string());
        let fields: FieldSelector = given("fieldSelector").parse().map_err(bad)?;
        let is_known = |it: &&str| {
            ["metadata.name", "metadata.namespace"].contains(it)
                || kind.selectable.iter().any(|known| known == it)
        };
        if let Some(field) = fields.fields().find(|field| !is_known(field)) {
            return Err(Refusal::new(400, format!("field label not supported: {field}")));
        }
        let labels = given("labelSelector").parse().map_err(bad)?;
        Ok(Self { kind, namespace, labels, fields, metadata_only: request.wants_metadata()? })
    }

    pub(super) fn selects(&self, object: &Value) -> bool {
        let value_of = |field: &str| match stored_field(field, &self.kind)
            .split('.')
            .fold(object, |value, key| &value[key])
        {
            Value::Null if field == "spec.unschedulable" => "false".into(),
            value @ (Value::Bool(_) | Value::Number(_)) => value.to_string(),
            value => text(value).to_owned(),
        };
        (self.namespace.is_empty() || object["metadata"]["namespace"] == self.namespace)
            && self.labels.matches_labels(|key| object["metadata"]["labels"][key].as_str())
            && self.fields.matches_fields(value_of)
    }

    pub(super) fn present(&self, object: &Value) -> Value {
        if self.metadata_only {
            return json!({ "kind": "PartialObjectMetadata", "apiVersion": "meta.k8s.io/v1", "metadata": object["metadata"] });
        }
        as_version(object, &self.kind)
    }

    pub(super) fn list(&self, store: &Store, request: &ApiRequest<'_>) -> ApiResult<Value> {
        check_options(request)?;
        let asked = request.number("resourceVersion")?.unwrap_or_default();
        let is_exact = match request.parameter("resourceVersionMatch") {
            None => asked > 0 && request.number("limit")? > Some(0),
            Some(rule) => rule == "Exact",
        };
        let (revision, after) = match request.parameter("continue") {
            Some(_) if asked > 0 => {
                return Err(Refusal::new(
                    400,
                    "specifying resource version is not allowed when using continue",
                ));
            }
            Some(token) => {
                read_token(token).ok_or_else(|| Refusal::new(400, "invalid continue token"))?
            }
            None if asked > store.revision => {
                return Err(Refusal::new(
                    504,
                    format!(
                        "Timeout: Too large resource version: {asked}, current: {}",
                        store.revision
                    ),
                ));
            }
            None if is_exact => (asked, String::new()),
            None => (store.revision, String::new()),
        };
        let all = store.list(&self.kind.stored_as(), revision)?;
        let mut page: Vec<_> =
            all.iter().filter(|(key, it)| **key > after && self.selects(it)).collect();
        let mut metadata = json!({ "resourceVersion": revision.to_string() });
        let limit = request.number("limit")?.filter(|limit| (1..page.len() as u64).contains(limit));
        if let Some(limit) = limit.map(|limit| limit as usize) {
            metadata["continue"] = TOKEN.encode(format!("{revision} {}", page[limit - 1].0)).into();
            if self.labels.is_everything() && self.fields.is_everything() {
                metadata["remainingItemCount"] = (page.len() - limit).into();
            }
            page.truncate(limit);
        }
        let item = |(_, object): (_, &Arc<Value>)| {
            let mut item = self.present(object);
            if let Some(members) =
                item.as_object_mut().filter(|_| self.kind.schema.is_none() && !self.metadata_only)
            {
                members.retain(|key, _| key != "kind" && key != "apiVersion");
            }
            item
        };
        let mut list = json!({ "kind": self.kind.name, "apiVersion": self.kind.api_version(), "metadata": metadata });
        if self.metadata_only {
            list = self.present(&list);
        }
        list["kind"] = format!("{}List", text(&list["kind"])).into();
        list["items"] = page.into_iter().map(item).collect();
        Ok(list)
    }
}

/// Refuses options that contradict each other.
/// <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/apis/meta/internalversion/validation/validation.go>
pub(super) fn check_options(request: &ApiRequest<'_>) -> ApiResult<()> {
    let version = request.parameter("resourceVersion");
    let rule = request.parameter("resourceVersionMatch");
    let initial = request.parameter("sendInitialEvents");
    let token = request.parameter("continue");
    let problem = match (request.verb, rule, initial) {
        (_, None, None) => return Ok(()),
        (_, Some(_), _) if token.is_some() => "resourceVersionMatch is forbidden with continue",
        ("watch", Some("NotOlderThan"), Some(_)) => return Ok(()),
        ("watch", _, Some(_)) => {
            "sendInitialEvents requires setting resourceVersionMatch to NotOlderThan"
        }
        ("watch", ..) => "resourceVersionMatch is forbidden for watch without sendInitialEvents",
        (.., Some(_)) => "sendInitialEvents is forbidden for list",
        _ if version.is_none() => "resourceVersionMatch is forbidden without resourceVersion",
        (_, Some("Exact"), _) if version == Some("0") => "Exact is forbidden for resourceVersion 0",
        (_, Some("Exact" | "NotOlderThan"), _) => return Ok(()),
        _ => "resourceVersionMatch must be Exact or NotOlderThan",
    };
    Err(Refusal::new(422, problem))
}

fn read_token(token: &str) -> Option<(u64, String)> {
    let text = String::from_utf8(TOKEN.decode(token).ok()?).ok()?;
    let (revision, key) = text.split_once(' ')?;
    Some((revision.parse().ok()?, key.to_owned()))
}
