//! Asks the admission webhooks whose rules and selectors match a write.
//!
//! <https://github.com/kubernetes/apiserver/tree/v0.34.0/pkg/admission/plugin/webhook>

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::fake::FakeServer;
use crate::fake::kinds::ServedKind;
use crate::fake::labels::selects;
use crate::fake::rbac::User;
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::store::{ObjectRef, Store};
use crate::fake::values::{items, text};

const REVIEW: (&str, &str) = ("admission.k8s.io/v1", "AdmissionReview");

#[derive(Clone, Copy, PartialEq)]
pub(in crate::fake) enum Stage {
    Mutating,
    Validating,
}

/// A write, as webhooks are told of it.
pub(in crate::fake) struct Attempt<'a> {
    pub server: &'a FakeServer,
    pub user: &'a User,
    pub target: &'a ObjectRef,
    pub subresource: Option<&'a str>,
    pub operation: &'static str,
    pub dry_run: bool,
    pub options: Value,
    /// Null for a creation.
    pub old: &'a Value,
}

/// A webhook, and the version of the kind that it asks for.
type Hook = (Value, Arc<ServedKind>);

fn webhooks(store: &Store, stage: Stage) -> impl Iterator<Item = &Value> {
    let resource = match stage {
        Stage::Mutating => "mutatingwebhookconfigurations.admissionregistration.k8s.io",
        Stage::Validating => "validatingwebhookconfigurations.admissionregistration.k8s.io",
    };
    store.within(resource, "").flat_map(|(_, it)| items(&it["webhooks"]))
}

fn lists(values: &Value, wanted: &str) -> bool {
    items(values).iter().any(|it| it == wanted || it == "*")
}

/// Whether a rule names the resource, in any version.
fn names(rule: &Value, kind: &ServedKind, subresource: Option<&str>) -> bool {
    let is_named = |path: &str| {
        let (resource, part) = path.split_once('/').unwrap_or((path, ""));
        ["*", &kind.plural].contains(&resource)
            && ["*", subresource.unwrap_or_default()].contains(&part)
    };
    // No webhook can stop its own removal.
    kind.group != "admissionregistration.k8s.io"
        && lists(&rule["apiGroups"], &kind.group)
        && items(&rule["resources"]).iter().map(text).any(is_named)
        && rule["scope"] != if kind.namespaced { "Cluster" } else { "Namespaced" }
}

/// Whether any webhook may want to see a write to this resource.
pub(in crate::fake) fn is_reviewed(
    store: &Store,
    kind: &ServedKind,
    subresource: Option<&str>,
) -> bool {
    let all = webhooks(store, Stage::Mutating).chain(webhooks(store, Stage::Validating));
    all.flat_map(|it| items(&it["rules"])).any(|rule| names(rule, kind, subresource))
}

