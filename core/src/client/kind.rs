//! One version of one kind, and the requests that list and watch it. Selectors and namespaces stay
//! text in them.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use kube::core::discovery::verbs::WATCH;
use kube::core::params::{ListParams, WatchParams};
use kube::core::{ApiResource, DynamicObject, GroupVersionKind, Request, Resource};

use super::Built;
use crate::selector::Query;
use crate::{Error, Result};

/// The groups of kube-apiserver itself that end in `.k8s.io`. CRDs use that ending too.
const BUILT_IN_GROUPS: [&str; 17] = [
    "admissionregistration",
    "apiextensions",
    "apiregistration",
    "authentication",
    "authorization",
    "certificates",
    "coordination",
    "discovery",
    "events",
    "flowcontrol.apiserver",
    "internal.apiserver",
    "networking",
    "node",
    "rbac.authorization",
    "resource",
    "scheduling",
    "storage",
];

/// What discovery says of a resource: kube's description, with what that leaves out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kind {
    resource: ApiResource,
    /// As in an object's `kind`.
    pub name: String,
    pub namespaced: bool,
    pub watchable: bool,
}

impl Deref for Kind {
    type Target = ApiResource;

    fn deref(&self) -> &ApiResource {
        &self.resource
    }
}

impl Kind {
    /// A resource that lists no `verbs` may have any.
    pub(super) fn new(
        gvk: GroupVersionKind,
        plural: &str,
        namespaced: bool,
        verbs: &[String],
    ) -> Arc<Self> {
        let resource = ApiResource::from_gvk_with_plural(&gvk, plural);
        let watchable = verbs.is_empty() || verbs.iter().any(|verb| verb == WATCH);
        Arc::new(Self { resource, name: gvk.kind, namespaced, watchable })
    }

    /// A built-in `v1` kind, which needs no discovery.
    pub(crate) fn namespaced(group: &str, name: &str, plural: &str) -> Arc<Self> {
        Self::new(GroupVersionKind::gvk(group, "v1", name), plural, true, &[])
    }

    /// The same with no namespace, for a kind whose plural only adds an `s`.
    pub(crate) fn cluster_scoped(group: &str, name: &str) -> Arc<Self> {
        let plural = format!("{}s", name.to_ascii_lowercase());
        Self::new(GroupVersionKind::gvk(group, "v1", name), &plural, false, &[])
    }

    pub(crate) fn namespaces() -> Arc<Self> {
        Self::new(GroupVersionKind::gvk("", "v1", "Namespace"), "namespaces", false, &[])
    }

    /// Whether kube-apiserver itself defines it. The group of a CRD must have a dot.
    pub(crate) fn is_built_in(&self) -> bool {
        Self::is_built_in_group(&self.group)
    }

    pub(crate) fn is_built_in_group(group: &str) -> bool {
        !group.contains('.')
            || group.strip_suffix(".k8s.io").is_some_and(|it| BUILT_IN_GROUPS.contains(&it))
    }

    pub(crate) fn is_secret(&self) -> bool {
        self.group.is_empty() && self.plural == "secrets"
    }

    /// Whether both are versions of one kind.
    pub(crate) fn is_stored_as(&self, other: &Self) -> bool {
        (&self.group, &self.plural) == (&other.group, &other.plural)
    }

    pub(crate) fn api_version(&self) -> String {
        self.api_version.clone()
    }

    /// kube's request builder for its objects in one namespace, or in all.
    pub(crate) fn requests(&self, namespace: Option<&str>) -> Request {
        Request::new(DynamicObject::url_path(self, namespace.filter(|_| self.namespaced)))
    }

    /// The request for one page of what `query` selects.
    pub(crate) fn list(&self, query: &Query, page: ListParams) -> Built {
        let label_selector = unless_empty(&query.labels);
        let field_selector = unless_empty(&query.fields);
        let parameters = ListParams { label_selector, field_selector, ..page };
        self.requests(query.namespace.as_deref()).list(&parameters)
    }

    /// The request for the changes to what `query` selects, after `version`.
    pub(crate) fn watch(&self, query: &Query, how: WatchParams, version: &str) -> Built {
        let label_selector = unless_empty(&query.labels);
        let field_selector = unless_empty(&query.fields);
        let parameters = WatchParams { label_selector, field_selector, ..how };
        self.requests(query.namespace.as_deref()).watch(&parameters, version)
    }
}

fn unless_empty(selector: &impl ToString) -> Option<String> {
    Some(selector.to_string()).filter(|text| !text.is_empty())
}

/// The name that RBAC rules and kubectl use: `deployments.apps`.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.group.is_empty() { "" } else { "." };
        write!(f, "{}{dot}{}", self.plural, self.group)
    }
}

/// Refuses what cannot be a namespace, before it becomes part of a path.
/// <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/api/validation/generic.go>
pub(crate) fn check_namespace(name: &str) -> Result<()> {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    if (1..=63).contains(&name.len()) && name.bytes().all(allowed) {
        return Ok(());
    }
    Err(Error::invalid(format!("{name:?} is not a namespace"))
        .advice("a namespace's name is 1 to 63 lower-case letters, digits and dashes"))
}
