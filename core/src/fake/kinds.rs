//! The kinds that the fake serves: common built-in ones, and those of its CRDs.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use super::schema;
use super::values::{items, text};

pub(crate) const DEFINITIONS: &str = "customresourcedefinitions.apiextensions.k8s.io";

/// Group and version, kind, plural, short names, and traits: `n`amespaced, with a `s`tatus
/// subresource, with a `g`eneration. Then the fields that a selector may name.
const BUILT_IN: &str = "\
v1 Namespace namespaces ns s status.phase
v1 Node nodes no s spec.unschedulable
v1 Pod pods po nsg spec.nodeName spec.restartPolicy spec.schedulerName spec.serviceAccountName status.phase status.podIP status.nominatedNodeName
v1 ConfigMap configmaps cm n
v1 Secret secrets - n type
v1 Service services svc ns spec.type spec.clusterIP
v1 Endpoints endpoints ep n
v1 ServiceAccount serviceaccounts sa n
v1 Event events ev n reason type involvedObject.kind involvedObject.name involvedObject.namespace involvedObject.uid
v1 PersistentVolume persistentvolumes pv s
v1 PersistentVolumeClaim persistentvolumeclaims pvc ns
v1 ResourceQuota resourcequotas quota ns
v1 LimitRange limitranges limits n
apps/v1 Deployment deployments deploy nsg
apps/v1 ReplicaSet replicasets rs nsg
apps/v1 StatefulSet statefulsets sts nsg
apps/v1 DaemonSet daemonsets ds nsg
batch/v1 Job jobs - nsg
batch/v1 CronJob cronjobs cj nsg
autoscaling/v2 HorizontalPodAutoscaler horizontalpodautoscalers hpa ns
coordination.k8s.io/v1 Lease leases - n
discovery.k8s.io/v1 EndpointSlice endpointslices - n
networking.k8s.io/v1 Ingress ingresses ing nsg
networking.k8s.io/v1 NetworkPolicy networkpolicies netpol ng
policy/v1 PodDisruptionBudget poddisruptionbudgets pdb nsg
rbac.authorization.k8s.io/v1 Role roles - n
rbac.authorization.k8s.io/v1 RoleBinding rolebindings - n
rbac.authorization.k8s.io/v1 ClusterRole clusterroles - -
rbac.authorization.k8s.io/v1 ClusterRoleBinding clusterrolebindings - -
admissionregistration.k8s.io/v1 MutatingWebhookConfiguration mutatingwebhookconfigurations - g
admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration validatingwebhookconfigurations - g
storage.k8s.io/v1 StorageClass storageclasses sc -
apiextensions.k8s.io/v1 CustomResourceDefinition customresourcedefinitions crd,crds sg";

/// One version of one kind.
#[derive(Debug)]
pub(super) struct ServedKind {
    pub group: String,
    pub version: String,
    pub name: String,
    pub plural: String,
    pub singular: String,
    pub short_names: Vec<String>,
    pub namespaced: bool,
    pub has_status: bool,
    pub has_generation: bool,
    pub selectable: Vec<String>,
    /// The paths of a custom kind's `scale` subresource.
    pub scale: Value,
    /// Whether a webhook converts between its versions.
    pub converts: bool,
    /// Only a custom kind has one.
    pub schema: Option<Value>,
    /// One for each rule of its schema that goes unchecked.
    pub warnings: Mutex<Vec<String>>,
    /// That of the storage version, whose defaults a read fills in.
    pub stored_schema: Option<Arc<Value>>,
}

impl ServedKind {
    pub(super) fn api_version(&self) -> String {
        if self.group.is_empty() {
            self.version.clone()
        } else {
            format!("{}/{}", self.group, self.version)
        }
    }

    /// What all its versions are stored under: `deployments.apps`.
    pub(super) fn resource(&self) -> String {
        if self.group.is_empty() {
            self.plural.clone()
        } else {
            format!("{}.{}", self.plural, self.group)
        }
    }

    /// Whether it is one of these built-in kinds, and no custom one of the same name.
    pub(super) fn is_one_of(&self, names: &[&str]) -> bool {
        self.schema.is_none() && names.contains(&self.name.as_str())
    }

    /// Notes a CEL rule that could not be evaluated.
    pub(super) fn skip_rule(&self, rule: &str) {
        let rule: Vec<_> = rule.split_whitespace().collect();
        let warning = unchecked_warning(&format!("the rule {}", rule.join(" ")), &self.resource());
        let mut warnings = self.warnings.lock();
        if !warnings.contains(&warning) {
            tracing::warn!("{warning}");
            warnings.push(warning);
        }
    }

