//! Label selectors.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use super::allowed::Allowed;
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
            let (key, value) = (key.as_ref(), value.as_ref());
            parser::check_key(key)
                .and_then(|()| parser::check_value(value))
                .map_err(|cause| Error::invalid(format!("bad label selector: {cause}")))?;
            requirements.push((key.to_owned(), Allowed::OneOf([value.to_owned()].into())));
        }
        Ok(Self::all_of(requirements))
    }

    fn all_of(requirements: impl IntoIterator<Item = (String, Allowed)>) -> Self {
        let mut keys = BTreeMap::new();
        for (key, allowed) in requirements {
            let known = keys.entry(key).or_insert(Allowed::ANYTHING);
            *known = known.and(&allowed);
        }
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
