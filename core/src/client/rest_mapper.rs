//! Finds a kind by any name that kubectl takes. A name that could mean two custom kinds is an
//! error.
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/restmapper/shortcut.go>

use std::sync::Arc;

use super::Kind;
use crate::{Error, ErrorKind, Result};

pub(super) struct Entry {
    pub kind: Arc<Kind>,
    pub singular: String,
    pub short_names: Vec<String>,
}

/// An API version whose own server did not answer.
pub(super) struct Outage {
    pub group: String,
    pub cause: Error,
}

/// Entries are in the server's order of preference: by group, then by version.
#[derive(Default)]
pub(super) struct RestMapper {
    pub entries: Vec<Entry>,
    pub outages: Vec<Outage>,
}

/// Whether a kind that was found earlier is still there.
#[derive(PartialEq, Eq)]
pub(crate) enum Presence {
    /// It is listed, or its group cannot be asked.
    Listed,
    OnlyInOtherVersions,
    Gone,
}

impl RestMapper {
    pub(super) fn find(&self, name: &str) -> Result<Arc<Kind>> {
        let wanted = name.to_ascii_lowercase();
        let readings = readings(&wanted);
        if let Some(found) = readings.iter().map(|it| self.read(it)).find(|it| !it.is_empty()) {
            return choose(name, &found);
        }
        let named = |outage: &&Outage| readings.iter().any(|it| it.group == Some(&outage.group));
        if let Some(outage) = self.outages.iter().find(named) {
            let cause = outage.cause.clone().with_kind(ErrorKind::Unavailable);
            return Err(cause.context(format!("cannot discover {name:?}")));
        }
        let error = Error::new(ErrorKind::NotFound, format!("the server has no kind {name:?}"));
        Err(match self.outages.first() {
            Some(outage) => error.advice(format!("it may be in {}, which is down", outage.group)),
            None => error.advice("check the name with kubectl api-resources, or install its CRD"),
        })
    }

    /// The kind that a name with a version would mean in another version.
    pub(super) fn in_another_version(&self, name: &str) -> Option<Arc<Kind>> {
        let wanted = name.to_ascii_lowercase();
        let is_version = |it: &str| it.trim_start_matches('v').starts_with(char::is_numeric);
        let reading =
            readings(&wanted).into_iter().find(|it| it.version.is_some_and(is_version))?;
        let mut found = self.read(&Reading { version: None, ..reading }).into_iter();
        found.find(|it| Some(&*it.group) == reading.group).cloned()
    }

    /// Every kind that it can mean, in the server's order of preference.
    fn read(&self, reading: &Reading<'_>) -> Vec<&Arc<Kind>> {
        let name = reading.name;
        let by_name = |entry: &Entry| {
            entry.kind.plural == name
                || entry.singular == name
                || entry.kind.name.eq_ignore_ascii_case(name)
        };
        let by_short_name = |entry: &Entry| entry.short_names.iter().any(|short| short == name);
        let search = |in_group: &dyn Fn(&str) -> bool| {
            let candidates = self.entries.iter().filter(|Entry { kind, .. }| {
                in_group(&kind.group) && reading.version.is_none_or(|it| it == kind.version)
            });
            let named = candidates.clone().filter(|it| by_name(it)).map(|it| &it.kind);
            let short = candidates.filter(|it| by_short_name(it)).map(|it| &it.kind);
            Some(Vec::from_iter(named))
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| short.collect())
        };
        let Some(group) = reading.group else { return search(&|_| true) };
        // As in kubectl, `ingresses.networking` is enough.
        let abbreviated = |full: &str| reading.version.is_none() && full.starts_with(group);
        let exact = search(&|full| full == group);
        if exact.is_empty() { search(&abbreviated) } else { exact }
    }

    pub(super) fn presence(&self, kind: &Kind) -> Presence {
        let kinds = || self.entries.iter().map(|entry| &*entry.kind);
        if kinds().any(|it| it == kind) || self.outages.iter().any(|it| it.group == kind.group) {
            Presence::Listed
        } else if kinds().any(|it| it.is_stored_as(kind)) {
            Presence::OnlyInOtherVersions
        } else {
            Presence::Gone
        }
    }
}

/// kubectl takes the first group. That changes when a CRD is installed, so here only a built-in
/// kind wins.
fn choose(name: &str, found: &[&Arc<Kind>]) -> Result<Arc<Kind>> {
    let mut kinds = found.to_vec();
    kinds.dedup_by_key(|it| it.group.clone());
    match (kinds.iter().find(|it| it.is_built_in()), &kinds[..]) {
        (Some(kind), _) | (None, [kind]) => Ok((*kind).clone()),
        _ => {
            let listed: Vec<_> = kinds.iter().map(ToString::to_string).collect();
            Err(Error::invalid(format!("{name:?} could mean {}", listed.join(" or ")))
                .advice("name it with its group"))
        }
    }
}

/// One way to understand a name: `a.b.c` may have a version in it, or a group with a dot.
#[derive(Clone, Copy)]
struct Reading<'a> {
    name: &'a str,
    version: Option<&'a str>,
    group: Option<&'a str>,
}

fn readings(text: &str) -> Vec<Reading<'_>> {
    if let Some((api_version, name)) = text.rsplit_once('/') {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        return vec![Reading { name, version: Some(version), group: Some(group) }];
    }
    let Some((name, rest)) = text.split_once('.') else {
        return vec![Reading { name: text, version: None, group: None }];
    };
    let versioned = rest.split_once('.').map(|(version, group)| Reading {
        name,
        version: Some(version),
        group: Some(group).filter(|group| !group.is_empty()),
    });
    versioned.into_iter().chain([Reading { name, version: None, group: Some(rest) }]).collect()
}
