//! Deleting, and what a cluster's controllers then do: collect garbage and empty namespaces.
//!
//! <https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/registry/generic/registry/store.go>

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::admission::tidy;
use super::{
    Key, ObjectRef, Store, as_version, finalizers, is_terminating, owners, timestamp, uid,
};
use crate::fake::kinds::DEFINITIONS;
use crate::fake::status::{self, ApiResult, Refusal};
use crate::fake::values::text;

const ORPHAN: &str = "orphan";
const FOREGROUND: &str = "foregroundDeletion";
/// The kinds whose deletion is answered with the object, and not with a `Status`.
const RETURNED_BY_DELETE: &str = "Pod PodTemplate Service ServiceAccount ResourceQuota \
    PersistentVolume PersistentVolumeClaim CSIDriver CSINode StorageClass VolumeAttachment \
    VolumeAttributesClass DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::fake) struct DeleteOptions {
    pub preconditions: Value,
    pub propagation_policy: Option<String>,
    pub orphan_dependents: Option<bool>,
    pub dry_run: Option<Vec<String>>,
}

/// What becomes of an object's dependents.
#[derive(Clone, Copy, PartialEq)]
enum Policy {
    /// As its finalizers say.
    Unstated,
    Background,
    Orphan,
    Foreground,
}

impl DeleteOptions {
    pub(in crate::fake) fn is_dry_run(&self) -> bool {
        self.dry_run.iter().flatten().next().is_some()
    }

    fn policy(&self) -> ApiResult<Policy> {
        let invalid = |problem: String| Err(Refusal::new(422, problem));
        if let Some(other) = self.dry_run.iter().flatten().find(|it| *it != "All") {
            return invalid(format!("dryRun: Unsupported value: {other:?}"));
        }
        match (self.propagation_policy.as_deref(), self.orphan_dependents) {
            (Some(_), Some(_)) => {
                invalid("orphanDependents and propagationPolicy cannot both be set".into())
            }
            (None, None) => Ok(Policy::Unstated),
            (Some("Background"), _) | (_, Some(false)) => Ok(Policy::Background),
            (Some("Orphan"), _) | (_, Some(true)) => Ok(Policy::Orphan),
            (Some("Foreground"), _) => Ok(Policy::Foreground),
            (Some(other), _) => invalid(format!("propagationPolicy: Unsupported value: {other:?}")),
        }
    }
}

impl Store {
    pub(in crate::fake) fn delete(
        &mut self,
        target: &ObjectRef,
        options: &DeleteOptions,
    ) -> ApiResult<Value> {
        let ObjectRef { kind, name, .. } = target;
        let policy = options.policy()?;
        if kind.resource() == "namespaces"
            && ["default", "kube-public", "kube-system"].contains(&&**name)
        {
            return Err(Refusal::new(403, "this namespace may not be deleted"));
        }
        let object = self.get(target)?;
        for (field, title) in [("uid", "UID"), ("resourceVersion", "ResourceVersion")] {
            if options.preconditions[field]
                .as_str()
                .is_some_and(|it| object["metadata"][field] != it)
            {
                return Err(Refusal::conflict(
                    kind,
                    name,
                    format!("the {title} in the precondition does not match the {title} in record"),
                ));
            }
        }
        let is_foreground = finalizers(&object).contains(&json!(FOREGROUND));
        let orphans = policy == Policy::Unstated
            && kind.is_one_of(&["Job", "ReplicationController"])
            && !is_foreground;
        let policy = if orphans { Policy::Orphan } else { policy };
        let mut copy;
        let store = if options.is_dry_run() {
            copy = self.clone();
            &mut copy
        } else {
            self
        };
        Ok(match store.begin_deletion(&target.key(), policy) {
            Some(marked) => as_version(&marked, kind),
            None if kind.is_among(RETURNED_BY_DELETE) => object,
            None => status::deleted(kind, name, uid(&object)),
        })
    }

    /// Removes the object, or else marks it and returns it.
    fn begin_deletion(&mut self, key: &Key, policy: Policy) -> Option<Arc<Value>> {
        let old = self.objects.get(key)?.clone();
        let mut new = (*old).clone();
        let mut held = finalizers(&old).to_vec();
        for (name, wanted) in [(ORPHAN, Policy::Orphan), (FOREGROUND, Policy::Foreground)] {
            if policy == wanted && !held.contains(&json!(name)) {
                held.push(name.into());
            } else if policy != wanted && policy != Policy::Unstated {
                held.retain(|it| it != name);
            }
        }
        new["metadata"]["finalizers"] = held.into();
        tidy(&mut new["metadata"]);
        if finalizers(&new).is_empty() && !["namespaces", DEFINITIONS].contains(&&*key.0) {
            return self.commit(key.clone(), None);
        }
        if !is_terminating(&old) {
            let metadata = &mut new["metadata"];
            metadata["deletionTimestamp"] = timestamp().into();
            if key.0 != "namespaces" {
                metadata["deletionGracePeriodSeconds"] = 0.into();
            }
            if let Some(generation) = metadata["generation"].as_i64() {
                metadata["generation"] = (generation + 1).into();
            }
            if key.0 == "namespaces" {
                new["status"]["phase"] = "Terminating".into();
            }
        }
        if new == *old { Some(old) } else { self.commit(key.clone(), Some(new)) }
    }

