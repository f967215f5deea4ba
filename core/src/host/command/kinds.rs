//! Finds the resource behind a kind's name with no server to ask.

use crate::testing::FakeCluster;
use crate::{Error, Result};

/// The built-in kinds that the fake does not serve: group, kind, plural, scope and any short name.
const OTHER_BUILT_IN: &str = "\
- PodTemplate podtemplates namespaced
- ReplicationController replicationcontrollers namespaced rc
admissionregistration.k8s.io MutatingWebhookConfiguration mutatingwebhookconfigurations cluster
admissionregistration.k8s.io ValidatingAdmissionPolicy validatingadmissionpolicies cluster
admissionregistration.k8s.io ValidatingAdmissionPolicyBinding validatingadmissionpolicybindings cluster
admissionregistration.k8s.io ValidatingWebhookConfiguration validatingwebhookconfigurations cluster
apiregistration.k8s.io APIService apiservices cluster
apps ControllerRevision controllerrevisions namespaced
authentication.k8s.io TokenReview tokenreviews cluster
authorization.k8s.io LocalSubjectAccessReview localsubjectaccessreviews namespaced
authorization.k8s.io SubjectAccessReview subjectaccessreviews cluster
certificates.k8s.io CertificateSigningRequest certificatesigningrequests cluster csr
events.k8s.io Event events namespaced
flowcontrol.apiserver.k8s.io FlowSchema flowschemas cluster
flowcontrol.apiserver.k8s.io PriorityLevelConfiguration prioritylevelconfigurations cluster
networking.k8s.io IngressClass ingressclasses cluster
networking.k8s.io IPAddress ipaddresses cluster ip
networking.k8s.io ServiceCIDR servicecidrs cluster
node.k8s.io RuntimeClass runtimeclasses cluster
resource.k8s.io DeviceClass deviceclasses cluster
resource.k8s.io ResourceClaim resourceclaims namespaced
resource.k8s.io ResourceClaimTemplate resourceclaimtemplates namespaced
resource.k8s.io ResourceSlice resourceslices cluster
scheduling.k8s.io PriorityClass priorityclasses cluster pc
storage.k8s.io CSIDriver csidrivers cluster
storage.k8s.io CSINode csinodes cluster
storage.k8s.io CSIStorageCapacity csistoragecapacities namespaced
storage.k8s.io VolumeAttachment volumeattachments cluster
storage.k8s.io VolumeAttributesClass volumeattributesclasses cluster vac";

/// A kind, as RBAC names it.
#[derive(Clone)]
pub(super) struct RbacResource {
    pub group: String,
    pub plural: String,
    pub namespaced: bool,
}

impl RbacResource {
    pub(super) fn namespaced(group: &str, plural: &str) -> Self {
        Self { group: group.into(), plural: plural.into(), namespaced: true }
    }

    /// A kind that is neither built in nor in `fake` must be named by its plural and group, and is
    /// taken to be namespaced.
    pub(super) fn named(name: &str, fake: &FakeCluster) -> Result<Self> {
        let (word, _, group) = parts(name);
        let unversioned = format!("{word}.{group}");
        let served = fake.server().resource_named(name);
        if let Some((group, plural, namespaced)) =
            served.or_else(|| fake.server().resource_named(&unversioned))
        {
            return Ok(Self { group, plural, namespaced });
        }
        let built_in = OTHER_BUILT_IN.lines().find_map(|line| {
            let words: Vec<_> = line.split(' ').collect();
            let its_group = words[0].trim_start_matches('-');
            let mut names = words[1..3].iter().chain(&words[4..]);
            (its_group.starts_with(group) && names.any(|it| it.eq_ignore_ascii_case(word))).then(
                || Self {
                    namespaced: words[3] != "cluster",
                    ..Self::namespaced(its_group, words[2])
                },
            )
        });
        let is_plain =
            |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || "-.".contains(it);
        let is_spelled_out =
            word.ends_with('s') && group.contains('.') && unversioned.chars().all(is_plain);
        built_in.or_else(|| is_spelled_out.then(|| Self::namespaced(group, word))).ok_or_else(|| {
            Error::invalid(format!("cannot tell which resource {name:?} is without a cluster")).advice(
                "name it by its plural and group, as in \"widgets.example.com\", or give its CRD to --crd",
            )
        })
    }
}

/// The version that a kind's name pins, or else nothing.
pub(super) fn version_in(name: &str) -> &str {
    parts(name).1
}

/// The name, version and group in `name.version.group` or `group/version/Name`. Only the name is
/// never empty.
fn parts(text: &str) -> (&str, &str, &str) {
    if let Some((api_version, name)) = text.rsplit_once('/') {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        return (name, version, group);
    }
    let (name, rest) = text.split_once('.').unwrap_or((text, ""));
    let is_version =
        |it: &str| it.strip_prefix('v').is_some_and(|it| it.starts_with(char::is_numeric));
    let (version, group) = rest.split_once('.').filter(|it| is_version(it.0)).unwrap_or(("", rest));
    (name, version, group)
}
