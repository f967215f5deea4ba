//! One version of one kind, and the paths that serve it.

use std::fmt;
use std::sync::Arc;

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

/// What discovery says of a resource.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kind {
    pub group: String,
    pub version: String,
    pub name: String,
    pub plural: String,
    pub namespaced: bool,
    pub watchable: bool,
}

impl Kind {
    /// A built-in `v1` kind, which needs no discovery.
    pub(crate) fn namespaced(group: &str, name: &str, plural: &str) -> Arc<Self> {
        let [group, version, name, plural] = [group, "v1", name, plural].map(String::from);
        Arc::new(Self { group, version, name, plural, namespaced: true, watchable: true })
    }

    /// Whether kube-apiserver itself defines it. The group of a CRD must have a dot.
    pub(super) fn is_built_in(&self) -> bool {
        !self.group.contains('.')
            || self.group.strip_suffix(".k8s.io").is_some_and(|it| BUILT_IN_GROUPS.contains(&it))
    }

    pub(crate) fn is_secret(&self) -> bool {
        self.group.is_empty() && self.plural == "secrets"
    }

    /// Whether both are versions of one kind.
    pub(crate) fn is_stored_as(&self, other: &Self) -> bool {
        (&self.group, &self.plural) == (&other.group, &other.plural)
    }

    pub(crate) fn api_version(&self) -> String {
        match self.group.as_str() {
            "" => self.version.clone(),
            group => format!("{group}/{}", self.version),
        }
    }

    pub(crate) fn collection_path(&self, namespace: Option<&str>) -> String {
        let root = if self.group.is_empty() { "api" } else { "apis" };
        let scope = namespace.filter(|_| self.namespaced).map(|name| format!("namespaces/{name}/"));
        format!("/{root}/{}/{}{}", self.api_version(), scope.unwrap_or_default(), self.plural)
    }

    /// The path that selects `query`, with more parameters.
    pub(crate) fn query_path(&self, query: &Query, parameters: &[(&str, &str)]) -> String {
        let labels = query.labels.to_string();
        let fields = query.fields.to_string();
        let selectors = [("labelSelector", labels.as_str()), ("fieldSelector", fields.as_str())];
        let given = selectors.iter().chain(parameters).filter(|(_, value)| !value.is_empty());
        let encoded = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
        format!("{}?{encoded}", self.collection_path(query.namespace.as_deref()))
    }
}

/// The name that RBAC rules and kubectl use: `deployments.apps`.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.group.is_empty() { "" } else { "." };
        write!(f, "{}{dot}{}", self.plural, self.group)
    }
}

/// Refuses what cannot be a namespace, before it becomes part of a path.
pub(crate) fn check_namespace(name: &str) -> Result<()> {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    if (1..=63).contains(&name.len()) && name.bytes().all(allowed) {
        return Ok(());
    }
    Err(Error::invalid(format!("{name:?} is not a namespace"))
        .advice("a namespace's name is 1 to 63 lower-case letters, digits and dashes"))
}
