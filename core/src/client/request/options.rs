//! The options of a request, and which verbs each applies to.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Verb;
use crate::{Error, Result};

/// How a patch is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PatchType {
    /// RFC 7386: objects merge, lists are replaced, and null removes.
    #[default]
    Merge,
    /// RFC 6902: a list of operations.
    Json,
    /// As merge, but lists of built-in kinds merge by key.
    Strategic,
}

/// What the server does about a field that the kind does not have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FieldValidation {
    /// It refuses the write.
    #[default]
    Strict,
    /// It drops the field, with a warning that is logged.
    Warn,
    /// It drops the field.
    Ignore,
}

/// What a deletion does to the objects that the deleted one owns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all(deserialize = "snake_case"))]
#[non_exhaustive]
pub enum Propagation {
    /// They are deleted afterwards.
    Background,
    /// They are deleted first.
    Foreground,
    /// They stay.
    Orphan,
}

/// Options for one request. One that does not apply to the verb is an error.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RequestOptions {
    pub(crate) namespace: Option<String>,
    pub(crate) subresource: Option<String>,
    pub(crate) dry_run: Option<bool>,
    pub(crate) field_manager: Option<String>,
    #[serde(rename = "type")]
    pub(crate) patch_type: Option<PatchType>,
    pub(crate) force: Option<bool>,
    pub(crate) uid: Option<String>,
    pub(crate) resource_version: Option<String>,
    pub(crate) propagation: Option<Propagation>,
    pub(crate) grace_period: Option<u32>,
    pub(crate) field_validation: Option<FieldValidation>,
    pub(crate) owned: Option<bool>,
    pub(crate) adopt: Option<bool>,
    pub(crate) replace: Option<bool>,
}

impl RequestOptions {
    pub(super) fn check(&self, verb: Verb) -> Result<()> {
        let deletes = verb == Verb::Delete;
        let given_and_allowed = [
            ("dry_run", self.dry_run.is_some(), verb != Verb::Get),
            ("field_manager", self.field_manager.is_some(), verb != Verb::Get && !deletes),
            ("field_validation", self.field_validation.is_some(), verb != Verb::Get && !deletes),
            ("type", self.patch_type.is_some(), verb == Verb::Patch),
            ("force", self.force.is_some(), verb == Verb::Apply),
            ("uid", self.uid.is_some(), deletes),
            ("resource_version", self.resource_version.is_some(), deletes),
            ("propagation", self.propagation.is_some(), deletes),
            ("grace_period", self.grace_period.is_some(), deletes),
            // A reconcile's context takes these out before they come here.
            ("owned", self.owned.is_some(), false),
            ("adopt", self.adopt.is_some(), false),
            ("replace", self.replace.is_some(), false),
        ];
        match given_and_allowed.into_iter().find(|(_, given, allowed)| *given && !allowed) {
            Some((name, ..)) => Err(Error::invalid(format!("the option `{name}` does not apply"))),
            None => Ok(()),
        }
    }

    pub(super) fn for_deletion(&self) -> String {
        let options = json!({
            "apiVersion": "v1", "kind": "DeleteOptions",
            "preconditions": { "uid": self.uid, "resourceVersion": self.resource_version },
            // The server's own default orphans the pods of a Job.
            "propagationPolicy": self.propagation.unwrap_or(Propagation::Background),
            "gracePeriodSeconds": self.grace_period,
            "dryRun": (self.dry_run == Some(true)).then_some(["All"]),
        });
        options.to_string()
    }
}

impl FieldValidation {
    pub(super) fn parameter(self) -> &'static str {
        match self {
            Self::Strict => "Strict",
            Self::Warn => "Warn",
            Self::Ignore => "Ignore",
        }
    }
}

impl PatchType {
    pub(super) fn media(self) -> &'static str {
        match self {
            Self::Merge => "application/merge-patch+json",
            Self::Json => "application/json-patch+json",
            Self::Strategic => "application/strategic-merge-patch+json",
        }
    }
}
