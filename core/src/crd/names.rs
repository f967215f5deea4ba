//! The names of a custom kind.
//! <https://github.com/kubernetes/apiextensions-apiserver/blob/v0.34.0/pkg/apis/apiextensions/validation/validation.go>

use kube::core::{ApiResource, GroupVersionKind};
use serde::{Deserialize, Serialize};

use super::Version;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(super) enum Scope {
    Namespaced,
    Cluster,
}

/// What all versions of a kind share. It is written as a CRD's `spec.names`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Names {
    #[serde(skip)]
    pub group: String,
    #[serde(skip)]
    pub scope: Scope,
    kind: String,
    list_kind: String,
    pub plural: String,
    singular: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    short_names: Vec<String>,
}

impl Names {
    pub(super) fn of(versions: &[&Version]) -> Result<Self> {
        for it in versions {
            kind_name(&it.api_version, &it.kind, it.plural.as_deref())?;
        }
        let group =
            agreed("group", versions, |it| Some(it.group().to_owned()))?.unwrap_or_default();
        if !group.contains('.') {
            return Err(Error::invalid("the group of a custom kind needs a dot")
                .advice("give an API version like \"example.com/v1\""));
        }
        let kind = agreed("kind", versions, |it| Some(it.kind.clone()))?.unwrap_or_default();
        let plural = agreed("plural", versions, |it| it.plural.clone())?
            .unwrap_or_else(|| ApiResource::from_gvk(&GroupVersionKind::gvk("", "", &kind)).plural);
        let scope = agreed("scope", versions, |it| it.scope)?.unwrap_or(Scope::Namespaced);
        let mut short_names: Vec<_> =
            versions.iter().flat_map(|it| it.short_names.iter().flatten().cloned()).collect();
        short_names.sort();
        short_names.dedup();
        short_names
            .iter()
            .try_for_each(|it| check(is_label(it), it, "a short name like \"db\""))?;
        let list_kind = format!("{kind}List");
        let singular = kind.to_ascii_lowercase();
        Ok(Self { group, scope, kind, list_kind, plural, singular, short_names })
    }
}

/// The one value that the versions give, if any does.
fn agreed<T: PartialEq>(
    what: &str,
    versions: &[&Version],
    read: impl Fn(&Version) -> Option<T>,
) -> Result<Option<T>> {
    let mut values: Vec<_> = versions.iter().filter_map(|it| read(it)).collect();
    values.dedup();
    if values.len() > 1 {
        return Err(Error::invalid(format!("its versions differ in their {what}")));
    }
    Ok(values.pop())
}

/// The text that names a type's kind to a watch or a resource, in that version alone.
pub(crate) fn kind_name(api_version: &str, kind: &str, plural: Option<&str>) -> Result<String> {
    let is_api_version = match api_version.split_once('/') {
        Some((group, version)) => group.split('.').all(is_part) && is_label(version),
        None => is_label(api_version),
    };
    check(is_api_version, api_version, "an API version like \"example.com/v1\"")?;
    check(is_label(&kind.to_ascii_lowercase()), kind, "a kind like \"Database\"")?;
    plural.iter().try_for_each(|it| check(is_label(it), it, "a plural like \"databases\""))?;
    // A plural may be left to another version's type, so only the kind is sure.
    Ok(format!("{api_version}/{kind}"))
}

fn check(is_valid: bool, text: &str, expected: &str) -> Result<()> {
    if is_valid { Ok(()) } else { Err(Error::invalid(format!("{text:?} is not {expected}"))) }
}

/// A label by RFC 1035.
fn is_label(text: &str) -> bool {
    is_part(text) && text.starts_with(|it: char| it.is_ascii_lowercase())
}

/// A label by RFC 1123.
fn is_part(text: &str) -> bool {
    (1..=63).contains(&text.len())
        && text.trim_matches('-') == text
        && text.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'-')
}
