//! Immutable objects: JSON text with a small parsed header.
//!
//! - An object never changes, and reads back as the text that it was made from, packed or not.
//! - Its key, uid, version and labels are read without unpacking it.
//! - Its `Debug` form and its decoding errors quote nothing of the body, which may hold secrets.

mod aligner;
mod decode_cache;
mod header;
mod owner_mark;
mod packer;
mod rows;
mod stored_text;

use std::borrow::{Borrow, Cow};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::de::DeserializeOwned;

pub use self::decode_cache::DecodeCache;
use self::header::Header;
pub(crate) use self::owner_mark::OwnerMark;
pub(crate) use self::packer::Packer;
pub(crate) use self::rows::RowKey;
use self::stored_text::StoredText;
use crate::{Error, Result, json};

/// The largest object, watch line or reply that is read.
pub(crate) const MAX_OBJECT_BYTES: usize = 32 << 20;

/// The top-level field that marks a body from which fields were removed.
pub(crate) const PRUNED_MARK: &str = "deckwatchPruned";

/// One version of one object. It never changes, and cloning it is cheap.
///
/// The body is the server's own text, so unknown fields and 64-bit integers are intact. `Debug`
/// shows the key and version only, since a body may hold secrets.
#[derive(Clone)]
pub struct Object(Arc<Parts>);

struct Parts {
    header: Header,
    body: StoredText,
}

impl Object {
    /// An object from Kubernetes-style JSON, which must have a `metadata.name`.
    pub fn from_json(text: impl Into<String>) -> Result<Self> {
        let text = text.into();
        json::validate(&text)?;
        Self::from_server(text.trim_ascii().to_owned())
    }

    /// As [`Self::from_json`], for text that is known to be JSON.
    pub(crate) fn from_server(text: String) -> Result<Self> {
        let header = Header::parse(&text)?;
        if header.name().is_empty() {
            return Err(Error::invalid("an object has no metadata.name"));
        }
        Ok(Self::new(header, StoredText::plain(text)))
    }

    /// The answer to a request, which has no name if it is a review.
    pub(crate) fn from_reply(text: String) -> Result<Self> {
        if json::validate(&text).is_err() || !text.starts_with('{') {
            return Err(Error::unavailable("the reply is not a JSON object"));
        }
        Ok(Self::new(Header::parse(&text)?, StoredText::plain(text.trim_ascii_end().to_owned())))
    }

    /// A row from another source: any JSON object, known by `key`.
    ///
    /// Its name is its key. It has no namespace, uid, version or labels.
    pub fn from_row(key: &str, text: impl Into<String>) -> Result<Self> {
        let text = text.into();
        json::validate(&text)?;
        Self::from_valid_row(key, text.trim_ascii())
    }

    pub(crate) fn from_valid_row(key: &str, text: &str) -> Result<Self> {
        if key.is_empty() || !text.starts_with('{') {
            return Err(Error::invalid(
                "a row must be a JSON object, with a key that is not empty",
            ));
        }
        Ok(Self::new(Header::of_row(key)?, StoredText::plain(text.to_owned())))
    }

    fn new(header: Header, body: StoredText) -> Self {
        Self(Arc::new(Parts { header, body }))
    }

    /// `namespace/name`, or `name` for an object outside any namespace.
    pub fn key(&self) -> &str {
        self.0.header.key()
    }

    /// `metadata.name`.
    pub fn name(&self) -> &str {
        self.0.header.name()
    }

    /// `metadata.namespace`, unless the object is cluster-scoped.
    pub fn namespace(&self) -> Option<&str> {
        self.0.header.namespace()
    }

    /// `metadata.uid`, or empty if there is none.
    pub fn uid(&self) -> &str {
        self.0.header.uid()
    }

    /// `metadata.resourceVersion`, or empty if there is none.
    pub fn resource_version(&self) -> &str {
        self.0.header.version()
    }

    /// `metadata.generation`, for the kinds that have one.
    pub fn generation(&self) -> Option<i64> {
        self.0.header.generation
    }

    /// Whether `metadata.deletionTimestamp` is set.
    pub fn is_terminating(&self) -> bool {
        self.0.header.terminating
    }

    /// `metadata.labels`, as pairs of key and value.
    pub fn labels(&self) -> impl Iterator<Item = (Cow<'_, str>, Cow<'_, str>)> {
        json::members(self.0.header.labels())
            .map(|label| (label.key(), json::string(label.value).unwrap_or_default()))
    }

