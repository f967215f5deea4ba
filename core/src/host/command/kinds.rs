//! Finds the resource behind a kind's name with no server to ask.

use crate::testing::FakeCluster;
use crate::{Error, Result};

/// A kind, as RBAC names it.
#[derive(Clone)]
pub(super) struct RbacResource {
    pub group: String,
    pub plural: String,
    pub namespaced: bool,
}

impl RbacResource {
    pub(super) fn namespaced(group: &str, plural: &str) -> Self {
        Self { group: group.into(), plural: plural.into(), namespaced: true }
    }

    /// A kind that is neither built in nor in `fake` must be named by its plural and group, and is
    /// taken to be namespaced.
    pub(super) fn named(name: &str, fake: &FakeCluster) -> Result<Self> {
        let (word, _, group) = parts(name);
        let unversioned = format!("{word}.{group}");
        let served = fake.server().resource_named(name);
        if let Some((group, plural, namespaced)) =
            served.or_else(|| fake.server().resource_named(&unversioned))
        {
            return Ok(Self { group, plural, namespaced });
        }
        let is_plain =
            |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || "-.".contains(it);
        let is_spelled_out =
            word.ends_with('s') && group.contains('.') && unversioned.chars().all(is_plain);
        is_spelled_out.then(|| Self::namespaced(group, word)).ok_or_else(|| {
            Error::invalid(format!("cannot tell which resource {name:?} is without a cluster")).advice(
                "name it by its plural and group, as in \"widgets.example.com\", or give its CRD to --crd",
            )
        })
    }
}

/// The version that a kind's name pins, or else nothing.
pub(super) fn version_in(name: &str) -> &str {
    parts(name).1
}

/// The name, version and group in `name.version.group` or `group/version/Name`. Only the name is
/// never empty.
fn parts(text: &str) -> (&str, &str, &str) {
    if let Some((api_version, name)) = text.rsplit_once('/') {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        return (name, version, group);
    }
    let (name, rest) = text.split_once('.').unwrap_or((text, ""));
    let is_version =
        |it: &str| it.strip_prefix('v').is_some_and(|it| it.starts_with(char::is_numeric));
    let (version, group) = rest.split_once('.').filter(|it| is_version(it.0)).unwrap_or(("", rest));
    (name, version, group)
}
