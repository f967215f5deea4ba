//! Says which right a refused request lacks, and how a controller declares it.

use crate::Error;

/// How the server words a refusal by RBAC.
/// <https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/endpoints/handlers/responsewriters/errors.go>
const BEFORE_VERB: &str = "\" cannot ";
const AFTER_VERB: &str = " resource \"";
const BEFORE_NAMESPACE: &str = " in the namespace \"";
/// From `OwnerReferencesPermissionEnforcement`.
const CANNOT_DELETE: &str = "cannot set an ownerRef on a resource you can't delete";

/// Adds the right to a 403. The server's verb wins over `verb`, as an apply may lack `create`.
pub(super) fn advise(error: Error, verb: &str, resource: &str) -> Error {
    let message = error.to_string();
    let named = between(&message, BEFORE_VERB, AFTER_VERB);
    let advice = match named.or(message.contains(CANNOT_DELETE).then_some("delete")) {
        // An election's rights come from `lease`.
        Some(verb) if resource == "leases.coordination.k8s.io" => {
            format!("grant {verb} on {resource}")
        }
        Some(verb) => grant(&[verb], resource),
        None => format!("grant {verb} on {resource}"),
    };
    error.advice(advice)
}

pub(super) fn grant(verbs: &[&str], resource: &str) -> String {
    let quoted: Vec<_> = verbs.iter().map(|it| format!("{it:?}")).collect();
    let line = format!("controller.needs({resource:?}, {})", quoted.join(", "));
    format!("grant {} on {resource}, as with {line}", verbs.join(" and "))
}

/// The namespace in which RBAC refused a request.
pub(crate) fn namespace_of(error: &Error) -> Option<String> {
    let message = (error.status() == Some(403)).then(|| error.to_string())?;
    between(&message, BEFORE_NAMESPACE, "\"").map(String::from)
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}
