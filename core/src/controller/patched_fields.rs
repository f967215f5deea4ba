//! Compares the JSON patch of a status with the stored object that it was planned for.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use super::stored_values::Storage;
use crate::json;

/// The fields that a patch sets.
pub(super) struct PatchedFields<'a>(Vec<PatchedField<'a>>);

struct PatchedField<'a> {
    path: Cow<'a, str>,
    /// Null if it is removed.
    value: &'a str,
    stored: Option<&'a str>,
}

impl<'a> PatchedFields<'a> {
    /// The patch's tests hold, and it removes a field only after adding it as null.
    pub(super) fn of(stored: &'a str, patch: &'a str) -> Self {
        let status = json::member(stored, "status");
        let field = |step| {
            (json::member(step, "op")? == r#""add""#).then_some(())?;
            let path = json::string_at(step, &["path"])?;
            let stored = path.strip_prefix("/status")?.split('/').skip(1).fold(status, descend);
            Some(PatchedField { path, value: json::member(step, "value")?, stored })
        };
        Self(json::elements(patch).filter_map(field).collect())
    }

    /// Whether each has its value already.
    pub(super) fn are_stored(&self, storage: Storage) -> bool {
        self.0.iter().all(|PatchedField { path, value, stored }| match *value {
            "null" => stored.is_none(),
            _ => storage.keeps(path.rsplit('/').next().unwrap_or_default(), value, *stored),
        })
    }

    /// Hashes which they are, with their stored values.
    pub(super) fn hash_into(&self, hasher: &mut impl Hasher) {
        self.0.iter().for_each(|it| (&it.path, it.stored).hash(hasher));
    }
}

/// One step of a JSON pointer: <https://www.rfc-editor.org/rfc/rfc6901#section-4>
fn descend<'a>(value: Option<&'a str>, token: &str) -> Option<&'a str> {
    match value? {
        list if list.starts_with('[') => json::elements(list).nth(token.parse().ok()?),
        map => json::member(map, &token.replace("~1", "/").replace("~0", "~")),
    }
}
