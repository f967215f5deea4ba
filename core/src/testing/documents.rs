//! The fake's values as JSON, for hosts.

use std::path::Path;

use serde_json::{Value, json};

use super::{Manifests, RecordedRequest};
use crate::Result;
use crate::facade::Document;

impl Manifests {
    /// Reads a JSON array, in which a string is the path of a file or folder, and the rest bodies.
    pub fn from_sources(sources: &str) -> Result<Self> {
        let mut manifests = Self::default();
        for source in crate::json::elements(sources) {
            match crate::json::string(source) {
                Some(path) => manifests.add_path(Path::new(&*path))?,
                None => manifests.add_text("a body", source.as_bytes())?,
            }
        }
        Ok(manifests)
    }
}

impl Document for RecordedRequest {
    fn to_value(&self) -> Value {
        json!({
            "verb": self.verb, "kind": self.kind, "namespace": self.namespace, "name": self.name,
            "subresource": self.subresource, "status": self.status,
        })
    }
}
