//! Compares documents by what they say, however they are spelled.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{elements, member_at, members, string};
use crate::{Error, Result};

/// What a partial model tends to lack, and nobody removes on purpose.
const IDENTITY: [&[&str]; 8] = [
    &["apiVersion"],
    &["kind"],
    &["metadata", "name"],
    &["metadata", "namespace"],
    &["metadata", "generateName"],
    &["metadata", "uid"],
    &["metadata", "creationTimestamp"],
    &["metadata", "managedFields"],
];

/// The members of an object. To Kubernetes, one that is null is not there.
pub(super) fn by_key(object: &str) -> HashMap<Cow<'_, str>, &str> {
    members(object).filter(|it| it.value != "null").map(|it| (it.key(), it.value)).collect()
}

pub(super) fn is_empty(value: &str) -> bool {
    value == "null"
        || value.starts_with('[') && elements(value).next().is_none()
        || value.starts_with('{') && members(value).all(|it| is_empty(it.value))
}

pub(crate) fn same(one: &str, other: &str) -> bool {
    match (one.as_bytes().first(), other.as_bytes().first()) {
        _ if one == other => true,
        (Some(b'{'), Some(b'{')) => {
            let ours = by_key(one);
            let theirs = by_key(other);
            ours.len() == theirs.len()
                && ours.iter().all(|(key, value)| theirs.get(key).is_some_and(|it| same(value, it)))
        }
        (Some(b'['), Some(b'[')) => {
            elements(one).count() == elements(other).count()
                && elements(one).zip(elements(other)).all(|(ours, theirs)| same(ours, theirs))
        }
        (Some(b'"'), Some(b'"')) => string(one) == string(other),
        // Two integers that differ may still round to one float.
        _ if one.parse::<i128>().is_ok() && other.parse::<i128>().is_ok() => false,
        _ => one.parse::<f64>().is_ok_and(|number| other.parse() == Ok(number)),
    }
}

/// Whether `part` is `whole`, or stands anywhere in it.
pub(crate) fn contains(whole: &str, part: &str) -> bool {
    same(whole, part)
        || members(whole).map(|it| it.value).chain(elements(whole)).any(|it| contains(it, part))
}

/// The way to a value: keys, and positions in lists.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Place(Vec<Result<String, usize>>);

impl Place {
    pub(super) fn key(&self, key: &str) -> Self {
        Self([&self.0[..], &[Ok(key.to_owned())]].concat())
    }

    pub(super) fn item(&self, at: usize) -> Self {
        Self([&self.0[..], &[Err(at)]].concat())
    }

    pub(super) fn is_under(&self, keys: &[&str]) -> bool {
        self.0.len() >= keys.len()
            && self.0.iter().zip(keys).all(|(step, key)| step.as_deref() == Ok(*key))
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step {
            Ok(key) => write!(f, "{}{key}", if depth > 0 { "." } else { "" }),
            Err(at) => write!(f, "[{at}]"),
        })
    }
}

/// The value there, unless it is absent or null.
pub(crate) fn at_place<'a>(document: &'a str, place: &Place) -> Option<&'a str> {
    let found = place.0.iter().try_fold(document, |value, step| match step {
        Ok(key) => member_at(value, &[key]),
        Err(at) => elements(value).nth(*at),
    });
    found.filter(|it| *it != "null")
}

/// The first value that differs between two documents, outside the places that are `ignored`.
pub(crate) fn first_difference(old: &str, new: &str, ignored: &[&[&str]]) -> Option<Place> {
    difference_at(old, new, ignored, Place::default())
}

fn difference_at(old: &str, new: &str, ignored: &[&[&str]], place: Place) -> Option<Place> {
    let both_are = |opening| old.starts_with(opening) && new.starts_with(opening);
    if old == new || ignored.iter().any(|it| place.is_under(it)) {
        None
    } else if both_are('{') {
        let before = by_key(old);
        let after = by_key(new);
        members(new).chain(members(old)).map(|it| it.key()).find_map(|key| {
            let [old, new] = [&before, &after].map(|it| it.get(&key).copied().unwrap_or("null"));
            (old != new).then(|| difference_at(old, new, ignored, place.key(&key)))?
        })
    } else if both_are('[') && elements(old).count() == elements(new).count() {
        let mut pairs = elements(old).zip(elements(new)).enumerate();
        pairs.find_map(|(at, (old, new))| difference_at(old, new, ignored, place.item(at)))
    } else {
        (!same(old, new)).then_some(place)
    }
}

/// The outermost fields of `whole` that `part` lacks, each with its value.
pub(crate) fn missing_from<'a>(whole: &'a str, part: &str) -> Vec<(Place, &'a str)> {
    let mut found = Vec::new();
    collect_missing(whole, part, &Place::default(), &mut found);
    found
}

fn collect_missing<'a>(
    whole: &'a str,
    part: &str,
    place: &Place,
    found: &mut Vec<(Place, &'a str)>,
) {
    if whole == part {
        return;
    }
    let theirs = by_key(part);
    for member in members(whole).filter(|it| it.value != "null" && part.starts_with('{')) {
        let inner = place.key(&member.key());
        match theirs.get(&member.key()) {
            Some(value) => collect_missing(member.value, value, &inner, found),
            None => found.push((inner, member.value)),
        }
    }
    for (at, (item, theirs)) in elements(whole).zip(elements(part)).enumerate() {
        collect_missing(item, theirs, &place.item(at), found);
    }
}

/// Refuses an `answer` that is given for the whole of `original` but seems to come from a partial
/// model: it lacks some of the server's own metadata, and other fields too.
pub(crate) fn check_whole(original: &str, answer: &str) -> Result<()> {
    let has = |document, path| member_at(document, path).is_some_and(|it| it != "null");
    let Some(lacked) = IDENTITY.iter().find(|it| has(original, it) && !has(answer, it)) else {
        return Ok(());
    };
    let is_the_servers = |place: &Place| {
        let versions: [&[&str]; 2] =
            [&["metadata", "resourceVersion"], &["metadata", "generation"]];
        IDENTITY.iter().chain(&versions).any(|it| place.is_under(it))
    };
    let mut missing = missing_from(original, answer).into_iter();
    match missing.find(|(place, value)| !is_the_servers(place) && !is_empty(value)) {
        None => Ok(()),
        Some((erased, _)) => Err(Error::invalid(format!(
            "the answer lacks {}, as a partial model does, and would erase {erased}",
            lacked.join(".")
        ))
        .advice("change the object that you were given, or a whole copy of it")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_order_and_nulls_make_no_difference() {
        assert!(same(r#"{"a":"\u003c","b":[1.0],"c":null}"#, r#"{"b":[1],"a":"<"}"#));
        assert!(!same("9007199254740993", "9007199254740992"));
        assert!(!same("[1,2]", "[2,1]"));
    }

    #[test]
    fn an_answer_may_drop_fields_or_the_servers_metadata_but_not_both() {
        let original = r#"{"metadata":{"name":"a","uid":"u"},"data":{"k":"v"}}"#;
        assert!(check_whole(original, r#"{"metadata":{"name":"a","uid":"u"}}"#).is_ok());
        assert!(check_whole(original, r#"{"metadata":{"name":"a"},"data":{"k":"w"}}"#).is_ok());
        let error = check_whole(original, r#"{"metadata":{"name":"a"},"data":{}}"#).unwrap_err();
        assert!(error.to_string().contains("would erase data.k"), "{error}");
    }
}
