//! Makes, finds and removes what a workload controls.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{PODS, controller, name, namespace};
use crate::fake::fields::Manager;
use crate::fake::labels::selects;
use crate::fake::store::admission::tidy;
use crate::fake::store::{
    DeleteOptions, Key, ObjectRef, Store, WriteOptions, WriteVerb, is_terminating, owners, uid,
};
use crate::fake::values::{items, text};
use crate::selector::fnv1a;

/// With this many in the fake, a workload gets no more, and stays not ready.
const MAX_PODS: usize = 1000;
pub(super) const REVISION: &str = "controller-revision-hash";

pub(super) type Child = (Key, Arc<Value>);

impl Store {
    /// What `owner` controls, once it has adopted and released by its selector.
    /// <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/controller/controller_ref_manager.go>
    pub(super) fn children(&mut self, owner: &Value, resource: &str) -> Vec<Child> {
        let selector = &owner["spec"]["selector"];
        let is_own = |it: &Value| controller(it).is_some_and(|it| it["uid"] == uid(owner));
        let is_misplaced = |it: &Value| match controller(it) {
            None => selector.is_object() && selects(selector, it) && !is_terminating(it),
            Some(_) => is_own(it) && !selects(selector, it),
        };
        let all = self.within(resource, namespace(owner));
        let misplaced: Vec<_> =
            all.filter(|it| is_misplaced(it.1)).map(|it| it.0.clone()).collect();
        for key in misplaced {
            self.edit(&key, |child| {
                let others = owners(child).iter().filter(|it| it["uid"] != uid(owner)).cloned();
                let adopter = (!is_own(child)).then(|| reference(owner));
                child["metadata"]["ownerReferences"] = others.chain(adopter).collect();
                tidy(&mut child["metadata"]);
            });
        }
        let own = self.within(resource, namespace(owner)).filter(|it| is_own(it.1));
        own.map(|(key, it)| (key.clone(), it.clone())).collect()
    }

    /// Whether it was made, beside `owner`.
    pub(super) fn make(&mut self, owner: &Value, body: Value) -> bool {
        let Some(kind) = self.kinds.of(&body) else { return false };
        let made = if kind.plural == PODS && self.all_of(PODS).count() >= MAX_PODS {
            Err(format!("the fake cluster holds at most {MAX_PODS} Pods"))
        } else {
            let manager = Manager {
                name: "kube-controller-manager".into(),
                applies: false,
                on_status: false,
            };
            let options = WriteOptions { manager, dry_run: false, strict: false, as_saved: false };
            let target =
                ObjectRef { kind, namespace: namespace(owner).into(), name: String::new() };
            self.write(target, WriteVerb::Create, body, &options).map_err(|it| it.message)
        };
        let kind = text(&owner["kind"]);
        made.inspect_err(|cause| {
            tracing::warn!("the {kind} {} lacks a child: {cause}", name(owner))
        })
        .is_ok()
    }

    pub(super) fn make_pods(&mut self, owner: &Value, count: usize) {
        _ = (0..count).all(|_| self.make(owner, pod_of(owner)));
    }

    pub(super) fn remove(&mut self, object: &Value) {
        if let Some(kind) = self.kinds.of(object) {
            let target =
                ObjectRef { kind, namespace: namespace(object).into(), name: name(object).into() };
            _ = self.delete(&target, &DeleteOptions::default());
        }
    }
}

pub(super) fn reference(owner: &Value) -> Value {
    json!({
        "apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name(owner),
        "uid": uid(owner), "controller": true, "blockOwnerDeletion": true,
    })
}

/// The labels, annotations, finalizers and spec of a template, in a shape that can be edited.
pub(super) fn from_template(kind: &str, template: &Value) -> Value {
    let map = |value: &Value| value.as_object().cloned().unwrap_or_default();
    let given = &template["metadata"];
    let metadata = json!({
        "labels": map(&given["labels"]), "annotations": map(&given["annotations"]),
        "finalizers": items(&given["finalizers"]),
    });
    json!({ "apiVersion": "v1", "kind": kind, "metadata": metadata, "spec": map(&template["spec"]) })
}

pub(super) fn pod_of(owner: &Value) -> Value {
    let mut pod = from_template("Pod", &owner["spec"]["template"]);
    pod["metadata"]["generateName"] = format!("{}-", name(owner)).into();
    pod["metadata"]["ownerReferences"] = json!([reference(owner)]);
    pod
}

pub(super) fn template_hash(owner: &Value) -> String {
    format!("{:010x}", fnv1a(&owner["spec"]["template"].to_string()) >> 24)
}

pub(super) fn how_many(children: &[Child], counts: impl Fn(&Value) -> bool) -> usize {
    children.iter().filter(|(_, it)| counts(it)).count()
}