    /// Whether nothing holds a terminating object back.
    pub(super) fn can_go(&self, key: &Key, object: &Value) -> bool {
        finalizers(object).is_empty() && self.contents(key).is_empty()
    }

    /// What a namespace or a CRD holds.
    fn contents(&self, (resource, name): &Key) -> Vec<Key> {
        let inside = |key: &&Key| key.1.split_once('/').is_some_and(|it| it.0 == name);
        match resource.as_str() {
            "namespaces" => self.objects.keys().filter(inside).cloned().collect(),
            DEFINITIONS => self.all_of(name).map(|(key, _)| key.clone()).collect(),
            _ => Vec::new(),
        }
    }

    /// A reference that cannot be looked up, such as one to an unknown kind, does not dangle.
    fn is_dangling(&self, dependent: &Value, owner: &Value) -> bool {
        let home = text(&dependent["metadata"]["namespace"]);
        let kind = self.kinds.of(owner).filter(|kind| !kind.namespaced || !home.is_empty());
        kind.is_some_and(|kind| {
            let namespace = if kind.namespaced { home.into() } else { String::new() };
            let key = ObjectRef { kind, namespace, name: text(&owner["name"]).into() }.key();
            self.objects.get(&key).is_none_or(|it| owner["uid"] != uid(it))
        })
    }

    pub(super) fn lacks_an_owner(&self, object: &Value) -> bool {
        owners(object).iter().any(|owner| self.is_dangling(object, owner))
    }

    /// Does at once what the garbage collector and the namespace controller would soon do.
    pub(super) fn collect_garbage(&mut self) {
        while std::mem::take(&mut self.untidy) {
            let due =
                self.objects.iter().filter(|(_, it)| is_terminating(it) || self.lacks_an_owner(it));
            for key in due.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
                let Some(object) = self.objects.get(&key).cloned() else { continue };
                if is_terminating(&object) {
                    self.advance_deletion(&key, &object);
                } else if self.lacks_an_owner(&object) {
                    self.disown(&key, None, true);
                }
            }
        }
    }

    fn advance_deletion(&mut self, key: &Key, object: &Value) {
        let dependents = |store: &Self, blocking: bool| -> Vec<Key> {
            let depends = |it: &Value| {
                it["uid"] == uid(object) && (!blocking || it["blockOwnerDeletion"] == true)
            };
            store
                .objects
                .iter()
                .filter(|(_, it)| owners(it).iter().any(depends))
                .map(|it| it.0.clone())
                .collect()
        };
        self.contents(key)
            .iter()
            .for_each(|inner| _ = self.begin_deletion(inner, Policy::Background));
        let mut left = finalizers(object).to_vec();
        for policy in
            [ORPHAN, FOREGROUND].into_iter().filter(|it| finalizers(object).contains(&json!(it)))
        {
            dependents(self, false)
                .iter()
                .for_each(|it| self.disown(it, Some(uid(object)), policy == FOREGROUND));
            if dependents(self, true).is_empty() {
                left.retain(|name| name != policy);
            }
        }
        let Some(current) = self.objects.get(key).cloned() else { return };
        let mut new = (*current).clone();
        new["metadata"]["finalizers"] = left.into();
        tidy(&mut new["metadata"]);
        if self.can_go(key, &new) {
            self.commit(key.clone(), None);
        } else if new != *current {
            self.commit(key.clone(), Some(new));
        }
    }

    /// Drops references to absent owners and to `leaving`. With none left, it may be deleted instead.
    fn disown(&mut self, key: &Key, leaving: Option<&str>, deletes: bool) {
        let Some(object) = self.objects.get(key).cloned() else { return };
        let stays =
            |owner: &&Value| owner["uid"].as_str() != leaving && !self.is_dangling(&object, owner);
        let left: Vec<_> = owners(&object).iter().filter(stays).cloned().collect();
        if left.is_empty() && deletes {
            let is_owner = || {
                self.objects.values().flat_map(|it| owners(it)).any(|it| it["uid"] == uid(&object))
            };
            let cascades = leaving.is_some() && !is_terminating(&object) && is_owner();
            self.begin_deletion(key, if cascades { Policy::Foreground } else { Policy::Unstated });
            return;
        }
        let mut new = (*object).clone();
        new["metadata"]["ownerReferences"] = left.into();
        tidy(&mut new["metadata"]);
        self.commit(key.clone(), Some(new));
    }
}
