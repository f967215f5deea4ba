//! Which objects of a kind are meant.

use std::fmt;

use super::{FieldSelector, Selector};
use crate::object::Object;
use crate::{Error, Result};

/// A namespace, a label selector and a field selector. The default one selects everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Query {
    /// `None` means every namespace.
    pub namespace: Option<String>,
    /// The labels that an object must have.
    pub labels: Selector,
    /// The field values that an object must have.
    pub fields: FieldSelector,
}

impl Query {
    /// Whether it selects all that `other` does.
    pub fn contains(&self, other: &Self) -> bool {
        (self.namespace.is_none() || self.namespace == other.namespace)
            && self.fields.contains(&other.fields)
            && self.labels.contains(&other.labels)
    }

    /// The least query that selects all that either does.
    ///
    /// Unless one contains the other, it refuses across namespaces and across field selectors.
    pub fn union(&self, other: &Self) -> Result<Self> {
        if let Some(wider) =
            [self, other].into_iter().find(|it| it.contains(self) && it.contains(other))
        {
            return Ok(wider.clone());
        }
        let reason = if self.namespace != other.namespace {
            "a request names one namespace or all, and watching all needs wider rights"
        } else if self.fields != other.fields {
            "a field selector has no \"or\", and only the server can match one"
        } else {
            return Ok(Self { labels: self.labels.union(&other.labels), ..self.clone() });
        };
        Err(Error::invalid(format!("cannot join the queries for {self} and for {other}: {reason}")))
    }

    /// The query for the object of one `namespace/name` or name.
    pub(crate) fn of_key(key: &str) -> Self {
        let (namespace, name) =
            key.split_once('/').map_or((None, key), |it| (Some(it.0.into()), it.1));
        Self { namespace, fields: FieldSelector::default().and_name(name), ..Self::default() }
    }

    /// Whether an object can stop being selected while it exists.
    pub(crate) fn can_be_left(&self) -> bool {
        !self.labels.is_everything() || self.fields.lasting() != self.fields
    }

    /// Whether `other` can be served from its objects by [`Self::admits`].
    pub(crate) fn narrows_locally_to(&self, other: &Self) -> bool {
        self.contains(other) && self.fields.narrows_locally_to(&other.fields)
    }

    /// Whether it selects `object`, as far as can be told without the server.
    pub(crate) fn admits(&self, object: &Object) -> bool {
        self.namespace.as_deref().is_none_or(|name| object.namespace() == Some(name))
            && self.fields.admits(object)
            && self.labels.matches(object)
    }

    /// The objects of `kind` that it selects, in words: `pods in namespace "shop"`.
    pub(crate) fn describe(&self, kind: impl fmt::Display) -> String {
        let mut text = kind.to_string();
        if let Some(namespace) = &self.namespace {
            text += &format!(" in namespace {namespace:?}");
        }
        if !self.labels.is_everything() {
            text += &format!(" with labels {}", self.labels);
        }
        if !self.fields.is_everything() {
            text += &format!(" with fields {}", self.fields);
        }
        text
    }
}

/// In words: `objects in namespace "shop" with labels app=web`.
impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe("objects"))
    }
}
