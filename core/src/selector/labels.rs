//! Label selectors.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::Hash;
use std::str::FromStr;

use super::allowed::{Allowed, Values};
use super::parser;
use crate::object::Object;
use crate::{Error, Result};

/// A label selector, which parses, refuses and matches as the API server does.
///
/// Selectors that match the same labels are equal and print the same canonical text. The default
/// one matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Selector {
    keys: BTreeMap<String, Allowed>,
}

impl Selector {
    /// The selector that requires each of these labels to have its value.
    pub fn from_labels<K, V>(labels: impl IntoIterator<Item = (K, V)>) -> Result<Self>
    where
        K: AsRef<str>,
        V: AsRef<str>,
    {
        let mut requirements = Vec::new();
        for (key, value) in labels {
            let key = key.as_ref();
            let value = value.as_ref();
            parser::check_key(key)
                .and_then(|()| parser::check_value(value))
                .map_err(|cause| Error::invalid(format!("bad label selector: {cause}")))?;
            requirements.push((key.to_owned(), Allowed::OneOf([value.to_owned()].into())));
        }
        Ok(Self::all_of(requirements))
    }

    fn all_of(requirements: impl IntoIterator<Item = (String, Allowed)>) -> Self {
        // Exceptions are gathered apart, as each `and` copies those that it has.
        let mut parts = BTreeMap::new();
        for (key, allowed) in requirements {
            let (known, except) = parts.entry(key).or_insert((Allowed::ANYTHING, Values::new()));
            match allowed {
                Allowed::NoneOf(values) => except.extend(values),
                _ if *known == Allowed::ANYTHING => *known = allowed,
                _ => *known = known.and(&allowed),
            }
        }
        let whole = |(key, (known, except)): (_, (Allowed, Values))| {
            (key, if except.is_empty() { known } else { known.and(&Allowed::NoneOf(except)) })
        };
        let mut keys: BTreeMap<_, _> = parts.into_iter().map(whole).collect();
        keys.retain(|_, allowed| *allowed != Allowed::ANYTHING);
        if keys.values().any(|allowed| *allowed == Allowed::NOTHING) {
            // The grammar has no word for "nothing", so one contradiction stands for all.
            keys = [("nothing".to_owned(), Allowed::NOTHING)].into();
        }
        Self { keys }
    }

    /// Whether it matches every object.
    pub fn is_everything(&self) -> bool {
        self.keys.is_empty()
    }

    /// Whether it matches the labels that `value_of` looks up.
    pub fn matches_labels<V: AsRef<str>>(&self, value_of: impl Fn(&str) -> Option<V>) -> bool {
        self.keys.iter().all(|(key, allowed)| allowed.allows(value_of(key).as_ref().map(V::as_ref)))
    }

    /// Whether it matches the object's labels.
    pub fn matches(&self, object: &Object) -> bool {
        self.matches_labels(|key| object.label(key))
    }

    /// Whether it matches all that `other` does.
    pub fn contains(&self, other: &Self) -> bool {
        other.is_nothing() || self.keys.iter().all(|(key, ours)| ours.contains(other.allowed(key)))
    }

    /// The least selector that matches all that either does. It may match more, as the grammar has
    /// no "or"; two numeric ranges give the one that encloses them.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        if let Some(wider) = self.wider(other) {
            return wider.clone();
        }
        Self::all_of(
            self.keys.iter().map(|(key, ours)| (key.clone(), ours.or(other.allowed(key)).0)),
        )
    }

    /// The union, if it matches nothing else: one contains the other, or they differ on one key in
    /// a way that a selector can express.
    pub fn exact_union(&self, other: &Self) -> Option<Self> {
        let differ_exactly = || {
            let mut differing = self.keys.iter().filter(|(key, ours)| *ours != other.allowed(key));
            self.keys.keys().eq(other.keys.keys())
                && differing.next().is_some_and(|(key, ours)| ours.or(other.allowed(key)).1)
                && differing.next().is_none()
        };
        (self.wider(other).is_some() || differ_exactly()).then(|| self.union(other))
    }

    /// A key that it limits to a few values where `broader` allows others, with those values.
    pub(crate) fn narrowing<'a>(&'a self, broader: &Self) -> Option<(&'a str, &'a Values)> {
        self.keys.iter().find_map(|(key, allowed)| match allowed {
            Allowed::OneOf(values) if allowed != broader.allowed(key) => Some((&**key, values)),
            _ => None,
        })
    }

    /// Each key that it names, with the values if it allows only some.
    pub(crate) fn requirements(&self) -> impl Iterator<Item = (&str, Option<&Values>)> {
        self.keys.iter().map(|(key, allowed)| match allowed {
            Allowed::OneOf(values) => (&**key, Some(values)),
            _ => (&**key, None),
        })
    }

    /// What is equal for selectors that differ only in what they allow for the key at `position`.
    pub(crate) fn all_but(&self, position: usize) -> impl Hash {
        let keys = self.keys.iter().enumerate();
        Vec::from_iter(keys.map(|(at, (key, allowed))| (key, (at != position).then_some(allowed))))
    }

    fn wider<'a>(&'a self, other: &'a Self) -> Option<&'a Self> {
        if self.contains(other) { Some(self) } else { other.contains(self).then_some(other) }
    }

    fn is_nothing(&self) -> bool {
        self.keys.values().any(|allowed| *allowed == Allowed::NOTHING)
    }

    fn allowed(&self, key: &str) -> &Allowed {
        static ANYTHING: Allowed = Allowed::ANYTHING;
        self.keys.get(key).unwrap_or(&ANYTHING)
    }
}

impl FromStr for Selector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let requirements = parser::parse(text)
            .map_err(|cause| Error::invalid(format!("bad label selector {text:?}: {cause}")))?;
        Ok(Self::all_of(requirements.into_iter().map(|(key, allowed)| (key.to_owned(), allowed))))
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, (key, allowed)) in self.keys.iter().enumerate() {
            f.write_str(if position > 0 { "," } else { "" })?;
            allowed.write(key, f)?;
        }
        Ok(())
    }
}
