//! Which object a handler means.

use crate::client::{Kind, Verb};
use crate::{Error, Result, json};

#[derive(Default)]
pub(super) struct Address {
    /// `None` for the primary's.
    pub kind: Option<String>,
    /// A name or a key. With none, the body has it, or else the primary is meant.
    pub name: Option<String>,
    /// That of the object that the handler gave.
    pub uid: Option<String>,
}

impl Address {
    pub(super) fn named(kind: &str, name: Option<&str>) -> Self {
        Self { kind: Some(kind.to_owned()), name: name.map(String::from), uid: None }
    }

    pub(super) fn of_object(object: &str) -> Result<Self> {
        let refusal =
            || Error::invalid("name the target by its kind and name, or by a body that has them");
        let (kind, key) = kind_in(object).zip(json::key_in(object)).ok_or_else(refusal)?;
        let uid = json::string_at(object, &["metadata", "uid"]).filter(|it| !it.is_empty());
        Ok(Self { kind: Some(kind), name: Some(key), uid: uid.map(String::from) })
    }

    /// For a write that is given nothing but its body, and perhaps a name.
    pub(super) fn in_body(
        verb: Verb,
        body: &str,
        name: Option<&str>,
        primary: Option<&Kind>,
    ) -> Result<Self> {
        if matches!(verb, Verb::Create | Verb::Apply | Verb::Replace) {
            let kind = kind_in(body).filter(|it| it.contains('/'));
            let kind =
                kind.ok_or_else(|| Error::invalid("the body needs an apiVersion and a kind"))?;
            return Ok(Self::named(&kind, name));
        }
        let kind = json::string_at(body, &["kind"]);
        // A model of the primary may know its kind, and not its name.
        let is_for_primary = kind.is_none_or(|kind| {
            json::key_in(body).is_none() && primary.is_some_and(|primary| primary.name == kind)
        });
        if is_for_primary || name.is_some() {
            return Ok(Self { name: name.map(String::from), ..Self::default() });
        }
        Self::of_object(body)
    }
}

fn kind_in(body: &str) -> Option<String> {
    let kind = json::string_at(body, &["kind"])?;
    let version = json::string_at(body, &["apiVersion"]);
    Some(version.map_or_else(|| kind.to_string(), |version| format!("{version}/{kind}")))
}
