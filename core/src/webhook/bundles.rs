//! The objects whose `caBundle` must hold our CAs.

use std::fmt;
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Handler, Role, Routes, ServiceName};
use crate::client::Kind;

/// A webhook configuration or a CRD. It is known by name, so that rights can be limited to it.
pub(crate) struct BundleHolder {
    pub kind: Arc<Kind>,
    pub name: String,
}

impl BundleHolder {
    pub(crate) fn all(routes: &Routes, service: &ServiceName) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for route in routes.values() {
            let holder = match route.handler {
                Handler::Admit(role, _) => Self::configuration(role, service),
                Handler::Convert(_) => Self {
                    kind: Kind::cluster_scoped("apiextensions.k8s.io", "CustomResourceDefinition"),
                    name: route.kind.clone().unwrap_or_default(),
                },
            };
            if !all.iter().any(|it| it.kind == holder.kind && it.name == holder.name) {
                all.push(holder);
            }
        }
        all
    }

    pub(crate) fn configuration(role: Role, service: &ServiceName) -> Self {
        let kind = match role {
            Role::Validate => "ValidatingWebhookConfiguration",
            Role::Mutate => "MutatingWebhookConfiguration",
        };
        let kind = Kind::cluster_scoped("admissionregistration.k8s.io", kind);
        Self { kind, name: service.configuration() }
    }
}

impl fmt::Display for BundleHolder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} {}", self.kind.name, self.name)
    }
}

/// The JSON pointers of the `clientConfig`s in `holder` that call our Service.
pub(super) fn client_configs(holder: &Value, service: &ServiceName) -> Vec<String> {
    let webhooks = 0..holder["webhooks"].as_array().map_or(0, Vec::len);
    webhooks
        .map(|at| format!("/webhooks/{at}/clientConfig"))
        .chain(["/spec/conversion/webhook/clientConfig".into()])
        .filter(|it| holder.pointer(it).is_some_and(|it| service.is_called_by(it)))
        .collect()
}

/// The JSON patch that gives them `bundle`, if any lacks it and `holder` is still as it was read.
pub(super) fn patch(holder: &Value, service: &ServiceName, bundle: &str) -> Option<Value> {
    let mut steps: Vec<_> = client_configs(holder, service)
        .into_iter()
        .map(|it| it + "/caBundle")
        .filter(|it| holder.pointer(it).is_none_or(|it| it != bundle))
        .map(|path| json!({ "op": "add", "path": path, "value": bundle }))
        .collect();
    if steps.is_empty() {
        return None;
    }
    let version = &holder["metadata"]["resourceVersion"];
    steps.push(json!({ "op": "replace", "path": "/metadata/resourceVersion", "value": version }));
    Some(steps.into())
}
