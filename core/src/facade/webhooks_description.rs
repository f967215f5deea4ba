//! What a cluster needs so that it calls a program's webhooks.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::Webhooks;
use crate::client::Kind;
use crate::webhook::{BundleHolder, GroupVersionResource, Handler, Role, Routes, ServiceName};
use crate::{Error, Result};

const SERVICE_PORT: u16 = 443;

pub(crate) struct WebhooksDescription {
    /// Without one, the program's author writes the manifests.
    service: Option<ServiceName>,
    port: u16,
    timeout: Duration,
    keeps_certificate: bool,
    routes: Arc<Routes>,
}

/// An RBAC rule. With no namespace it belongs in a ClusterRole, and with no name it is for all.
pub(crate) struct WebhookRight {
    pub namespace: Option<String>,
    pub group: String,
    pub resource: String,
    pub name: Option<String>,
    pub verbs: &'static [&'static str],
}

impl Webhooks {
    /// For an operator whose pods are in `namespace`.
    pub(crate) fn description(&self, namespace: &str) -> Result<WebhooksDescription> {
        let options = &self.options;
        let service = options.service_in(namespace)?;
        if let Some(service) = service.as_ref().filter(|it| it.namespace != namespace) {
            let cause = format!("{service} cannot reach pods in the namespace {namespace:?}");
            return Err(Error::bad_option("service", cause));
        }
        let port = options.address.rsplit_once(':').and_then(|(_, port)| port.parse().ok());
        let port = port.filter(|it| *it != 0);
        Ok(WebhooksDescription {
            service,
            port: port.ok_or_else(|| Error::bad_option("address", "it needs a fixed port"))?,
            timeout: options.timeout,
            keeps_certificate: self.files.is_none(),
            routes: Arc::new(Routes::clone(&self.routes.lock())),
        })
    }
}

impl WebhooksDescription {
    /// The container's.
    pub(crate) fn port(&self) -> u16 {
        self.port
    }

    /// The Service and the configurations. `resolve` leaves the version empty if any will do.
    pub(crate) fn objects(
        &self,
        operator: &str,
        resolve: &dyn Fn(&str) -> Result<GroupVersionResource>,
    ) -> Result<Vec<Value>> {
        let Some(service) = &self.service else {
            return match self.routes.iter().find(|(_, it)| it.kind.is_some()) {
                Some((path, _)) => Err(Error::invalid(format!(
                    "the webhook {path} has a `kind`, so its Webhooks need the option `service`"
                ))),
                None => Ok(Vec::new()),
            };
        };
        let labels = json!({ "app.kubernetes.io/name": operator });
        let mut objects = vec![json!({
            "apiVersion": "v1",
            "kind": "Service",
            "metadata": { "name": service.name, "namespace": service.namespace, "labels": labels },
            "spec": {
                "selector": { "app.kubernetes.io/name": operator, "deckwatch/operator": operator },
                "ports": [{ "name": "webhooks", "port": SERVICE_PORT, "targetPort": self.port }],
            },
        })];
        for role in [Role::Mutate, Role::Validate] {
            let mut webhooks: Vec<Value> = Vec::new();
            for (path, route) in self.routes.iter() {
                let has_role = matches!(route.handler, Handler::Admit(it, _) if it == role);
                let Some(kind) = route.kind.as_ref().filter(|_| has_role) else { continue };
                let mut name = format!("{}.{}", label_of(path), service.host());
                if webhooks.iter().any(|it| it["name"] == name) {
                    name = format!("{}.{name}", webhooks.len());
                }
                webhooks.push(self.webhook(&name, path, service, &resolve(kind)?));
            }
            if !webhooks.is_empty() {
                let BundleHolder { kind, name } = BundleHolder::configuration(role, service);
                objects.push(json!({
                    "apiVersion": kind.api_version(),
                    "kind": kind.name,
                    "metadata": { "name": name, "labels": labels },
                    "webhooks": webhooks,
                }));
            }
        }
        Ok(objects)
    }

    fn webhook(
        &self,
        name: &str,
        path: &str,
        service: &ServiceName,
        target: &GroupVersionResource,
    ) -> Value {
        let version = if target.version.is_empty() { "*" } else { &target.version };
        // A handler gets 90% of this.
        let seconds = self.timeout.as_millis().div_ceil(900).clamp(1, 30) as u64;
        let mut webhook = json!({
            "name": name,
            "admissionReviewVersions": ["v1"],
            "clientConfig": client_config(service, path),
            "failurePolicy": "Fail",
            "sideEffects": "NoneOnDryRun",
            "timeoutSeconds": seconds,
            "rules": [{
                "apiGroups": [target.group],
                "apiVersions": [version],
                "resources": [target.resource],
                "operations": ["CREATE", "UPDATE"],
            }],
        });
        // To start, our pods need Pods, Secrets, Leases and more here, and the system's own pods.
        if Kind::namespaced(&target.group, "", &target.resource).is_built_in() {
            let mut spared = vec!["kube-system", &service.namespace];
            spared.dedup();
            webhook["namespaceSelector"] = json!({ "matchExpressions": [
                { "key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": spared },
            ] });
        }
        webhook
    }

    /// The names of the CRDs that a route converts.
    pub(crate) fn converted(&self) -> impl Iterator<Item = &str> {
        let converters =
            self.routes.values().filter(|it| matches!(it.handler, Handler::Convert(_)));
        converters.filter_map(|it| it.kind.as_deref())
    }

    /// The `spec.conversion` of the CRD with this name, if a route converts it.
    pub(crate) fn conversion_for(&self, crd: &str) -> Option<Value> {
        let (path, _) = self.routes.iter().find(|(_, it)| it.converts(crd))?;
        let client_config = client_config(self.service.as_ref()?, path);
        let webhook = json!({ "conversionReviewVersions": ["v1"], "clientConfig": client_config });
        Some(json!({ "strategy": "Webhook", "webhook": webhook }))
    }

    pub(crate) fn rights(&self) -> Vec<WebhookRight> {
        let Some(service) = self.service.as_ref().filter(|_| self.keeps_certificate) else {
            return Vec::new();
        };
        let secrets = |name, verbs| WebhookRight {
            namespace: Some(service.namespace.clone()),
            group: String::new(),
            resource: "secrets".into(),
            name,
            verbs,
        };
        let holders = BundleHolder::all(&self.routes, service).into_iter().map(|it| WebhookRight {
            namespace: None,
            group: it.kind.group.clone(),
            resource: it.kind.plural.clone(),
            name: Some(it.name),
            verbs: &["get", "patch"],
        });
        // RBAC cannot limit `create` by name.
        [secrets(None, &["create"]), secrets(Some(service.secret()), &["get", "update"])]
            .into_iter()
            .chain(holders)
            .collect()
    }
}

fn client_config(service: &ServiceName, path: &str) -> Value {
    let ServiceName { namespace, name } = service;
    json!({ "service": { "namespace": namespace, "name": name, "path": path, "port": SERVICE_PORT } })
}

/// A path as a part of a DNS name.
fn label_of(path: &str) -> String {
    let words = path.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let mut label = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    label.truncate(63);
    if label.is_empty() { "root".into() } else { label.trim_end_matches('-').into() }
}
