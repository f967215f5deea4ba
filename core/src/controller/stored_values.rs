//! Whether the server would store a value as the one that it has.
//!
//! In doubt the answer is no. To Kubernetes, `selector: {}` may be the opposite of no selector.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::client::Kind;
use crate::json;

/// What is nested deeper is compared as text.
pub(super) const MAX_DEPTH: usize = 64;
/// The fields that are Go maps in the built-in types. Any other `{}` may be a struct, which is kept.
const MAPS: [&str; 8] = [
    "annotations",
    "binaryData",
    "data",
    "labels",
    "limits",
    "matchLabels",
    "nodeSelector",
    "requests",
];

/// How the server holds a part of an object.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Storage {
    /// In Go types, which drop an empty list or map.
    Typed,
    /// As JSON, or in a way that is not known.
    Verbatim,
}

impl Storage {
    /// That of all but the `metadata`, which is typed in every kind.
    pub(super) fn of(kind: &Kind) -> Self {
        let embeds_json = matches!(&*kind.group, "apiextensions.k8s.io" | "resource.k8s.io")
            || kind.plural == "controllerrevisions";
        if kind.is_built_in() && !embeds_json { Self::Typed } else { Self::Verbatim }
    }

    /// Whether giving the field `name` the whole of `value` leaves it as `stored`.
    pub(super) fn keeps(self, name: &str, value: &str, stored: Option<&str>) -> bool {
        self.keeps_within(MAX_DEPTH, name, value, stored)
    }

    fn keeps_within(self, depth: usize, name: &str, value: &str, stored: Option<&str>) -> bool {
        let is_dropped = || {
            self == Self::Typed
                && is_empty(value)
                && (value.starts_with('[') || MAPS.contains(&name))
        };
        let Some(stored) = stored else { return is_dropped() };
        match (value.as_bytes().first(), stored.as_bytes().first()) {
            _ if value == stored => true,
            _ if depth == 0 => false,
            (_, Some(b'n')) => is_dropped(),
            (Some(b'{'), Some(b'{')) => {
                let mut rest = by_name(stored);
                let is_kept = |it: json::Member<'_>| {
                    let name = it.key();
                    self.keeps_within(depth - 1, &name, it.value, rest.remove(&*name))
                };
                json::members(value).all(is_kept) && rest.is_empty()
            }
            (Some(b'['), Some(b'[')) => {
                let mut rest = json::elements(stored);
                let is_kept = |item| {
                    rest.next().is_some_and(|it| self.keeps_within(depth - 1, "", item, Some(it)))
                };
                json::elements(value).all(is_kept) && rest.next().is_none()
            }
            _ => json::same(value, stored),
        }
    }
}

/// The members of an object, those that are null too.
pub(super) fn by_name(object: &str) -> HashMap<Cow<'_, str>, &str> {
    json::members(object).map(|it| (it.key(), it.value)).collect()
}

/// Whether it is `{}` or `[]`.
pub(super) fn is_empty(value: &str) -> bool {
    value.strip_prefix(['{', '[']).is_some_and(|it| it.trim_ascii_start().starts_with(['}', ']']))
}
