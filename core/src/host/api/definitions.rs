//! The kinds that a program's types declare.

use serde::de::DeserializeOwned;

use super::{Cluster, Library};
use crate::{Error, Result, crd};

impl Library {
    /// The CustomResourceDefinition of a JSON array of versions, as JSON.
    pub fn crd(&self, versions: String) -> Result<String> {
        Ok(crd::crd(parse::<Vec<_>>(&versions)?)?.to_string())
    }

    /// What `watch` and `resource` take for a type's kind, in that version alone.
    pub fn kind_name(
        &self,
        api_version: String,
        kind: String,
        plural: Option<String>,
    ) -> Result<String> {
        crd::kind_name(&api_version, &kind, plural.as_deref())
    }
}

impl Cluster {
    /// Whether it wants `define` for each type that is given to `watch` or `resource`.
    pub fn is_describing(&self) -> bool {
        self.0.is_describing()
    }

    /// Takes one element of what `crd` takes.
    pub fn define(&self, version: String) -> Result<()> {
        self.0.define(parse(&version)?)
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text)
        .map_err(|it| Error::invalid(format!("cannot read the declaration of a kind: {it}")))
}
