//! Who may do what, by the roles and bindings in the store.
//!
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/plugin/pkg/auth/authorizer/rbac/rbac.go>

mod default_roles;
mod escalation;

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::labels::selects;
use super::status::{ApiResult, Refusal};
use super::store::Store;
use super::values::{items, text};

pub(super) const GROUP: &str = "rbac.authorization.k8s.io";
const CLUSTER_ROLES: &str = "clusterroles.rbac.authorization.k8s.io";
const MASTERS: &str = "system:masters";

pub(super) struct User {
    pub name: String,
    pub groups: Vec<String>,
}

/// What a user wants to do. An empty part is absent.
#[derive(Clone, Copy, Default)]
pub(super) struct Action<'a> {
    pub verb: &'a str,
    pub group: &'a str,
    pub resource: &'a str,
    pub subresource: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
}

/// The namespace and name of the ServiceAccount that has this user name.
pub(super) fn service_account(user: &str) -> Option<(&str, &str)> {
    user.strip_prefix("system:serviceaccount:")?.split_once(':')
}

impl User {
    pub(super) fn admin() -> Self {
        Self::authenticated("admin", vec![MASTERS.into()])
    }

    /// A ServiceAccount gets its own groups, unless others are given.
    pub(super) fn authenticated(name: &str, mut groups: Vec<String>) -> Self {
        if let Some((home, _)) = service_account(name).filter(|_| groups.is_empty()) {
            groups =
                vec!["system:serviceaccounts".into(), format!("system:serviceaccounts:{home}")];
        }
        let all = if name == "system:anonymous" { "unauthenticated" } else { "authenticated" };
        let all = format!("system:{all}");
        groups.extend((!groups.contains(&all)).then_some(all));
        Self { name: name.into(), groups }
    }

    pub(super) fn has_every_right(&self) -> bool {
        self.groups.iter().any(|it| it == MASTERS)
    }

    pub(super) fn may(&self, store: &Store, action: Action<'_>) -> bool {
        self.has_every_right()
            || self.rules(store, action.namespace).any(|rule| action.is_allowed_by(&rule))
    }

    pub(super) fn authorize(&self, store: &Store, action: Action<'_>) -> ApiResult<()> {
        if self.may(store, action) {
            return Ok(());
        }
        let Action { verb, group, namespace, .. } = action;
        let place = match namespace {
            "" => "at the cluster scope".into(),
            _ => format!("in the namespace {namespace:?}"),
        };
        let unbound =
            self.roles(store, namespace).filter(|it| rules_of(store, it, namespace).is_none());
        let missing: Vec<_> = unbound.map(role_not_found).collect();
        let hint = match &missing[..] {
            [] => String::new(),
            [one] => format!(": RBAC: {one}"),
            many => format!(": RBAC: [{}]", many.join(", ")),
        };
        Err(action.forbidden(&format!(
            "User {:?} cannot {verb} resource {:?} in API group {group:?} {place}{hint}",
            self.name,
            action.path(),
        )))
    }

    fn rules<'a>(
        &'a self,
        store: &'a Store,
        namespace: &'a str,
    ) -> impl Iterator<Item = Cow<'a, Value>> {
        self.roles(store, namespace).filter_map(|it| rules_of(store, it, namespace)).flatten()
    }

    /// The `roleRef` of each binding that holds for it in `namespace`.
    fn roles<'a>(
        &'a self,
        store: &'a Store,
        namespace: &'a str,
    ) -> impl Iterator<Item = &'a Value> {
        let everywhere = store.within("clusterrolebindings.rbac.authorization.k8s.io", "");
        let here = store.within("rolebindings.rbac.authorization.k8s.io", namespace);
        let bindings = everywhere.chain(here.take_while(|_| !namespace.is_empty())).map(|it| it.1);
        let own = bindings.filter(|binding| {
            let home = text(&binding["metadata"]["namespace"]);
            items(&binding["subjects"]).iter().any(|it| self.is(it, home))
        });
        own.map(|binding| &binding["roleRef"])
    }

    fn is(&self, subject: &Value, home: &str) -> bool {
        let name = text(&subject["name"]);
        match text(&subject["kind"]) {
            "User" => self.name == name,
            "Group" => self.groups.iter().any(|it| it == name),
            "ServiceAccount" => {
                let given = subject["namespace"].as_str().filter(|it| !it.is_empty());
                service_account(&self.name) == Some((given.unwrap_or(home), name))
            }
            _ => false,
        }
    }
}

impl Action<'_> {
    /// As in `pods/status`.
    fn path(&self) -> String {
        let slash = if self.subresource.is_empty() { "" } else { "/" };
        format!("{}{slash}{}", self.resource, self.subresource)
    }

    /// <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/apis/rbac/v1/evaluation_helpers.go>
    fn is_allowed_by(&self, rule: &Value) -> bool {
        let lists = |field: &str, wanted: &str| items(&rule[field]).iter().any(|it| it == wanted);
        let has = |field, wanted| lists(field, wanted) || lists(field, "*");
        has("verbs", self.verb)
            && has("apiGroups", self.group)
            && (has("resources", &self.path())
                || !self.subresource.is_empty()
                    && lists("resources", &format!("*/{}", self.subresource)))
            && (items(&rule["resourceNames"]).is_empty() || lists("resourceNames", self.name))
    }

    fn forbidden(&self, cause: &str) -> Refusal {
        let Self { group, resource, name, .. } = self;
        let dot = if group.is_empty() { "" } else { "." };
        let named = if name.is_empty() { String::new() } else { format!(" {name:?}") };
        let mut details = json!({ "name": name, "group": group, "kind": resource });
        details.as_object_mut().into_iter().for_each(|it| it.retain(|_, it| it != ""));
        Refusal::new(403, format!("{resource}{dot}{group}{named} is forbidden: {cause}"))
            .with_details(details)
    }
}

fn role_not_found(role: &Value) -> String {
    format!("{}.{GROUP} {} not found", text(&role["kind"]).to_lowercase(), role["name"])
}

/// The rules of the role that a `roleRef` names, with those that it aggregates.
fn rules_of<'a>(store: &'a Store, role: &Value, namespace: &str) -> Option<Vec<Cow<'a, Value>>> {
    let own_rules = |role: &'a Value| items(&role["rules"]).iter().map(Cow::Borrowed);
    let name = text(&role["name"]);
    if role["kind"] == "Role" {
        let role = store.find("roles.rbac.authorization.k8s.io", namespace, name)?;
        return Some(own_rules(role).collect());
    }
    let mut rules = Vec::new();
    let mut selectors = Vec::new();
    let mut roles = Vec::from_iter(store.find(CLUSTER_ROLES, "", name));
    if roles.is_empty() {
        rules.extend(default_roles::rules(name)?.map(Cow::Owned));
        selectors.extend(default_roles::selectors(name));
    }
    let mut seen = BTreeSet::new();
    loop {
        for selector in selectors.drain(..) {
            let all = store.within(CLUSTER_ROLES, "");
            let found = all.filter(|&(key, it)| selects(&selector, it) && seen.insert(key));
            roles.extend(found.map(|it| it.1));
        }
        let Some(role) = roles.pop() else { return Some(rules) };
        match items(&role["aggregationRule"]["clusterRoleSelectors"]) {
            [] => rules.extend(own_rules(role)),
            more => selectors.extend_from_slice(more),
        }
    }
}
