//! The kinds that a server offers, found by the names that kubectl takes.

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
pub(super) struct Catalog {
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

impl Catalog {
    pub(super) fn find(&self, name: &str) -> Result<Arc<Kind>> {
        let wanted = name.to_ascii_lowercase();
        let readings = readings(&wanted);
        if let Some(entry) = readings.iter().find_map(|reading| self.read(reading)) {
            return Ok(entry.kind.clone());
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

    fn read(&self, reading: &Reading<'_>) -> Option<&Entry> {
        let name = reading.name;
        let by_name = |entry: &Entry| {
            entry.kind.plural == name
                || entry.singular == name
                || entry.kind.name.eq_ignore_ascii_case(name)
        };
        let by_short_name = |entry: &Entry| entry.short_names.iter().any(|short| short == name);
        let search = |in_group: &dyn Fn(&str) -> bool| {
            let mut candidates = self.entries.iter().filter(|Entry { kind, .. }| {
                in_group(&kind.group) && reading.version.is_none_or(|it| it == kind.version)
            });
            candidates
                .clone()
                .find(|e| by_name(e))
                .or_else(|| candidates.find(|e| by_short_name(e)))
        };
        let Some(group) = reading.group else { return search(&|_| true) };
        // As in kubectl, `ingresses.networking` is enough.
        let abbreviated = |full: &str| reading.version.is_none() && full.starts_with(group);
        search(&|full| full == group).or_else(|| search(&abbreviated))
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

/// One way to understand a name: `a.b.c` may have a version in it, or a group with a dot.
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