impl Attempt<'_> {
    /// `object` is null for a deletion.
    pub(in crate::fake) async fn admit(
        &self,
        stage: Stage,
        object: &mut Value,
        warnings: &mut Vec<String>,
    ) -> ApiResult<()> {
        let hooks = self.hooks(stage);
        let mut again = Vec::new();
        for hook in &hooks {
            let was_called = self.call(hook, stage, object, warnings).await?;
            if was_called && hook.0["reinvocationPolicy"] == "IfNeeded" {
                again.push((hook, object.clone()));
            }
        }
        for (hook, left) in again {
            if left != *object {
                self.call(hook, stage, object, warnings).await?;
            }
        }
        Ok(())
    }

    fn hooks(&self, stage: Stage) -> Vec<Hook> {
        let store = &self.server.state.lock().store;
        let asked = &self.target.kind;
        let others =
            store.kinds.iter().filter(|it| it.group == asked.group && it.plural == asked.plural);
        let matched = |hook: &Value| {
            let is_wanted = |kind: &&Arc<ServedKind>| {
                items(&hook["rules"]).iter().any(|rule| {
                    names(rule, kind, self.subresource)
                        && lists(&rule["apiVersions"], &kind.version)
                        && lists(&rule["operations"], self.operation)
                })
            };
            let equivalents = others.clone().filter(|_| hook["matchPolicy"] != "Exact");
            let kind = [asked].into_iter().chain(equivalents).find(is_wanted)?;
            Some((hook.clone(), kind.clone()))
        };
        webhooks(store, stage).filter_map(matched).collect()
    }

    fn is_selected_by(&self, hook: &Value, object: &Value) -> bool {
        let ObjectRef { kind, namespace, .. } = self.target;
        let states = || [object, self.old].into_iter().filter(|it| !it.is_null());
        let state = self.server.state.lock();
        let home = if kind.is_one_of(&["Namespace"]) {
            states().next()
        } else {
            state.store.find("namespaces", "", namespace).map(|it| &**it)
        };
        home.is_none_or(|it| selects(&hook["namespaceSelector"], it))
            && states().any(|it| selects(&hook["objectSelector"], it))
    }

    /// Whether the webhook answered.
    async fn call(
        &self,
        (hook, kind): &Hook,
        stage: Stage,
        object: &mut Value,
        warnings: &mut Vec<String>,
    ) -> ApiResult<bool> {
        if !self.is_selected_by(hook, object) {
            return Ok(false);
        }
        let name = &hook["name"];
        let callee = match items(&hook["matchConditions"]) {
            [] => self.server.callee(&hook["clientConfig"]),
            _ => Err("it does not implement matchConditions".into()),
        };
        let skip =
            |cause| warnings.push(format!("the fake cluster skips the webhook {name}: {cause}"));
        let Ok(callee) = callee.map_err(skip) else { return Ok(false) };

        let mut new = object.clone();
        let mut old = self.old.clone();
        self.server.convert(kind, &kind.api_version(), vec![&mut new, &mut old], warnings).await?;
        let seconds = hook["timeoutSeconds"].as_u64().unwrap_or(10).clamp(1, 30);
        let response = callee.ask(REVIEW, self.request(kind, &new, &old), seconds).await;
        let internal = |cause| Refusal::new(500, format!("Internal error occurred: {cause}"));
        let response = match response.and_then(|it| check_patch(it, stage)) {
            Ok(response) => response,
            Err(_) if hook["failurePolicy"] == "Ignore" => return Ok(false),
            Err(cause) => return Err(internal(format!("failed calling webhook {name}: {cause}"))),
        };
        warnings.extend(items(&response["warnings"]).iter().map(|it| text(it).to_owned()));
        if response["allowed"] != true {
            return Err(denial(name, &response["status"]));
        }
        if let Some(patch) = response["patch"].as_str().filter(|it| !it.is_empty()) {
            apply(patch, &mut new).map_err(|it| {
                internal(format!("admission webhook {name} sent a bad patch: {it}"))
            })?;
            let asked = &self.target.kind;
            self.server.convert(asked, &asked.api_version(), vec![&mut new], warnings).await?;
            *object = new;
        }
        Ok(true)
    }

    fn request(&self, kind: &ServedKind, object: &Value, old: &Value) -> Value {
        let ObjectRef { kind: asked, namespace, name } = self.target;
        let kind_of = |it: &ServedKind| match self.subresource {
            Some("scale") => json!({ "group": "autoscaling", "version": "v1", "kind": "Scale" }),
            Some("eviction") => json!({ "group": "policy", "version": "v1", "kind": "Eviction" }),
            _ => json!({ "group": it.group, "version": it.version, "kind": it.name }),
        };
        let resource_of = |it: &ServedKind| json!({ "group": it.group, "version": it.version, "resource": it.plural });
        let mut request = json!({
            "kind": kind_of(kind), "resource": resource_of(kind),
            "requestKind": kind_of(asked), "requestResource": resource_of(asked),
            "operation": self.operation, "dryRun": self.dry_run, "options": self.options,
            "userInfo": { "username": self.user.name, "groups": self.user.groups },
            "object": object, "oldObject": old,
        });
        let part = self.subresource.unwrap_or_default();
        let namespace = if asked.is_one_of(&["Namespace"]) { name } else { namespace };
        for (field, value) in [
            ("name", name.as_str()),
            ("namespace", namespace),
            ("subResource", part),
            ("requestSubResource", part),
        ] {
            if !value.is_empty() {
                request[field] = value.into();
            }
        }
        request
    }
}

fn check_patch(response: Value, stage: Stage) -> Result<Value, String> {
    let is_allowed = stage == Stage::Mutating && response["patchType"] == "JSONPatch";
    let problem =
        "received invalid webhook response: a patch must be a JSONPatch, from a mutating webhook";
    (is_allowed || text(&response["patch"]).is_empty()).then_some(response).ok_or(problem.into())
}

fn apply(patch: &str, object: &mut Value) -> Result<(), Box<dyn std::error::Error>> {
    let steps: json_patch::Patch = serde_json::from_slice(&BASE64_STANDARD.decode(patch)?)?;
    let identity = |it: &Value| {
        json!([
            it["apiVersion"],
            it["kind"],
            it["metadata"]["namespace"],
            it["metadata"].is_object()
        ])
    };
    let before = identity(object);
    json_patch::patch(object, &steps)?;
    (identity(object) == before).then_some(()).ok_or("it changes the kind or the namespace".into())
}

fn denial(webhook: &Value, status: &Value) -> Refusal {
    let code = status["code"].as_u64().filter(|it| (400..600).contains(it)).unwrap_or(400);
    let cause =
        [&status["message"], &status["reason"]].map(text).into_iter().find(|it| !it.is_empty());
    let cause = cause.map_or(" without explanation".into(), |it| format!(": {it}"));
    Refusal::new(code as u16, format!("admission webhook {webhook} denied the request{cause}"))
        .with_details(status["details"].clone())
}
