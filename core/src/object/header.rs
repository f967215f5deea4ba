//! The few fields of an object that are read without unpacking it.

use std::borrow::Cow;
use std::hash::BuildHasher;

use crate::{Error, Result, json};

/// Key, uid, version and the labels' JSON share one allocation, in that order.
#[derive(Clone)]
pub(super) struct Header {
    text: Box<str>,
    name_at: u32,
    uid_at: u32,
    version_at: u32,
    labels_at: u32,
    /// Where the body goes on after its metadata, which is half of a pod. Zero if that is not known.
    pub after_metadata: u32,
    pub generation: Option<i64>,
    pub terminating: bool,
    /// Equal for objects made from one template, and zero if nothing suggests one.
    pub family: u32,
}

#[derive(Default)]
struct HeaderFields<'a> {
    namespace: Cow<'a, str>,
    name: Cow<'a, str>,
    uid: Cow<'a, str>,
    version: Cow<'a, str>,
    labels: &'a str,
    generate_name: &'a str,
    generation: Option<i64>,
    terminating: bool,
}

impl Header {
    pub(super) fn parse(body: &str) -> Result<Self> {
        let mut fields = HeaderFields::default();
        let mut end = 0;
        for member in json::members(json::member_onwards(body, "metadata").unwrap_or_default()) {
            end = member.value.as_ptr().addr() - body.as_ptr().addr() + member.value.len();
            let text = || json::string(member.value).unwrap_or_default();
            match &*member.key() {
                "namespace" => fields.namespace = text(),
                "name" => fields.name = text(),
                "uid" => fields.uid = text(),
                "resourceVersion" => fields.version = text(),
                "labels" => fields.labels = member.value,
                "generateName" => fields.generate_name = member.value,
                "generation" => fields.generation = member.value.parse().ok(),
                "deletionTimestamp" => fields.terminating = member.value != "null",
                _ => {}
            }
        }
        let after_metadata = u32::try_from(end + 2).ok().filter(|_| body[end..].starts_with("},"));
        Ok(Self { after_metadata: after_metadata.unwrap_or_default(), ..Self::new(&fields)? })
    }

    pub(super) fn of_row(key: &str) -> Result<Self> {
        Self::new(&HeaderFields { name: key.into(), ..HeaderFields::default() })
    }

    fn new(fields: &HeaderFields<'_>) -> Result<Self> {
        let HeaderFields { namespace, name, uid, version, labels, .. } = fields;
        let slash = if namespace.is_empty() { "" } else { "/" };
        let text = [namespace, slash, name, uid, version, labels].concat();
        if u32::try_from(text.len()).is_err() {
            return Err(Error::invalid("an object's metadata is larger than 4 GiB"));
        }
        let name_at = (namespace.len() + slash.len()) as u32;
        let uid_at = name_at + name.len() as u32;
        let version_at = uid_at + uid.len() as u32;
        let family = match fields.generate_name {
            "" => 0,
            prefix => foldhash::quality::FixedState::default().hash_one(prefix) as u32,
        };
        Ok(Self {
            text: text.into(),
            name_at,
            uid_at,
            version_at,
            labels_at: version_at + version.len() as u32,
            after_metadata: 0,
            generation: fields.generation,
            terminating: fields.terminating,
            family,
        })
    }

    pub(super) fn key(&self) -> &str {
        &self.text[..self.uid_at as usize]
    }

    pub(super) fn namespace(&self) -> Option<&str> {
        Some(&self.text[..self.name_at.checked_sub(1)? as usize])
    }

    pub(super) fn name(&self) -> &str {
        &self.text[self.name_at as usize..self.uid_at as usize]
    }

    pub(super) fn uid(&self) -> &str {
        &self.text[self.uid_at as usize..self.version_at as usize]
    }

    pub(super) fn version(&self) -> &str {
        &self.text[self.version_at as usize..self.labels_at as usize]
    }

    pub(super) fn labels(&self) -> &str {
        &self.text[self.labels_at as usize..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_top_level_metadata_counts() {
        let body = r#"{"spec":{"metadata":{"name":"inner"}},"metadata":{"name":"caf\u00e9",
            "namespace":"shop","uid":"u","resourceVersion":"12","generation":3,
            "deletionTimestamp":null,"labels":{"a":"b"}}}"#;
        let header = Header::parse(body).unwrap();
        assert_eq!((header.key(), header.name()), ("shop/café", "café"));
        assert_eq!((header.namespace(), header.uid(), header.version()), (Some("shop"), "u", "12"));
        assert_eq!((header.generation, header.terminating), (Some(3), false));
        assert_eq!(header.labels(), r#"{"a":"b"}"#);
    }

    #[test]
    fn an_object_needs_a_name() {
        for body in ["{}", "[]", r#"{"metadata":null}"#, r#"{"metadata":{"name":7}}"#] {
            assert!(crate::object::Object::from_json(body).is_err(), "{body}");
        }
    }
}
