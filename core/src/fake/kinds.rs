//! The kinds that the fake serves: the built-in ones, and those of its CRDs.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::go_types::{self, GoType};
use super::schema;
use super::values::{items, set, text};

pub(crate) const DEFINITIONS: &str = "customresourcedefinitions.apiextensions.k8s.io";

/// The built-in kinds that count the changes to their spec, which discovery does not tell.
const WITH_GENERATION: &str = "Pod PodTemplate ReplicationController Deployment ReplicaSet \
    StatefulSet DaemonSet Job CronJob EndpointSlice Ingress IngressClass NetworkPolicy \
    PodDisruptionBudget CustomResourceDefinition MutatingWebhookConfiguration \
    ValidatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding \
    PriorityClass FlowSchema PriorityLevelConfiguration DeviceClass ResourceSlice";

/// A built-in resource, then the fields that a selector may name.
const SELECTABLE: &str = "\
namespaces status.phase
nodes spec.unschedulable
pods spec.nodeName spec.restartPolicy spec.schedulerName spec.serviceAccountName status.phase status.podIP status.nominatedNodeName
secrets type
services spec.type spec.clusterIP
events reason type involvedObject.kind involvedObject.name involvedObject.namespace involvedObject.uid
events.events.k8s.io reason type regarding.kind regarding.name regarding.namespace regarding.uid
certificatesigningrequests.certificates.k8s.io spec.signerName
resourceslices.resource.k8s.io spec.nodeName spec.driver";

const ALL_VERBS: &str = "create delete deletecollection get list patch update watch";

/// A built-in kind, as the real server's discovery lists it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Discovered {
    group: String,
    version: String,
    kind: String,
    plural: String,
    short_names: Vec<String>,
    categories: Vec<String>,
    namespaced: bool,
    verbs: Vec<String>,
    subresources: Vec<String>,
    #[serde(rename = "type")]
    type_name: &'static str,
}

/// One version of one kind.
#[derive(Debug)]
pub(super) struct ServedKind {
    pub group: String,
    pub version: String,
    pub name: String,
    pub plural: String,
    pub singular: String,
    pub short_names: Vec<String>,
    pub categories: Vec<String>,
    pub verbs: Vec<String>,
    /// The warning that each request for it gets.
    pub deprecation: Option<String>,
    /// `any` for a custom kind.
    pub go_type: GoType,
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

    /// As RBAC names it: `deployments.apps`.
    pub(super) fn resource(&self) -> String {
        if self.group.is_empty() {
            self.plural.clone()
        } else {
            format!("{}.{}", self.plural, self.group)
        }
    }

    /// What all its versions are stored under. Events are served in two groups.
    pub(super) fn stored_as(&self) -> String {
        if self.is_one_of(&["Event"]) { self.plural.clone() } else { self.resource() }
    }

    pub(super) fn serves(&self, verb: &str) -> bool {
        self.verbs.iter().any(|it| it == verb)
    }

    /// `body` with the fields that its Go type always shows, and without those that it leaves out.
    pub(super) fn complete(&self, body: Value) -> Value {
        self.go_type.complete(body)
    }

    /// What a new object is compared with, to tell which fields its creator owns.
    pub(super) fn empty_object(&self) -> Value {
        let mut empty = self.complete(json!({}));
        // Its default is in the schema, and yet belongs to the creator.
        if self.is_one_of(&["ReplicationController"]) {
            set(&mut empty["spec"], "replicas", None);
        }
        empty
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

    /// Whether it is one of the built-in kinds in a list with spaces between the names.
    pub(super) fn is_among(&self, names: &str) -> bool {
        self.schema.is_none() && names.split(' ').any(|it| it == self.name)
    }

    fn built_in(json: &'static str) -> Self {
        let found: Discovered = serde_json::from_str(json).expect("the tool writes valid kinds");
        let deprecation = match found.kind.as_str() {
            "ComponentStatus" => Some("v1 ComponentStatus is deprecated in v1.19+"),
            "Endpoints" => {
                Some("v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice")
            }
            _ => None,
        };
        let mut kind = Self {
            singular: found.kind.to_lowercase(),
            has_status: found.subresources.iter().any(|it| it == "status"),
            has_generation: WITH_GENERATION.split(' ').any(|it| it == found.kind),
            group: found.group,
            version: found.version,
            name: found.kind,
            plural: found.plural,
            short_names: found.short_names,
            categories: found.categories,
            verbs: found.verbs,
            deprecation: deprecation.map(String::from),
            go_type: GoType::named(found.type_name),
            namespaced: found.namespaced,
            selectable: Vec::new(),
            scale: Value::Null,
            converts: false,
            schema: None,
            warnings: Mutex::default(),
            stored_schema: None,
        };
        let start = kind.resource() + " ";
        let fields = SELECTABLE.lines().filter_map(|it| it.strip_prefix(&start));
        kind.selectable = fields.flat_map(|it| it.split(' ')).map(String::from).collect();
        kind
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
            categories: items(&names["categories"]).iter().map(|it| text(it).into()).collect(),
            verbs: ALL_VERBS.split(' ').map(String::from).collect(),
            deprecation: deprecation(spec, version),
            go_type: GoType::named("any"),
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
        kinds.sort_by_key(|it| rank(&it.version));
        kinds
    }
}

/// The preferred version has the lowest.
fn rank(version: &str) -> impl Ord + use<> {
    let stage = ["beta", "alpha"].iter().position(|stage| version.contains(stage));
    (stage, std::cmp::Reverse((version.len(), version.to_owned())))
}

/// <https://github.com/kubernetes/apiextensions-apiserver/blob/v0.34.0/pkg/apiserver/customresource_handler.go>
fn deprecation(spec: &Value, version: &Value) -> Option<String> {
    if version["deprecated"] != true {
        return None;
    } else if let Some(warning) = version["deprecationWarning"].as_str() {
        return Some(warning.into());
    }
    let own = text(&version["name"]);
    let title = |name| format!("{}/{name} {}", text(&spec["group"]), text(&spec["names"]["kind"]));
    let current = items(&spec["versions"]).iter();
    let current = current.filter(|it| it["served"] == true && it["deprecated"] != true);
    let newer = current.map(|it| text(&it["name"])).filter(|it| rank(it) < rank(own));
    let advice = newer.min_by_key(|it| rank(it)).map(|it| format!("; use {}", title(it)));
    Some(format!("{} is deprecated{}", title(own), advice.unwrap_or_default()))
}

#[derive(Clone)]
pub(super) struct Kinds(Vec<Arc<ServedKind>>);

impl Default for Kinds {
    fn default() -> Self {
        static BUILT_IN: OnceLock<Kinds> = OnceLock::new();
        let read = || Self(go_types::kinds().map(ServedKind::built_in).map(Arc::new).collect());
        BUILT_IN.get_or_init(read).clone()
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
