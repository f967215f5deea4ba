//! The least rights for what a program uses, as in the table of docs/controllers.md.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::kinds::RbacResource;
use crate::Result;
use crate::facade::{ControllerUse, Usage};
use crate::testing::FakeCluster;

/// A WebSocket starts as a GET, and newer servers check `create` as well.
const STREAMS: [&str; 3] = ["pods/attach", "pods/exec", "pods/portforward"];

/// One verb on one resource. A missing namespace or name means all.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Right {
    pub namespace: Option<String>,
    pub group: String,
    pub resource: String,
    pub name: Option<String>,
    pub verb: String,
}

#[derive(Default)]
pub(super) struct Rights(pub BTreeSet<Right>);

impl Rights {
    pub(super) fn of(usage: &Usage, namespace: &str, fake: &FakeCluster) -> Result<Self> {
        let mut rights = Self::default();
        for watch in &usage.watches {
            let kind = RbacResource::named(&watch.kind, fake)?;
            rights.grant(&kind, &["list", "watch"], &watch.namespaces, None);
        }
        usage.controllers.iter().try_for_each(|it| rights.add_controller(it, namespace, fake))?;
        let leases = &RbacResource::namespaced("coordination.k8s.io", "leases");
        for (key, has_shards) in &usage.leases {
            let (namespace, name) = key.split_once('/').unwrap_or_default();
            let namespaces = &[namespace.to_owned()];
            // RBAC cannot limit a creation by name, and the names of members' Leases are random.
            rights.grant(leases, &["create"], namespaces, None);
            if *has_shards {
                rights.grant(leases, &["get", "list", "update", "delete"], namespaces, None);
            } else {
                rights.grant(leases, &["get", "update"], namespaces, Some(name));
            }
        }
        Ok(rights)
    }

    fn add_controller(
        &mut self,
        controller: &ControllerUse,
        namespace: &str,
        fake: &FakeCluster,
    ) -> Result<()> {
        // With a source other than Kubernetes, `ctx` defaults to the operator's own.
        let own = [namespace.to_owned()];
        let mut home: &[String] = if controller.primary.is_some() { &[] } else { &own };
        if let Some(primary) = &controller.primary {
            let kind = RbacResource::named(&primary.kind, fake)?;
            let default = ["default".to_owned()];
            if kind.namespaced {
                home = &primary.namespaces;
            }
            let of_events = if kind.namespaced { home } else { &default };
            self.grant(
                &RbacResource::namespaced("", "events"),
                &["create", "patch"],
                of_events,
                None,
            );
            self.grant(&part(&kind, "status"), &["patch"], home, None);
            if controller.finalizes {
                self.grant(&kind, &["patch"], home, None);
            }
            // What a handler makes is a child by default, and its owner reference blocks deletion.
            // <https://kubernetes.io/docs/reference/access-authn-authz/admission-controllers/#ownerreferencespermissionenforcement>
            let mut whole = controller.needs.iter().filter(|it| it.subresource.is_none());
            let creates = whole.any(|it| it.verbs.iter().any(|verb| verb == "create"));
            if creates || !controller.owned.is_empty() {
                self.grant(&part(&kind, "finalizers"), &["update"], home, None);
            }
        }
        for watch in &controller.owned {
            let kind = RbacResource::named(&watch.kind, fake)?;
            self.grant(&kind, &["create", "patch", "delete"], &watch.namespaces, None);
        }
        for need in &controller.needs {
            let kind = RbacResource::named(&need.kind, fake)?;
            let kind = need.subresource.iter().fold(kind, |kind, name| part(&kind, name));
            let mut verbs: Vec<_> = need.verbs.iter().map(String::as_str).collect();
            if kind.group.is_empty() && STREAMS.contains(&&*kind.plural) {
                verbs.extend(["get", "create"]);
            }
            self.grant(&kind, &verbs, need.namespaces.as_deref().unwrap_or(home), None);
        }
        Ok(())
    }

    /// No `namespaces` means all.
    fn grant(
        &mut self,
        kind: &RbacResource,
        verbs: &[&str],
        namespaces: &[String],
        name: Option<&str>,
    ) {
        let places = if kind.namespaced && !namespaces.is_empty() {
            namespaces.iter().cloned().map(Some).collect()
        } else {
            vec![None]
        };
        for namespace in places {
            self.0.extend(verbs.iter().map(|verb| Right {
                namespace: namespace.clone(),
                group: kind.group.clone(),
                resource: kind.plural.clone(),
                name: name.map(String::from),
                verb: (*verb).to_owned(),
            }));
        }
    }

    /// The rules for the whole cluster and for each namespace, without any that a wider one covers.
    pub(super) fn rules(&self) -> BTreeMap<Option<&str>, Vec<Value>> {
        let is_covered = |right: &Right| {
            let everywhere = Right { namespace: None, ..right.clone() };
            let any_name = |it: &Right| Right { name: None, ..it.clone() };
            let wider = [any_name(right), any_name(&everywhere), everywhere];
            wider.iter().any(|it| it != right && self.0.contains(it))
        };
        let mut verbs = BTreeMap::<_, Vec<_>>::new();
        for it in self.0.iter().filter(|it| !is_covered(it)) {
            let subject = (it.namespace.as_deref(), &it.group, &it.resource, &it.name);
            verbs.entry(subject).or_default().push(&it.verb);
        }
        let mut rules = BTreeMap::<_, Vec<_>>::new();
        for ((namespace, group, resource, name), verbs) in verbs {
            let mut rule = json!({ "apiGroups": [group], "resources": [resource], "verbs": verbs });
            if let Some(name) = name {
                rule["resourceNames"] = json!([name]);
            }
            rules.entry(namespace).or_default().push(rule);
        }
        rules
    }
}

fn part(kind: &RbacResource, subresource: &str) -> RbacResource {
    RbacResource { plural: format!("{}/{subresource}", kind.plural), ..kind.clone() }
}