    fn built_in(line: &str) -> Self {
        let words: Vec<_> = line.split(' ').collect();
        let (group, version) = words[0].split_once('/').unwrap_or(("", words[0]));
        Self {
            group: group.into(),
            version: version.into(),
            name: words[1].into(),
            plural: words[2].into(),
            singular: words[1].to_lowercase(),
            short_names: words[3].split(',').filter(|it| *it != "-").map(String::from).collect(),
            namespaced: words[4].contains('n'),
            has_status: words[4].contains('s'),
            has_generation: words[4].contains('g'),
            selectable: words[5..].iter().map(ToString::to_string).collect(),
            scale: Value::Null,
            converts: false,
            schema: None,
            warnings: Mutex::default(),
            stored_schema: None,
        }
    }

    /// The served versions of a CRD, the preferred one first.
    fn defined_by(definition: &Value) -> Vec<Self> {
        let spec = &definition["spec"];
        let names = &spec["names"];
        let served = items(&spec["versions"]).iter().filter(|version| version["served"] == true);
        let stored = items(&spec["versions"]).iter().find(|version| version["storage"] == true);
        let stored_schema = stored.map(|it| Arc::new(it["schema"]["openAPIV3Schema"].clone()));
        let kind = |version: &Value| Self {
            group: text(&spec["group"]).into(),
            version: text(&version["name"]).into(),
            name: text(&names["kind"]).into(),
            plural: text(&names["plural"]).into(),
            singular: text(&names["singular"]).into(),
            short_names: items(&names["shortNames"]).iter().map(|it| text(it).into()).collect(),
            namespaced: spec["scope"] == "Namespaced",
            has_status: version["subresources"]["status"].is_object(),
            has_generation: true,
            scale: version["subresources"]["scale"].clone(),
            converts: spec["conversion"]["strategy"] == "Webhook",
            selectable: items(&version["selectableFields"])
                .iter()
                .map(|it| text(&it["jsonPath"]).trim_start_matches('.').into())
                .collect(),
            schema: Some(version["schema"]["openAPIV3Schema"].clone()),
            warnings: warnings(definition, std::slice::from_ref(version)).into(),
            stored_schema: stored_schema.clone(),
        };
        let mut kinds: Vec<_> = served.map(kind).collect();
        kinds.sort_by_key(|it| {
            let stage = ["beta", "alpha"].iter().position(|stage| it.version.contains(stage));
            (stage, std::cmp::Reverse((it.version.len(), it.version.clone())))
        });
        kinds
    }
}

#[derive(Clone)]
pub(super) struct Kinds(Vec<Arc<ServedKind>>);

impl Default for Kinds {
    fn default() -> Self {
        Self(BUILT_IN.lines().map(ServedKind::built_in).map(Arc::new).collect())
    }
}

impl Kinds {
    pub(super) fn iter(&self) -> impl Iterator<Item = &Arc<ServedKind>> + Clone {
        self.0.iter()
    }

    pub(super) fn find(&self, matches: impl Fn(&ServedKind) -> bool) -> Option<Arc<ServedKind>> {
        self.0.iter().find(|kind| matches(kind)).cloned()
    }

    /// The kind that a body, or a reference to one, names.
    pub(super) fn of(&self, body: &Value) -> Option<Arc<ServedKind>> {
        self.find(|kind| body["kind"] == kind.name && body["apiVersion"] == kind.api_version())
    }

    /// By a name that kubectl takes, or `apiVersion/Kind`.
    pub(super) fn named(&self, name: &str) -> Option<Arc<ServedKind>> {
        let name = name.to_lowercase();
        let (name, place) = name
            .rsplit_once('/')
            .map(|(place, name)| (name, place))
            .or(name.split_once('.'))
            .unwrap_or((&name, ""));
        self.find(|kind| {
            let names = [&kind.plural, &kind.singular, &kind.name];
            names.into_iter().chain(&kind.short_names).any(|it| it.eq_ignore_ascii_case(name))
                && (kind.group.starts_with(place)
                    || [kind.api_version(), format!("{}.{}", kind.version, kind.group)]
                        .contains(&place.into()))
        })
    }

    /// Follows a change to the CRD of this name.
    pub(super) fn define(&mut self, name: &str, definition: Option<&Value>) {
        self.0.retain(|kind| kind.schema.is_none() || kind.resource() != name);
        self.0.extend(definition.into_iter().flat_map(ServedKind::defined_by).map(Arc::new));
    }
}

/// Tells which rules in these versions of a CRD go unchecked.
pub(super) fn warnings(definition: &Value, versions: &[Value]) -> Vec<String> {
    let name = text(&definition["metadata"]["name"]);
    let rules = versions.iter().flat_map(|it| schema::unchecked(&it["schema"]["openAPIV3Schema"]));
    rules.collect::<BTreeSet<_>>().iter().map(|rule| unchecked_warning(rule, name)).collect()
}

fn unchecked_warning(rule: &str, resource: &str) -> String {
    format!("the fake cluster does not implement {rule}, so it will not check all of {resource}")
}
