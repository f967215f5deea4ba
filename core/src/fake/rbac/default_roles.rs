//! The ClusterRoles that every cluster offers its users. A binding may name them; they are not stored.
//!
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/plugin/pkg/auth/authorizer/rbac/bootstrappolicy/policy.go>

use serde_json::{Value, json};

/// The least role that has the rule, its verbs, its group, and its resources.
const RULES: &str = "\
view read - configmaps endpoints events limitranges namespaces persistentvolumeclaims pods replicationcontrollers resourcequotas serviceaccounts services bindings
view read - namespaces/status persistentvolumeclaims/status pods/log pods/status replicationcontrollers/scale replicationcontrollers/status resourcequotas/status services/status
view read apps controllerrevisions daemonsets deployments replicasets statefulsets deployments/scale replicasets/scale statefulsets/scale
view read apps daemonsets/status deployments/status replicasets/status statefulsets/status
view read autoscaling horizontalpodautoscalers horizontalpodautoscalers/status
view read batch cronjobs jobs cronjobs/status jobs/status
view read discovery.k8s.io endpointslices
view read networking.k8s.io ingresses ingresses/status networkpolicies
view read policy poddisruptionbudgets poddisruptionbudgets/status
view read resource.k8s.io resourceclaims resourceclaims/status resourceclaimtemplates
edit read,write - secrets pods/attach pods/exec pods/portforward pods/proxy services/proxy
edit write - configmaps events persistentvolumeclaims pods replicationcontrollers replicationcontrollers/scale serviceaccounts services
edit create - pods/eviction serviceaccounts/token
edit impersonate - serviceaccounts
edit write apps daemonsets deployments replicasets statefulsets deployments/scale replicasets/scale statefulsets/scale
edit write autoscaling horizontalpodautoscalers
edit write batch cronjobs jobs
edit read,write coordination.k8s.io leases
edit write networking.k8s.io ingresses networkpolicies
edit write policy poddisruptionbudgets
edit write resource.k8s.io resourceclaims resourceclaimtemplates
admin create authorization.k8s.io localsubjectaccessreviews
admin read,write rbac.authorization.k8s.io rolebindings roles
system:auth-delegator create authorization.k8s.io subjectaccessreviews
system:auth-delegator create authentication.k8s.io tokenreviews
cluster-admin * * *";

/// The role, and those that it includes. None, if it is no default role.
fn included(role: &str) -> impl Iterator<Item = &str> {
    let chain =
        if role == "system:auth-delegator" { role } else { "cluster-admin admin edit view" };
    chain.split(' ').skip_while(move |it| *it != role)
}

pub(super) fn rules(role: &str) -> Option<impl Iterator<Item = Value>> {
    included(role).next()?;
    Some(RULES.lines().filter_map(move |line| {
        let mut words = line.split(' ');
        words.next().filter(|least| included(role).any(|it| it == *least))?;
        let verbs = words.next()?.replace("read", "get,list,watch");
        let verbs = verbs.replace("write", "create,delete,deletecollection,patch,update");
        let verbs: Vec<_> = verbs.split(',').collect();
        let group = words.next()?.trim_start_matches('-');
        Some(json!({ "verbs": verbs, "apiGroups": [group], "resources": Vec::from_iter(words) }))
    }))
}

/// What picks the ClusterRoles that add to it.
pub(super) fn selectors(role: &str) -> impl Iterator<Item = Value> {
    let label = |role| format!("rbac.authorization.k8s.io/aggregate-to-{role}");
    included(role).map(move |it| json!({ "matchLabels": { label(it): "true" } }))
}
