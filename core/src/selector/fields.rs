//! Field selectors.
//!
//! <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/fields/selector.go>

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use crate::object::Object;
use crate::{Error, Result};

const NAME: &str = "metadata.name";
const NAMESPACE: &str = "metadata.namespace";

/// A field selector such as `spec.nodeName=node-1,status.phase!=Failed`.
///
/// Its syntax is checked here. Which fields a kind offers, only the server knows.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldSelector {
    terms: BTreeSet<Requirement>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Requirement {
    field: String,
    equal: bool,
    value: String,
}

impl FieldSelector {
    /// The selector that requires each of these fields to have its value.
    pub fn from_fields<K, V>(fields: impl IntoIterator<Item = (K, V)>) -> Result<Self>
    where
        K: AsRef<str>,
        V: AsRef<str>,
    {
        let term = |(field, value): (K, V)| match field.as_ref() {
            field if field.is_empty() || field.contains(['\\', ',', '=', '!']) => {
                Err(Error::invalid(format!("bad field selector: {field:?} is not a field")))
            }
            field => {
                Ok(Requirement { field: field.into(), equal: true, value: value.as_ref().into() })
            }
        };
        Ok(Self { terms: fields.into_iter().map(term).collect::<Result<_>>()? })
    }

    /// Whether it matches every object.
    pub fn is_everything(&self) -> bool {
        self.terms.is_empty()
    }

    /// Whether `other` has all of its terms, and so matches no more than it does.
    pub fn contains(&self, other: &Self) -> bool {
        self.terms.is_subset(&other.terms)
    }

    /// The fields that it names.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().map(|term| term.field.as_str())
    }

    /// Whether it matches the values that `value_of` looks up.
    pub fn matches_fields(&self, value_of: impl Fn(&str) -> String) -> bool {
        self.terms.iter().all(|term| (value_of(&term.field) == term.value) == term.equal)
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = impl std::hash::Hash> {
        self.terms.iter()
    }

    /// This selector, for the object of one name.
    pub(crate) fn and_name(mut self, name: &str) -> Self {
        self.terms.insert(Requirement { field: NAME.into(), equal: true, value: name.into() });
        self
    }

    /// Only the terms that an object which meets them always will. A pod never changes its node.
    pub(crate) fn lasting(&self) -> Self {
        let lasts = |it: &&Requirement| {
            [NAME, NAMESPACE].contains(&&*it.field)
                || it.field == "spec.nodeName" && it.equal && !it.value.is_empty()
        };
        Self { terms: self.terms.iter().filter(lasts).cloned().collect() }
    }

    /// Whether [`Self::admits`] gives the server's own answer.
    pub(crate) fn is_local(&self) -> bool {
        Self::default().narrows_locally_to(self)
    }

    /// Whether all that `other` adds to it can be told from an object's header.
    pub(super) fn narrows_locally_to(&self, other: &Self) -> bool {
        self.contains(other)
            && other.terms.difference(&self.terms).all(|it| [NAME, NAMESPACE].contains(&&*it.field))
    }

    /// Whether the object meets the terms on name and namespace. The rest are the server's to judge.
    pub(super) fn admits(&self, object: &Object) -> bool {
        self.terms.iter().all(|Requirement { field, equal, value }| match field.as_str() {
            NAME => (object.name() == value) == *equal,
            NAMESPACE => (object.namespace().unwrap_or_default() == value) == *equal,
            _ => true,
        })
    }
}

impl FromStr for FieldSelector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut escaped = false;
        let separator = |letter: char| {
            let was_escaped = escaped;
            escaped = !was_escaped && letter == '\\';
            !was_escaped && letter == ','
        };
        let terms = text.split(separator).filter(|term| !term.is_empty()).map(parse_term);
        let terms = terms
            .collect::<Result<_, _>>()
            .map_err(|cause| Error::invalid(format!("bad field selector {text:?}: {cause}")))?;
        Ok(Self { terms })
    }
}

fn parse_term(term: &str) -> Result<Requirement, String> {
    let (left, right) = term.split_once('=').ok_or(format!("{term:?} has no =, == or !="))?;
    let (field, equal, written) = match left.strip_suffix('!') {
        Some(field) => (field, false, right),
        None => (left, true, right.strip_prefix('=').unwrap_or(right)),
    };
    let mut value = String::new();
    let mut letters = written.chars();
    while let Some(letter) = letters.next() {
        value.push(match letter {
            '=' => return Err(r"write = in a value as \=".into()),
            '\\' => letters
                .next()
                .filter(|next| r"\,=".contains(*next))
                .ok_or(r"a backslash must come before \, a comma or =")?,
            plain => plain,
        });
    }
    Ok(Requirement { field: field.to_owned(), equal, value })
}

impl fmt::Display for FieldSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, Requirement { field, equal, value }) in self.terms.iter().enumerate() {
            let value = value.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=");
            let comma = if position > 0 { "," } else { "" };
            write!(f, "{comma}{field}{}{value}", if *equal { "=" } else { "!=" })?;
        }
        Ok(())
    }
}
