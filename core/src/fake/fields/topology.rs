//! Which lists and maps of a kind are made of separate fields, and what those are called.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use crate::fake::go_types::GoType;
use crate::fake::kinds::ServedKind;
use crate::fake::schema;
use crate::fake::values::{items, text};

/// The steps to a field, as `managedFields` writes them: `f:name`, `k:{"key":…}` or `v:…`.
pub(super) type Path = Vec<String>;

/// One place in a kind's bodies.
#[derive(Clone, Copy)]
pub(super) enum FieldSchema<'a> {
    /// In a built-in kind, or in any metadata.
    BuiltIn(GoType),
    Root(&'a Value),
    Custom(&'a Value),
}

pub(super) struct Field<'a> {
    /// `None` if it is made of other fields.
    pub whole: Option<&'a Value>,
    /// Whether applying it claims it, and not only what is inside it.
    pub claimed: bool,
}

impl<'a> FieldSchema<'a> {
    pub(super) fn root(kind: &'a ServedKind) -> Self {
        kind.schema.as_ref().map_or(Self::BuiltIn(kind.go_type), Self::Root)
    }

    pub(super) fn member(self, key: &'a str) -> Self {
        match self {
            Self::BuiltIn(of) => Self::BuiltIn(of.member(key)),
            Self::Root(_) if key == "metadata" => Self::BuiltIn(GoType::metadata()),
            Self::Root(it) | Self::Custom(it) => {
                Self::Custom(schema::of_member(it, key).unwrap_or(&Value::Null))
            }
        }
    }

    pub(super) fn item(self) -> Self {
        match self {
            Self::BuiltIn(of) => Self::BuiltIn(of.item()),
            Self::Root(schema) | Self::Custom(schema) => Self::Custom(&schema["items"]),
        }
    }

    fn declares(self, key: &str) -> bool {
        match self {
            Self::BuiltIn(of) => of.member(key).field.is_some(),
            Self::Root(schema) | Self::Custom(schema) => schema["properties"].get(key).is_some(),
        }
    }

