//! What a request for a resource asks.

use std::borrow::Cow;

use foldhash::HashMap;
use http::header::{ACCEPT, CONTENT_TYPE, HeaderName};
use http::request::Parts;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::fake::go_types::make_whole;
use crate::fake::kinds::Kinds;
use crate::fake::manifests::read_one;
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::store::ObjectRef;

/// A request for a resource, as the fake answered it. Discovery is left out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordedRequest {
    /// As RBAC names it: `get`, `list`, `watch`, `create`, `update`, `patch` or `delete`.
    pub verb: &'static str,
    /// As RBAC names it: `deployments.apps`.
    pub kind: String,
    /// The namespace in its path.
    pub namespace: Option<String>,
    /// The object's name, in its path or in the body that it creates.
    pub name: Option<String>,
    /// Such as `status`.
    pub subresource: Option<String>,
    /// The HTTP status of the answer.
    pub status: u16,
}

pub(super) struct ApiRequest<'a> {
    pub verb: &'static str,
    /// Its name is empty for a collection.
    pub target: ObjectRef,
    pub subresource: Option<String>,
    head: &'a Parts,
    query: HashMap<Cow<'a, str>, Cow<'a, str>>,
    bytes: &'a [u8],
}

pub(super) fn segments(head: &Parts) -> Vec<&str> {
    head.uri.path().split('/').filter(|it| !it.is_empty()).collect()
}

/// The API version, and the rest of a path that names a resource.
pub(super) fn resource_path(head: &Parts) -> Option<(String, Vec<&str>)> {
    let (api_version, rest) = match &segments(head)[..] {
        ["api", version, rest @ ..] => ((*version).to_owned(), rest.to_vec()),
        ["apis", group, version, rest @ ..] => (format!("{group}/{version}"), rest.to_vec()),
        _ => return None,
    };
    (!rest.is_empty()).then_some((api_version, rest))
}

impl<'a> ApiRequest<'a> {
    /// `rest` is the path after the group and version.
    pub(super) fn parse(
        kinds: &Kinds,
        (api_version, rest): (&str, &[&str]),
        head: &'a Parts,
        bytes: &'a [u8],
    ) -> ApiResult<Self> {
        let rest: Vec<_> =
            rest.iter().map(|it| percent_decode_str(it).decode_utf8_lossy().into_owned()).collect();
        let (namespace, rest) = match &rest[..] {
            [first, ..] if first == "watch" => {
                return Err(Refusal::unimplemented("the old /watch/ paths"));
            }
            [first, name, rest @ ..]
                if first == "namespaces"
                    && rest.first().is_some_and(|it| it != "status" && it != "finalize") =>
            {
                (name.clone(), rest)
            }
            rest => (String::new(), rest),
        };
        let kind = kinds
            .find(|kind| rest.first() == Some(&kind.plural) && kind.api_version() == api_version);
        let name = rest.get(1).cloned().unwrap_or_default();
        let in_place =
            |namespaced: bool| namespaced != namespace.is_empty() || namespaced && name.is_empty();
        let kind = kind.filter(|kind| in_place(kind.namespaced)).ok_or_else(Refusal::no_route)?;
        let query =
            form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).collect();
        let target = ObjectRef { kind, namespace, name };
        let subresource = rest.get(2).cloned();
        let mut request = Self { verb: "", target, subresource, head, query, bytes };
        let ObjectRef { kind, namespace, name } = &request.target;
        let is_scoped = !kind.namespaced || !namespace.is_empty();
        request.verb = match (head.method.as_str(), name.is_empty()) {
            ("GET", true) if request.flag("watch") => "watch",
            ("GET", true) => "list",
            ("GET", false) => "get",
            ("POST", whole) if is_scoped && (whole || request.subresource.is_some()) => "create",
            ("PUT", false) => "update",
            ("PATCH", false) => "patch",
            ("DELETE", false) => "delete",
            ("DELETE", true) if is_scoped => "deletecollection",
            _ => return Err(Refusal::no_method()),
        };
        if request.subresource.is_none() && !kind.serves(request.verb) {
            return Err(Refusal::no_method());
        }
        Ok(request)
    }

    pub(super) fn is_read(&self) -> bool {
        ["get", "list", "watch"].contains(&self.verb)
    }

    pub(super) fn parameter(&self, name: &str) -> Option<&str> {
        self.query.get(name).map(|value| &**value).filter(|value| !value.is_empty())
    }

    pub(super) fn flag(&self, name: &str) -> bool {
        self.parameter(name).is_some_and(|value| !["0", "false", "False"].contains(&value))
    }

    pub(super) fn number(&self, name: &str) -> ApiResult<Option<u64>> {
        let number = self.parameter(name).map(str::parse).transpose();
        number.map_err(|_| Refusal::new(400, format!("{name} is not a number")))
    }

    pub(super) fn header(&self, name: HeaderName) -> &str {
        self.head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    pub(super) fn media_type(&self) -> &str {
        self.header(CONTENT_TYPE).split(';').next().unwrap_or_default().trim()
    }

    /// Whether the first form of reply that it accepts, and we have, is metadata alone.
    pub(super) fn wants_metadata(&self) -> ApiResult<bool> {
        let is_served = |it: &&str| {
            (it.is_empty() || it.contains("json") || it.contains("*/*")) && !it.contains("as=Table")
        };
        let choice = self.header(ACCEPT).split(',').find(is_served);
        let refusal = || {
            Refusal::new(406, "the fake cluster does not implement protobuf, YAML or table replies")
        };
        Ok(choice.ok_or_else(refusal)?.contains("as=PartialObjectMetadata"))
    }

    /// `null` if there is none.
    pub(super) fn body(&self) -> ApiResult<Value> {
        let media = self.media_type();
        if self.bytes.is_empty() {
            Ok(Value::Null)
        } else if media.ends_with("yaml") {
            read_one(self.bytes)
                .map(|mut body| {
                    make_whole(&mut body);
                    body
                })
                .map_err(|cause| Refusal::new(400, format!("error decoding YAML: {cause}")))
        } else if media.is_empty() || media.ends_with("json") {
            serde_json::from_slice(self.bytes)
                .map_err(|cause| Refusal::new(400, format!("error decoding JSON: {cause}")))
        } else {
            Err(Refusal::new(
                415,
                format!("the fake cluster does not implement {media} bodies; send JSON or YAML"),
            ))
        }
    }

    /// The name in its path, or in the body that it creates.
    pub(super) fn name(&self) -> Option<String> {
        let in_body = || Some(self.body().ok()?["metadata"]["name"].as_str()?.to_owned());
        Some(self.target.name.clone()).filter(|name| !name.is_empty()).or_else(in_body)
    }

    pub(super) fn record(&self, status: u16) -> RecordedRequest {
        let Self { verb, target, subresource, .. } = self;
        let namespace = Some(target.namespace.clone()).filter(|name| !name.is_empty());
        RecordedRequest {
            verb,
            kind: target.kind.resource(),
            namespace,
            name: self.name(),
            subresource: subresource.clone(),
            status,
        }
    }
}
