//! `deckwatch manifests`: all that deploys an operator, in the order in which to apply it.

use serde_json::{Value, json};

use super::arguments::{Language, ManifestsArguments};
use super::deployment::deployment;
use super::kinds::{RbacResource, version_in};
use super::rights::{Right, Rights};
use crate::facade::Usage;
use crate::testing::FakeCluster;
use crate::webhook::GroupVersionResource;
use crate::{Error, ErrorKind, Result};

const RBAC: &str = "rbac.authorization.k8s.io";

pub(super) fn objects(
    arguments: &ManifestsArguments,
    language: Language,
    usage: &Usage,
    mut definitions: Vec<Value>,
    fake: &FakeCluster,
) -> Result<Vec<Value>> {
    let ManifestsArguments { name, namespace, .. } = arguments;
    let resolve = |kind: &str| {
        let RbacResource { group, plural, .. } = RbacResource::named(kind, fake)?;
        Ok(GroupVersionResource { group, version: version_in(kind).into(), resource: plural })
    };
    let mut rights = Rights::of(usage, namespace, fake)?;
    let mut ports = Vec::new();
    let mut conversion_port = None;
    let mut of_webhooks = Vec::new();
    for webhooks in &usage.webhooks {
        let webhooks = webhooks.description(namespace)?;
        webhooks.converted().try_for_each(|crd| check_is_defined(crd, fake))?;
        ports.push(webhooks.port());
        if webhooks.converted().next().is_some() {
            conversion_port.get_or_insert(webhooks.port());
        }
        of_webhooks.extend(webhooks.objects(name, &resolve)?);
        for definition in &mut definitions {
            let crd = definition["metadata"]["name"].as_str().unwrap_or_default();
            if let Some(conversion) = webhooks.conversion_for(crd) {
                if definition["spec"]["versions"].as_array().is_some_and(|it| it.len() < 2) {
                    let cause =
                        format!("{crd} is converted, but the program uses one version of it");
                    return Err(Error::invalid(cause)
                        .advice("give the type of each version to `cluster.resource`"));
                }
                definition["spec"]["conversion"] = conversion;
            }
        }
        for it in webhooks.rights() {
            rights.0.extend(it.verbs.iter().map(|verb| Right {
                namespace: it.namespace.clone(),
                group: it.group.clone(),
                resource: it.resource.clone(),
                name: it.name.clone(),
                verb: (*verb).to_owned(),
            }));
        }
    }
    let mut objects = definitions;
    let metadata = metadata(name, name, Some(namespace));
    objects.push(json!({ "apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata }));
    for (place, rules) in rights.rules() {
        objects.extend(role_and_binding(arguments, place, &rules));
    }
    objects.push(deployment(arguments, language, usage, &ports, conversion_port));
    // Last, since nothing answers a webhook until the rest is there.
    objects.extend(of_webhooks);
    Ok(objects)
}

/// With a mistyped name, the real CRD would be deployed with no conversion.
fn check_is_defined(crd: &str, fake: &FakeCluster) -> Result<()> {
    let known = fake.server().resource_named(crd);
    if known.is_some_and(|(group, plural, _)| crd == format!("{plural}.{group}")) {
        return Ok(());
    }
    Err(Error::invalid(format!("{crd} is converted, but no CRD of the program has that name"))
        .advice("give the type of each version to `cluster.resource`, or the CRD to --crd"))
}

/// They are named for the operator's namespace too, as two installations may meet in one `place`.
fn role_and_binding(
    arguments: &ManifestsArguments,
    place: Option<&str>,
    rules: &[Value],
) -> [Value; 2] {
    let ManifestsArguments { name, namespace, .. } = arguments;
    let role = format!("{namespace}:{name}");
    let metadata = metadata(name, &role, place);
    let kind = if place.is_some() { "Role" } else { "ClusterRole" };
    let api_version = format!("{RBAC}/v1");
    [
        json!({ "apiVersion": api_version, "kind": kind, "metadata": metadata, "rules": rules }),
        json!({
            "apiVersion": api_version,
            "kind": format!("{kind}Binding"),
            "metadata": metadata,
            "roleRef": { "apiGroup": RBAC, "kind": kind, "name": role },
            "subjects": [{ "kind": "ServiceAccount", "name": name, "namespace": namespace }],
        }),
    ]
}

fn metadata(operator: &str, name: &str, namespace: Option<&str>) -> Value {
    let mut metadata = json!({ "name": name, "labels": { "app.kubernetes.io/name": operator } });
    if let Some(namespace) = namespace {
        metadata["namespace"] = namespace.into();
    }
    metadata
}

pub(super) fn as_yaml(objects: &[Value]) -> Result<String> {
    // A quoted string comes back exactly, whatever whitespace it has.
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    serde_saphyr::to_string_multiple_with_options(objects, options)
        .map_err(|cause| Error::new(ErrorKind::Internal, format!("cannot write YAML: {cause}")))
}
