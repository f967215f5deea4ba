//! What stands in for an owner reference on a child outside its owner's namespace.
//!
//! The garbage collector would look for that owner in the child's namespace, and delete the child:
//! <https://kubernetes.io/docs/concepts/architecture/garbage-collection/#owners-dependents>
//!
//! The label and the annotation are a stored format.

use serde::{Deserialize, Serialize};

use super::Object;
use crate::json;

const LABEL_PATH: [&str; 3] = ["metadata", "labels", OwnerMark::LABEL];
const ANNOTATION_PATH: [&str; 3] = ["metadata", "annotations", OwnerMark::ANNOTATION];

#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct OwnerMark {
    /// The owner's kind, as RBAC names it.
    pub resource: String,
    pub key: String,
    pub uid: String,
    /// The kind and key of the object that it was written on, so that a copy counts for nothing.
    pub child: String,
}

impl OwnerMark {
    pub(crate) const LABEL: &str = "deckwatch/owner-uid";
    pub(crate) const ANNOTATION: &str = "deckwatch/owner";

    /// The mark that was written for this key, in any kind. A controller's reference overrules it.
    pub(crate) fn of(object: &Object) -> Option<Self> {
        let uid = object.label(Self::LABEL)?;
        let body = object.json();
        let mark: Self = serde_json::from_str(&json::string_at(&body, &ANNOTATION_PATH)?).ok()?;
        let owners = json::member_at(&body, &["metadata", "ownerReferences"]).unwrap_or_default();
        let is_controlled =
            json::elements(owners).any(|it| json::member(it, "controller") == Some("true"));
        let is_in_place = mark.child.split_once('/')?.1 == object.key();
        (mark.uid == uid && is_in_place && !is_controlled).then_some(mark)
    }

    /// As [`Self::of`], if it was also written for this kind.
    pub(crate) fn on(object: &Object, kind: &impl ToString) -> Option<Self> {
        Self::of(object).filter(|it| it.child.split('/').next() == Some(&kind.to_string()))
    }

    pub(crate) fn add_to(&self, body: &str) -> String {
        let text = json::quote(&serde_json::to_string(self).unwrap_or_default());
        let body = json::with_member(body, &LABEL_PATH, Some(&json::quote(&self.uid)));
        json::with_member(&body, &ANNOTATION_PATH, Some(&text))
    }

    pub(crate) fn remove_from(body: &str) -> String {
        json::with_member(&json::with_member(body, &LABEL_PATH, None), &ANNOTATION_PATH, None)
    }

    /// `part` of the body of `whole`, with the annotation of its mark if it has one.
    pub(crate) fn carry_over(whole: &Object, part: String) -> String {
        if whole.label(Self::LABEL).is_none() || json::member_at(&part, &ANNOTATION_PATH).is_some()
        {
            return part;
        }
        match json::member_at(&whole.json(), &ANNOTATION_PATH) {
            None => part,
            text => json::with_member(&part, &ANNOTATION_PATH, text),
        }
    }
}
