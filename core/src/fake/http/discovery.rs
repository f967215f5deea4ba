//! The documents that tell clients what is served.

use http::header::ACCEPT;
use http::request::Parts;
use serde_json::{Map, Value, json};

use super::request::segments;
use crate::fake::kinds::{Kinds, ServedKind};
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::values::text;

/// The media type of a reply that describes every group at once.
/// <https://kubernetes.io/docs/concepts/overview/kubernetes-api/#aggregated-discovery>
pub(super) const AGGREGATED: &str =
    "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

pub(super) fn is_aggregated(head: &Parts) -> bool {
    let accepted = head.headers.get(ACCEPT).and_then(|it| it.to_str().ok()).unwrap_or_default();
    matches!(segments(head)[..], ["api" | "apis"]) && accepted.contains(AGGREGATED)
}

pub(super) fn document(kinds: &Kinds, head: &Parts) -> ApiResult<Value> {
    let path = &segments(head)[..];
    let found = match path {
        [root] if is_aggregated(head) => Some(aggregated(kinds, *root == "api")),
        ["version"] => {
            Some(json!({ "major": "1", "minor": "34", "gitVersion": "v1.34.0+deckwatch-fake" }))
        }
        ["healthz" | "readyz" | "livez"] => Some("ok".into()),
        ["api"] => Some(json!({ "kind": "APIVersions", "versions": ["v1"] })),
        ["apis"] => {
            let groups = distinct(kinds.iter().map(|kind| kind.group.clone()));
            let groups: Vec<_> = groups.iter().filter_map(|name| group(kinds, name)).collect();
            Some(json!({ "kind": "APIGroupList", "apiVersion": "v1", "groups": groups }))
        }
        ["apis", name] => group(kinds, name),
        ["api" | "apis", version @ ..] => resources(kinds, &version.join("/")),
        ["openapi", "v3"] => {
            let entry = |root: String| {
                (root.clone(), json!({ "serverRelativeURL": format!("/openapi/v3/{root}") }))
            };
            Some(
                json!({ "paths": kinds.iter().map(|kind| root(kind)).map(entry).collect::<Map<_, _>>() }),
            )
        }
        ["openapi", "v3", wanted @ ..] => Some(operations(kinds, &wanted.join("/"))),
        _ => {
            return Err(Refusal::new(
                404,
                format!("the fake cluster does not implement /{}", path.join("/")),
            ));
        }
    };
    found.ok_or_else(Refusal::no_route)
}

fn distinct(all: impl Iterator<Item = String>) -> Vec<String> {
    all.fold(Vec::new(), |mut seen, it| {
        seen.extend((!seen.contains(&it)).then_some(it));
        seen
    })
}

fn root(kind: &ServedKind) -> String {
    format!("{}/{}", if kind.group.is_empty() { "api" } else { "apis" }, kind.api_version())
}

fn group(kinds: &Kinds, name: &str) -> Option<Value> {
    let versions = distinct(
        kinds.iter().filter(|it| it.group == name && !name.is_empty()).map(|it| it.version.clone()),
    );
    let versions: Vec<_> = versions
        .iter()
        .map(|it| json!({ "groupVersion": format!("{name}/{it}"), "version": it }))
        .collect();
    Some(
        json!({ "kind": "APIGroup", "apiVersion": "v1", "name": name, "preferredVersion": versions.first()?, "versions": versions }),
    )
}

fn resources(kinds: &Kinds, api_version: &str) -> Option<Value> {
    let mut resources = Vec::new();
    for kind in kinds.iter().filter(|kind| kind.api_version() == api_version) {
        resources.push(json!({
            "name": kind.plural, "singularName": kind.singular, "shortNames": kind.short_names,
            "kind": kind.name, "namespaced": kind.namespaced,
            "verbs": kind.verbs, "categories": kind.categories,
        }));
        resources.extend(subresources(kind));
    }
    (!resources.is_empty()).then(|| json!({ "kind": "APIResourceList", "apiVersion": "v1", "groupVersion": api_version, "resources": resources }))
}

fn subresources(kind: &ServedKind) -> impl Iterator<Item = Value> {
    let status = kind.has_status.then(|| {
        json!({
            "name": format!("{}/status", kind.plural), "singularName": "", "kind": kind.name,
            "namespaced": kind.namespaced, "verbs": ["get", "patch", "update"],
        })
    });
    super::scale::discovered(kind).into_iter().chain(status)
}

fn aggregated(kinds: &Kinds, is_core: bool) -> Value {
    let kinds = || kinds.iter().filter(|it| it.group.is_empty() == is_core);
    let group = |name: String| {
        let of_group = || kinds().filter(|it| it.group == name);
        let version = |version: String| {
            let resources = of_group().filter(|it| it.version == version).map(|it| described(it));
            let mut described = json!({ "version": version, "freshness": "Current" });
            described["resources"] = resources.collect();
            described
        };
        let mut described = json!({ "metadata": { "name": name } });
        described["versions"] =
            distinct(of_group().map(|it| it.version.clone())).into_iter().map(version).collect();
        described
    };
    let mut list = json!({ "kind": "APIGroupDiscoveryList", "apiVersion": "apidiscovery.k8s.io/v2", "metadata": {} });
    list["items"] = distinct(kinds().map(|it| it.group.clone())).into_iter().map(group).collect();
    list
}

fn described(kind: &ServedKind) -> Value {
    let own = json!({ "group": kind.group, "version": kind.version, "kind": kind.name });
    let subresource = |it: Value| {
        let name = text(&it["name"]).rsplit('/').next();
        let field = |name: &str| it.get(name).unwrap_or(&own[name]);
        let of_kind =
            json!({ "group": field("group"), "version": field("version"), "kind": it["kind"] });
        json!({ "subresource": name, "responseKind": of_kind, "verbs": it["verbs"] })
    };
    json!({
        "resource": kind.plural, "singularResource": kind.singular, "responseKind": own,
        "scope": if kind.namespaced { "Namespaced" } else { "Cluster" }, "verbs": kind.verbs,
        "shortNames": kind.short_names, "categories": kind.categories,
        "subresources": subresources(kind).map(subresource).collect::<Value>(),
    })
}

/// No schemas: only what makes kubectl leave validation to the server.
fn operations(kinds: &Kinds, wanted: &str) -> Value {
    let operation = |kind: &ServedKind| {
        let patch = json!({
            "x-kubernetes-group-version-kind": { "group": kind.group, "version": kind.version, "kind": kind.name },
            "parameters": [{ "name": "fieldValidation", "in": "query" }],
        });
        (format!("/{wanted}/{}/{{name}}", kind.plural), json!({ "patch": patch }))
    };
    let paths: Map<_, _> =
        kinds.iter().filter(|kind| root(kind) == wanted).map(|it| operation(it)).collect();
    json!({ "openapi": "3.0.0", "info": { "title": "deckwatch", "version": "fake" }, "paths": paths, "components": { "schemas": {} } })
}
