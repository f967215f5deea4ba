//! The rules of roles and their bindings.
//!
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/apis/rbac/validation/validation.go>

use serde_json::Value;

use super::field::Field;
use super::syntax::Syntax;

const GROUP: &str = "rbac.authorization.k8s.io";

pub(super) fn check_role(role: &Field, namespaced: bool) {
    for rule in role.each("rules") {
        rule.at("verbs").required();
        if let Some(urls) = rule.given("nonResourceURLs") {
            urls.invalid_if(namespaced, "namespaced rules cannot apply to non-resource URLs");
            let is_mixed = !rule.each_of("apiGroups resources resourceNames").is_empty();
            urls.invalid_if(is_mixed, "rules cannot apply to both resources and non-resource URLs");
        } else {
            rule.at("apiGroups").required();
            rule.at("resources").required();
        }
    }
}

pub(super) fn check_binding(binding: &Field, old: Option<&Value>, namespaced: bool) {
    let role = binding.at("roleRef");
    role.at("apiGroup").one_of(GROUP);
    role.at("kind").required().one_of(if namespaced { "Role ClusterRole" } else { "ClusterRole" });
    role.at("name").required().is(Syntax::PathSegment);
    role.invalid_if(old.is_some_and(|old| old["roleRef"] != *role), "cannot change roleRef");
    for subject in binding.each("subjects") {
        subject.at("name").required();
        subject.at("kind").required().one_of("ServiceAccount User Group");
        if subject["kind"] == "ServiceAccount" {
            subject.at("name").is(Syntax::Subdomain);
            subject.at("apiGroup").one_of("");
            if !namespaced {
                subject.at("namespace").required();
            }
        } else {
            subject.at("apiGroup").one_of(GROUP);
        }
    }
}
