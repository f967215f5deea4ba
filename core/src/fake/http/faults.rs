//! Failures that a test asks for.

use serde::Deserialize;

use super::request::ApiRequest;
use crate::fake::kinds::ServedKind;
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::store::ObjectRef;
use crate::{Error, Result};

const VERBS: [&str; 7] = ["get", "list", "watch", "create", "update", "patch", "delete"];

/// How requests should fail. By default the next one gets a 500.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fault {
    pub(crate) status: u16,
    pub(crate) times: u32,
    pub(crate) name: Option<String>,
    pub(crate) subresource: Option<String>,
}

impl Default for Fault {
    fn default() -> Self {
        Self { status: 500, times: 1, name: None, subresource: None }
    }
}

pub(in crate::fake) struct Armed {
    verb: &'static str,
    resource: String,
    fault: Fault,
}

impl Armed {
    pub(in crate::fake) fn new(verb: &str, kind: &ServedKind, fault: Fault) -> Result<Self> {
        let wanted = match verb {
            "replace" => "update",
            "apply" => "patch",
            other => other,
        };
        let unknown = || Error::invalid(format!("{verb:?} is not one of the verbs {VERBS:?}"));
        if !(400..600).contains(&fault.status) {
            return Err(Error::bad_option("status", "it must be from 400 to 599"));
        }
        if fault.times == 0 {
            return Err(Error::bad_option("times", "it must be 1 or more"));
        }
        let verb = VERBS.into_iter().find(|it| *it == wanted).ok_or_else(unknown)?;
        if let Some(name) = &fault.name {
            check_name(name, verb, kind).map_err(|why| Error::bad_option("name", &why))?;
        }
        if let Some(name) = &fault.subresource {
            check_subresource(name, verb, kind)
                .map_err(|why| Error::bad_option("subresource", &why))?;
        }
        Ok(Self { verb, resource: kind.resource(), fault })
    }

    fn matches(&self, request: &ApiRequest<'_>) -> bool {
        // A streaming list stands in for a list.
        (self.verb == request.verb || self.verb == "list" && request.flag("sendInitialEvents"))
            && self.resource == request.target.kind.resource()
            && self.fault.name.as_deref().is_none_or(|it| is_for(request, it))
            && (self.fault.subresource.is_none() || self.fault.subresource == request.subresource)
    }
}

/// `key` is a name, or `namespace/name`.
fn is_for(request: &ApiRequest<'_>, key: &str) -> bool {
    let (namespace, name) = key.split_once('/').unwrap_or((&request.target.namespace, key));
    namespace == request.target.namespace && request.name().as_deref() == Some(name)
}

fn check_name(key: &str, verb: &str, kind: &ServedKind) -> Result<(), String> {
    if ["list", "watch"].contains(&verb) {
        Err(format!("a {verb} is not for one object; leave the name out"))
    } else if key.split('/').any(str::is_empty) || key.matches('/').count() > 1 {
        Err(format!("{key:?} is neither a name nor namespace/name"))
    } else if key.contains('/') && !kind.namespaced {
        Err(format!("{} are in no namespace", kind.resource()))
    } else {
        Ok(())
    }
}

fn check_subresource(name: &str, verb: &str, kind: &ServedKind) -> Result<(), String> {
    const EDITS: &[&str] = &["get", "update", "patch"];
    let is_pod = kind.is_one_of(&["Pod"]);
    let verbs: &[&str] = match name {
        "status" if kind.has_status => EDITS,
        "scale" if super::scale::has_scale(kind) => EDITS,
        "ephemeralcontainers" | "resize" if is_pod => EDITS,
        "binding" | "eviction" if is_pod => &["create"],
        "attach" | "exec" | "portforward" if is_pod => &["get", "create"],
        "log" if is_pod => &["get"],
        "finalize" if kind.is_one_of(&["Namespace"]) => &["update"],
        "token" if kind.is_one_of(&["ServiceAccount"]) => &["create"],
        _ => return Err(format!("{} have no subresource {name:?}", kind.resource())),
    };
    if verbs.contains(&verb) { Ok(()) } else { Err(format!("{name} has only the verbs {verbs:?}")) }
}

/// Fails the request, before it has any effect, if a fault is waiting for it.
pub(super) fn spring(faults: &mut Vec<Armed>, request: &ApiRequest<'_>) -> ApiResult<()> {
    faults.retain(|armed| armed.fault.times > 0);
    let Some(Armed { fault, .. }) = faults.iter_mut().find(|armed| armed.matches(request)) else {
        return Ok(());
    };
    fault.times -= 1;
    let refusal = Refusal::new(fault.status, "the fake cluster was told to fail this request");
    let ObjectRef { kind, name, .. } = &request.target;
    Err(refusal.about(kind, &kind.plural, name))
}
