//! The rights that a controller declares, beyond those that its watches imply.

use crate::client::{check_namespace, missing_right};
use crate::object::Object;
use crate::{Error, Result};

/// <https://kubernetes.io/docs/reference/access-authn-authz/authorization/#determine-the-request-verb>
const VERBS: &str = "get list watch create update patch delete deletecollection \
                     approve attest bind escalate impersonate sign use";

#[derive(Clone)]
pub(crate) struct Need {
    pub kind: String,
    pub subresource: Option<String>,
    pub verbs: Vec<String>,
    /// By default wherever the primaries are. Empty means everywhere.
    pub namespaces: Option<Vec<String>>,
}

impl Need {
    pub(crate) fn new(resource: &str, verbs: &[&str], namespace: Option<&str>) -> Result<Self> {
        // The last part of `apps/v1/Deployment` is no subresource.
        let parts = resource.rsplit_once('/').filter(|it| !it.1.starts_with(char::is_uppercase));
        let kind = parts.map_or(resource, |it| it.0);
        let subresource = parts.map(|it| it.1.to_owned());
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-./".contains(it);
        if !resource.chars().all(is_plain) || resource.split('/').any(str::is_empty) {
            return Err(Error::invalid(format!(
                "{resource:?} is not a resource like \"secrets\" or \"pods/exec\""
            )));
        }
        if verbs.is_empty() {
            return Err(Error::invalid(format!(
                "needs({resource:?}) has no verb, such as \"get\""
            )));
        }
        if let Some(verb) = verbs.iter().find(|verb| !VERBS.split(' ').any(|it| it == **verb)) {
            return Err(Error::invalid(format!("{verb:?} is not a verb of RBAC"))
                .advice(format!("use any of {}", VERBS.replace(' ', ", "))));
        }
        let namespaces = match namespace {
            None => None,
            Some("*") => Some(Vec::new()),
            Some(name) => Some(check_namespace(name).map(|()| vec![name.to_owned()])?),
        };
        let verbs = verbs.iter().map(ToString::to_string).collect();
        Ok(Self { kind: kind.to_owned(), subresource, verbs, namespaces })
    }
}

/// Completes the advice of a 403 from outside the primary's namespace, where `needs` does not
/// reach by default.
pub(super) fn with_namespace(error: Error, primary: &Object) -> Error {
    match (missing_right::namespace_of(&error), primary.namespace()) {
        (Some(refused), Some(own)) if refused != own => {
            error.advice(format!("give `needs` the namespace {refused:?}"))
        }
        _ => error,
    }
}
