//! The options of a request, and which verbs each applies to.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Verb;
use crate::{Error, Result};

/// Most bindings take it as a duration.
type WholeSeconds = u32;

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

/// Options for one request. One that does not apply to it is an error.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RequestOptions {
    /// The namespace, unless the body or the key names one.
    ///
    /// Applies to `get`, `create`, `replace`, `patch`, `apply` and `delete`.
    pub(crate) namespace: Option<String>,
    /// A subresource, such as `status` or `scale`.
    ///
    /// Applies to `get`, `create`, `replace`, `patch` and `apply`.
    pub(crate) subresource: Option<String>,
    /// Have the server check the write, and store nothing.
    ///
    /// Applies to `create`, `replace`, `patch`, `apply`, `delete` and `ctx.status`.
    pub(crate) dry_run: Option<bool>,
    /// Who owns the written fields: by default the controller's name, else the connection's.
    ///
    /// Applies to `create`, `replace`, `patch` and `apply`.
    pub(crate) field_manager: Option<String>,
    /// How a patch is read: as a merge patch by default.
    ///
    /// Applies to `patch`.
    #[serde(rename = "type")]
    pub(crate) patch_type: Option<PatchType>,
    /// Take fields from other managers.
    ///
    /// Applies to `apply`.
    pub(crate) force: Option<bool>,
    /// Delete only the object with this uid.
    ///
    /// Applies to `delete`.
    pub(crate) uid: Option<String>,
    /// Delete only this version.
    ///
    /// Applies to `delete`.
    pub(crate) resource_version: Option<String>,
    /// What happens to the objects that it owns. By default they are deleted afterwards.
    ///
    /// Applies to `delete`.
    pub(crate) propagation: Option<Propagation>,
    /// The time that it has to shut down, in whole seconds.
    ///
    /// Applies to `delete`.
    #[serde(deserialize_with = "whole_seconds")]
    pub(crate) grace_period: Option<WholeSeconds>,
    /// Whether the primary becomes the owner. The default is that it does.
    ///
    /// Applies to `ctx.create` and `ctx.apply`.
    pub(crate) owned: Option<bool>,
    /// What the server does about an unknown or repeated field. By default it refuses the write.
    ///
    /// Applies to `create`, `replace`, `patch`, `apply` and `ctx.status`.
    pub(crate) field_validation: Option<FieldValidation>,
    /// Take over an existing object that has no controller. Another controller's is never taken.
    ///
    /// Applies to `ctx.apply`.
    pub(crate) adopt: Option<bool>,
    /// Make each top-level field that is named exactly the value given, instead of merging into it.
    ///
    /// Applies to `ctx.status`.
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
            Some((name, ..)) => Err(Error::bad_option(name, "it does not apply")),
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

fn whole_seconds<'de, D: serde::Deserializer<'de>>(reader: D) -> Result<Option<u32>, D::Error> {
    let seconds = crate::json::seconds_in(&Deserialize::deserialize(reader)?);
    let whole = seconds.filter(|it| f64::from(*it as u32) == *it).map(|it| it as u32);
    whole.map(Some).ok_or_else(|| serde::de::Error::custom("expected whole seconds, zero or more"))
}
