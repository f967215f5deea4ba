//! Failures that a test asks for.

use serde::Deserialize;

use super::request::ApiRequest;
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
    pub(in crate::fake) fn new(verb: &str, resource: String, fault: Fault) -> Result<Self> {
        let wanted = match verb {
            "replace" => "update",
            "apply" => "patch",
            other => other,
        };
        let unknown = || Error::invalid(format!("{verb:?} is not one of the verbs {VERBS:?}"));
        if !(400..600).contains(&fault.status) {
            return Err(Error::bad_option("status", "it must be from 400 to 599"));
        }
        Ok(Self {
            verb: VERBS.into_iter().find(|it| *it == wanted).ok_or_else(unknown)?,
            resource,
            fault,
        })
    }

    fn matches(&self, request: &ApiRequest<'_>) -> bool {
        // A streaming list stands in for a list.
        (self.verb == request.verb || self.verb == "list" && request.flag("sendInitialEvents"))
            && self.resource == request.target.kind.resource()
            && (self.fault.name.is_none() || self.fault.name == request.name())
            && (self.fault.subresource.is_none() || self.fault.subresource == request.subresource)
    }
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
