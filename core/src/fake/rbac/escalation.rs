//! Nobody grants a right that they lack, unless they may `escalate` or `bind`.
//!
//! <https://kubernetes.io/docs/reference/access-authn-authz/rbac/#privilege-escalation-prevention-and-bootstrapping>

use std::borrow::Cow;

use serde_json::{Value, json};

use super::{Action, GROUP, User, role_not_found, rules_of};
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::store::{ObjectRef, Store};
use crate::fake::values::{items, text};

impl User {
    pub(in crate::fake) fn check_grant(
        &self,
        store: &Store,
        ObjectRef { kind, namespace, name }: &ObjectRef,
        new: &Value,
        old: &Value,
    ) -> ApiResult<()> {
        let fields = ["rules", "aggregationRule", "roleRef", "subjects"];
        if kind.group != GROUP || fields.iter().all(|it| new[it] == old[it]) {
            return Ok(());
        }
        let resource = &kind.plural;
        let escalate =
            Action { verb: "escalate", group: GROUP, resource, subresource: "", namespace, name };
        let role = &new["roleRef"];
        let roles = format!("{}s", text(&role["kind"]).to_lowercase());
        let bind = Action { verb: "bind", resource: &roles, name: text(&role["name"]), ..escalate };
        if self.may(store, if role.is_null() { escalate } else { bind }) {
            return Ok(());
        }
        let granted = if !role.is_null() {
            rules_of(store, role, namespace)
                .ok_or_else(|| Refusal::new(404, role_not_found(role)))?
        } else if new["aggregationRule"].is_object() {
            vec![Cow::Owned(json!({ "verbs": ["*"], "apiGroups": ["*"], "resources": ["*"] }))]
        } else {
            items(&new["rules"]).iter().map(Cow::Borrowed).collect()
        };
        let held: Vec<_> = self.rules(store, namespace).collect();
        let mut wanted = granted.iter().flat_map(|it| actions(it));
        let Some(lacking) = wanted.find(|it| !held.iter().any(|rule| it.is_allowed_by(rule)))
        else {
            return Ok(());
        };
        Err(escalate.forbidden(&format!(
            "user {:?} (groups={:?}) is attempting to grant RBAC permissions not currently held:\n\
             {{APIGroups:[{:?}], Resources:[{:?}], Verbs:[{:?}]}}",
            self.name,
            self.groups,
            lacking.group,
            lacking.path(),
            lacking.verb,
        )))
    }
}

/// Each single thing that a rule allows.
fn actions(rule: &Value) -> impl Iterator<Item = Action<'_>> {
    let each = move |field| items(&rule[field]).iter().map(text);
    let names =
        move || each("resourceNames").chain(each("resourceNames").next().is_none().then_some(""));
    each("apiGroups").flat_map(move |group| {
        each("resources").flat_map(move |path| {
            let (resource, subresource) = path.split_once('/').unwrap_or((path, ""));
            let action = Action { group, resource, subresource, ..Action::default() };
            each("verbs")
                .flat_map(move |verb| names().map(move |name| Action { verb, name, ..action }))
        })
    })
}
