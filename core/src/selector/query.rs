//! Which objects of a kind are meant.

use std::fmt;

use super::{FieldSelector, Selector};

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