    /// The fields that tell a list's items apart: none for a set, and `None` if it is one value.
    pub(super) fn keys(self) -> Option<Vec<&'a str>> {
        match self {
            Self::BuiltIn(of) => {
                Some(of.field?.keys.as_ref()?.iter().map(String::as_str).collect())
            }
            Self::Root(schema) | Self::Custom(schema) => {
                match text(&schema["x-kubernetes-list-type"]) {
                    "set" | "map" => Some(
                        items(&schema["x-kubernetes-list-map-keys"]).iter().map(text).collect(),
                    ),
                    _ => None,
                }
            }
        }
    }

    /// The step to one item of a list that has keys.
    pub(super) fn step_to(self, item: &Value) -> String {
        let keys = self.keys().unwrap_or_default();
        let default = |key: &str| match self.item() {
            Self::BuiltIn(of) => of.member(key).field?.default.clone(),
            Self::Root(it) | Self::Custom(it) => it["properties"][key].get("default").cloned(),
        };
        let key = |key: &&str| {
            Some(((*key).to_owned(), item.get(key).cloned().or_else(|| default(key))?))
        };
        if keys.is_empty() {
            format!("v:{item}")
        } else {
            format!("k:{}", Value::from(keys.iter().filter_map(key).collect::<Map<_, _>>()))
        }
    }

    fn is_divisible(self, value: &Value) -> bool {
        match (value, self) {
            (Value::Array(_), _) => self.keys().is_some(),
            (Value::Object(_), Self::BuiltIn(of)) => of.is_granular(),
            (Value::Object(_), Self::Root(it) | Self::Custom(it)) => {
                it["x-kubernetes-map-type"] != "atomic"
            }
            _ => false,
        }
    }

    /// Every field of `value`, at any depth.
    pub(super) fn fields(self, value: &'a Value) -> BTreeMap<Path, Field<'a>> {
        let mut found = BTreeMap::new();
        self.collect(value, &mut Path::new(), &mut found);
        found
    }

    fn collect(self, value: &'a Value, path: &mut Path, found: &mut BTreeMap<Path, Field<'a>>) {
        let members = value.as_object().into_iter().flatten();
        let members = members
            .map(|(key, it)| (format!("f:{key}"), self.member(key), it, !self.declares(key)));
        let items = items(value).iter().map(|item| (self.step_to(item), self.item(), item, true));
        for (step, place, value, claimed) in members.chain(items) {
            path.push(step);
            let whole = (!place.is_divisible(value)).then_some(value);
            let is_empty = value.as_object().is_some_and(Map::is_empty);
            found.insert(
                path.clone(),
                Field { whole, claimed: claimed || is_empty || whole.is_some() },
            );
            if whole.is_none() {
                place.collect(value, path, found);
            }
            path.pop();
        }
    }

    /// The step to an item that a list in `value` holds twice.
    pub(super) fn repeated_item(self, value: &'a Value) -> Option<String> {
        self.is_divisible(value).then_some(())?;
        let mut seen = BTreeSet::new();
        let mut members = value.as_object().into_iter().flatten();
        items(value)
            .iter()
            .map(|item| self.step_to(item))
            .find(|step| !seen.insert(step.clone()))
            .or_else(|| items(value).iter().find_map(|item| self.item().repeated_item(item)))
            .or_else(|| members.find_map(|(key, it)| self.member(key).repeated_item(it)))
    }

    /// Lays `applied` over `live`.
    pub(super) fn merge(self, live: &mut Value, applied: &'a Value) {
        match (live, applied) {
            (Value::Object(ours), Value::Object(theirs)) if self.is_divisible(applied) => {
                for (key, value) in theirs {
                    self.member(key).merge(ours.entry(key).or_insert(Value::Null), value);
                }
            }
            (Value::Array(ours), Value::Array(theirs)) if self.is_divisible(applied) => {
                // The applied items keep their order, and the others stay among them.
                let steps: Vec<_> = theirs.iter().map(|item| self.step_to(item)).collect();
                let old: Vec<_> = ours.drain(..).map(|item| (self.step_to(&item), item)).collect();
                let known = |step: &String| old.iter().find(|it| it.0 == *step).map(|it| &it.1);
                let merged = |at: usize| {
                    let mut live = known(&steps[at]).cloned().unwrap_or_default();
                    self.item().merge(&mut live, &theirs[at]);
                    live
                };
                let mut done = 0;
                for (step, item) in &old {
                    let next_shared = (done..steps.len()).find(|at| known(&steps[*at]).is_some());
                    if !steps.contains(step) {
                        ours.push(item.clone());
                    } else if let Some(at) = next_shared.filter(|at| steps[*at] == *step) {
                        ours.extend((done..=at).map(merged));
                        done = at + 1;
                    }
                }
                ours.extend((done..steps.len()).map(merged));
            }
            (live, _) => *live = applied.clone(),
        }
    }

    /// Removes a field, and any container that this empties unless it is `wanted` at that depth.
    pub(super) fn remove(
        self,
        value: &mut Value,
        path: &'a [String],
        wanted: &impl Fn(usize) -> bool,
    ) {
        let Some((step, rest)) = path.split_first() else { return };
        let goes = |place: Self, inner: &mut Value| {
            place.remove(inner, rest, wanted);
            let is_empty = inner.as_object().is_some_and(Map::is_empty)
                || inner.as_array().is_some_and(Vec::is_empty);
            rest.is_empty() || is_empty && !wanted(rest.len())
        };
        match (value, step.strip_prefix("f:")) {
            (Value::Object(members), Some(key)) => {
                members.retain(|name, it| name != key || !goes(self.member(key), it))
            }
            (Value::Array(items), None) => {
                items.retain_mut(|it| self.step_to(it) != *step || !goes(self.item(), it))
            }
            _ => {}
        }
    }

    /// The real server leaves null for a list or map that an apply empties, and few schemas allow it.
    pub(super) fn null_emptied(self, value: &mut Value, before: &'a Value) {
        match (&mut *value, before) {
            _ if matches!(self, Self::BuiltIn(_)) => {}
            (Value::Object(left), Value::Object(all)) if !left.is_empty() => {
                for (key, before) in all {
                    left.get_mut(key)
                        .into_iter()
                        .for_each(|it| self.member(key).null_emptied(it, before));
                }
            }
            (Value::Array(left), Value::Array(all)) if !left.is_empty() => {
                for item in left.iter_mut().filter(|_| self.keys().is_some()) {
                    let step = self.step_to(item);
                    if let Some(before) = all.iter().find(|it| self.step_to(it) == step) {
                        self.item().null_emptied(item, before);
                    }
                }
            }
            (left, _) if left != before => *left = Value::Null,
            _ => {}
        }
    }
}