    /// The value of one label.
    pub fn label(&self, key: &str) -> Option<Cow<'_, str>> {
        json::member(self.0.header.labels(), key).and_then(json::string)
    }

    /// The whole body.
    pub fn json(&self) -> Cow<'_, str> {
        self.0.body.text()
    }

    /// The length of [`Self::json`], without unpacking it.
    pub(crate) fn json_len(&self) -> usize {
        self.0.body.len()
    }

    /// The names of the top-level fields, in the body's order.
    pub fn field_names(&self) -> Vec<String> {
        json::members(&self.json()).map(|member| member.key().into_owned()).collect()
    }

    /// Calls `read` with the JSON text of a top-level field, if there is one by that name.
    pub fn read_field<T>(&self, name: &str, read: impl FnOnce(&str) -> T) -> Option<T> {
        self.field_onwards(&self.json(), name).and_then(json::first_value).map(read)
    }

    /// As [`json::member_onwards`] in `text`, which is this object's.
    pub(crate) fn field_onwards<'a>(&self, text: &'a str, name: &str) -> Option<&'a str> {
        let after = self.0.header.after_metadata as usize;
        let later = text.get(after..).filter(|_| after > 0 && name != "metadata");
        let found = later.and_then(|members| {
            let last = (name == "status").then(|| json::last_member_onwards(members, name));
            last.flatten().or_else(|| json::member_among(members, name))
        });
        found.or_else(|| json::member_onwards(text, name))
    }

    pub(crate) fn is_pruned(&self) -> bool {
        json::member(&self.json(), PRUNED_MARK).is_some()
    }

    /// One field of `metadata`, if it is there and of that type.
    pub(crate) fn metadata<T: DeserializeOwned>(&self, field: &str) -> Option<T> {
        serde_json::from_str(json::member(json::member_onwards(&self.json(), "metadata")?, field)?)
            .ok()
    }

    /// The body as a model. The error says where the body did not fit, and quotes none of it.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.json()).map_err(|error| {
            let key = self.key();
            let model = std::any::type_name::<T>();
            Error::invalid(format!("{key} does not fit {model}, at byte {}", error.column()))
        })
    }

    /// The same object with another body, which must agree with the header.
    pub(crate) fn with_body(&self, text: String) -> Self {
        let mut header = self.0.header.clone();
        header.after_metadata = 0;
        Self::new(header, StoredText::plain(text))
    }

    /// Only its header and owners, which are all that says where it belongs.
    pub(crate) fn outline(&self) -> Self {
        let body = self.json();
        let owners = json::member_onwards(&body, "metadata")
            .and_then(|it| json::member(it, "ownerReferences"));
        let outline = json::with_member("{}", &["metadata", "ownerReferences"], owners);
        self.with_body(OwnerMark::carry_over(self, outline))
    }

    /// The object in a reply that must have one.
    pub(crate) fn expected(reply: Option<Self>) -> Result<Self> {
        reply.ok_or_else(|| Error::unavailable("the server answered with a Status, not an object"))
    }

    /// The same state under a later version, as the server reports one that left a selector.
    pub(crate) fn at_version(&self, version: &str) -> Self {
        let text = self.json();
        let old = json::member_at(&text, &["metadata", "resourceVersion"]);
        let Some(old) = old else { return self.clone() };
        let start = old.as_ptr().addr() - text.as_ptr().addr();
        let new = [&text[..start], &json::quote(version), &text[start + old.len()..]].concat();
        Self::from_server(new).unwrap_or_else(|_| self.clone())
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether nothing a reader could see differs, the order of fields aside.
    ///
    /// The version alone does not settle it: a restored etcd hands the same one out twice.
    pub(crate) fn says_the_same_as(&self, other: &Self) -> bool {
        let tree = |object: &Self| serde_json::from_str::<serde_json::Value>(&object.json()).ok();
        self == other
            || (self.resource_version() == other.resource_version()
                && tree(self).is_some_and(|ours| Some(ours) == tree(other)))
    }
}

/// Equal objects have the same key and the same text.
impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        self.is(other)
            || (self.json_len() == other.json_len()
                && self.resource_version() == other.resource_version()
                && self.key() == other.key()
                && self.json() == other.json())
    }
}

impl Eq for Object {}

/// It is written as its own text, so only serde_json can serialize it.
impl serde::Serialize for Object {
    fn serialize<S: serde::Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        let raw = serde_json::value::RawValue::from_string(self.json().into_owned());
        raw.map_err(serde::ser::Error::custom)?.serialize(writer)
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Object({} at {:?})", self.key(), self.resource_version())
    }
}

/// An object that sets and maps know by its key alone.
#[derive(Clone)]
pub(crate) struct ByKey(pub Object);

impl Borrow<str> for ByKey {
    fn borrow(&self) -> &str {
        self.0.key()
    }
}

impl PartialEq for ByKey {
    fn eq(&self, other: &Self) -> bool {
        self.0.key() == other.0.key()
    }
}

impl Eq for ByKey {}

impl Ord for ByKey {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.key().cmp(other.0.key())
    }
}

impl PartialOrd for ByKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for ByKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.key().hash(state);
    }
}

/// How two resource versions compare, if that can be told. Those of kube-apiserver are decimal
/// numbers of any length, but an aggregated API's may be anything.
/// <https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/storage/api_object_versioner.go>
pub(crate) fn compare_versions(a: &str, b: &str) -> Option<Ordering> {
    let is_number = |it: &str| !it.is_empty() && it.bytes().all(|it| it.is_ascii_digit());
    (a == b || is_number(a) && is_number(b)).then(|| (a.len(), a).cmp(&(b.len(), b)))
}

/// Whether resource version `a` is known to be before `b`.
pub(crate) fn is_older(a: &str, b: &str) -> bool {
    compare_versions(a, b) == Some(Ordering::Less)
}
