//! Who makes a request, and whether they may.

use http::request::Parts;
use serde_json::{Value, json};

use super::Caller;
use super::request::ApiRequest;
use crate::fake::rbac::{Action, User, service_account};
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::store::{MADE_BY_REPLACE, ObjectRef, Store};
use crate::fake::values::{items, text};

pub(super) const REVIEWS: &str = "authorization.k8s.io/v1";

/// The caller, or whom it impersonates.
/// <https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/endpoints/filters/impersonation.go>
pub(super) fn user_of(store: &Store, caller: &Caller, head: &Parts) -> ApiResult<User> {
    let own = caller.user.as_ref().map_or_else(User::admin, |it| User::authenticated(it, vec![]));
    let given = |header| {
        let values = head.headers.get_all(header).into_iter().filter(|it| !it.is_empty());
        values.map(|it| String::from_utf8_lossy(it.as_bytes()).into_owned())
    };
    let groups: Vec<_> = given("impersonate-group").collect();
    let Some(name) = given("impersonate-user").next() else {
        let refusal = || Refusal::new(400, "requested a group without impersonating a user");
        return groups.is_empty().then_some(own).ok_or_else(refusal);
    };
    let may_be = |resource, (namespace, name)| {
        let action = Action { verb: "impersonate", resource, namespace, name, ..Action::default() };
        own.authorize(store, action)
    };
    match service_account(&name) {
        Some(account) => may_be("serviceaccounts", account)?,
        None => may_be("users", ("", &name))?,
    }
    groups.iter().try_for_each(|group| may_be("groups", ("", group)))?;
    Ok(User::authenticated(&name, groups))
}

/// <https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/endpoints/request/requestinfo.go>
pub(super) fn authorize(store: &Store, user: &User, request: &ApiRequest<'_>) -> ApiResult<()> {
    if user.has_every_right() {
        return Ok(());
    }
    let ObjectRef { kind, namespace, name } = &request.target;
    let selector = request.parameter("fieldSelector").filter(|_| request.is_read());
    let mut terms = selector.unwrap_or_default().split(',');
    let selected = terms.find_map(|it| it.strip_prefix("metadata.name=")).unwrap_or_default();
    let action = Action {
        verb: request.verb,
        group: &kind.group,
        resource: &kind.plural,
        subresource: request.subresource.as_deref().unwrap_or_default(),
        namespace: if kind.is_one_of(&["Namespace"]) { name } else { namespace },
        name: if name.is_empty() { selected.trim_start_matches('=') } else { name },
    };
    user.authorize(store, action)?;
    let can_create = match request.verb {
        "patch" => request.media_type().contains("apply"),
        "update" => kind.is_one_of(&MADE_BY_REPLACE),
        _ => false,
    };
    let is_absent = || store.find(&kind.stored_as(), namespace, name).is_none();
    if can_create && request.subresource.is_none() && is_absent() {
        user.authorize(store, Action { verb: "create", ..action })?;
    }
    Ok(())
}

/// Answers a SubjectAccessReview or a SelfSubjectAccessReview.
pub(super) fn review(store: &Store, user: &User, resource: &str, body: &[u8]) -> ApiResult<Value> {
    let review = serde_json::from_slice(body).ok().filter(Value::is_object);
    let mut review = review.ok_or_else(|| Refusal::unimplemented("a review that is not JSON"))?;
    let spec = &review["spec"];
    let other;
    let (kind, subject) = match resource {
        "selfsubjectaccessreviews" => ("SelfSubjectAccessReview", user),
        "subjectaccessreviews" => {
            let group = "authorization.k8s.io";
            user.authorize(store, Action { verb: "create", group, resource, ..Action::default() })?;
            let groups = items(&spec["groups"]).iter().map(|it| text(it).into()).collect();
            other = User { name: text(&spec["user"]).into(), groups };
            ("SubjectAccessReview", &other)
        }
        _ => return Err(Refusal::unimplemented(resource)),
    };
    let Some(asked) = spec.get("resourceAttributes").filter(|it| it.is_object()) else {
        return Err(Refusal::unimplemented("a review without resourceAttributes"));
    };
    let action = Action {
        verb: text(&asked["verb"]),
        group: text(&asked["group"]),
        resource: text(&asked["resource"]),
        subresource: text(&asked["subresource"]),
        namespace: text(&asked["namespace"]),
        name: text(&asked["name"]),
    };
    review["status"] = json!({ "allowed": subject.may(store, action) });
    review["apiVersion"] = REVIEWS.into();
    review["kind"] = kind.into();
    Ok(review)
}
