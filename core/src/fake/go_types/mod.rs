//! The Go types of the built-in kinds, which `tools/built_in_kinds.py` derives from a real server.
//!
//! A type is parsed when it is first used, and once for the process.

mod decoding;
mod quantities;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use foldhash::HashMap;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub(super) use self::decoding::{Decoder, make_whole};

/// A name, a space and JSON on each line. The kinds come first.
const DERIVED: &str = include_str!("built_in.txt");

/// A Go struct.
#[derive(Debug, Deserialize)]
struct Definition {
    #[serde(default)]
    atomic: bool,
    #[serde(borrow)]
    fields: BTreeMap<&'static str, Field>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Field {
    #[serde(rename = "type")]
    type_name: &'static str,
    /// What tells a list's items apart in an apply: nothing for a set, `None` if it is one value.
    pub keys: Option<Vec<String>>,
    /// Whether a strategic patch merges the list, and by which field.
    pub merges: bool,
    pub merge_key: Option<String>,
    /// Whether a strategic patch replaces the struct.
    pub replaces: bool,
    atomic: bool,
    pub default: Option<Value>,
    /// What shows if it is not set, which may be null.
    #[serde(deserialize_with = "present")]
    absent: Option<Value>,
    /// Whether `""`, `0` or `false` is kept, as by a pointer.
    keeps_zero: bool,
}

fn present<'a, D: Deserializer<'a>>(from: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(from).map(Some)
}

fn lines() -> impl Iterator<Item = (&'static str, &'static str)> {
    DERIVED.lines().skip(1).filter_map(|line| line.split_once(' '))
}

/// The JSON that describes each kind.
pub(super) fn kinds() -> impl Iterator<Item = &'static str> {
    lines().take_while(|line| line.0 == "kind").map(|line| line.1)
}

/// The type of one place in a body.
#[derive(Clone, Copy, Debug)]
pub(super) struct GoType {
    /// A scalar, `any`, a struct, `[]item`, `{}value`, or `?struct` for that or any other value.
    name: &'static str,
    /// The field of a struct that it is the type of.
    pub field: Option<&'static Field>,
}

impl GoType {
    pub(super) const fn named(name: &'static str) -> Self {
        Self { name, field: None }
    }

    pub(super) const fn metadata() -> Self {
        Self::named("meta.v1.ObjectMeta")
    }

    fn definition(self) -> Option<&'static Definition> {
        type Index = HashMap<&'static str, (&'static str, OnceLock<Definition>)>;
        static INDEX: OnceLock<Index> = OnceLock::new();
        let index =
            INDEX.get_or_init(|| lines().map(|it| (it.0, (it.1, OnceLock::new()))).collect());
        let (json, parsed) = index.get(self.name)?;
        Some(
            parsed.get_or_init(|| serde_json::from_str(json).expect("the tool writes valid types")),
        )
    }

    /// A struct's field or a map's value; `any` for what it does not have.
    pub(super) fn member(self, key: &str) -> Self {
        match self.definition().and_then(|it| it.fields.get(key)) {
            Some(field) => Self { name: field.type_name, field: Some(field) },
            None => Self::named(self.name.strip_prefix("{}").unwrap_or("any")),
        }
    }

    pub(super) fn item(self) -> Self {
        Self::named(self.name.strip_prefix("[]").unwrap_or("any"))
    }

    pub(super) fn is_any(self) -> bool {
        self.name == "any"
    }

    /// Whether it is a struct or a map whose members can have different owners.
    pub(super) fn is_granular(self) -> bool {
        !self.field.is_some_and(|it| it.atomic)
            && self.definition().map_or(self.name.starts_with("{}"), |it| !it.atomic)
    }

    /// `value` as Go would write it. It is for what the fake makes itself, which always fits.
    pub(super) fn complete(self, mut value: Value) -> Value {
        _ = Decoder::default().decode(&mut value, self);
        value
    }
}
