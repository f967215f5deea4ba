//! Compares the body of an apply with a stored object, by way of its `managedFields`.
//!
//! An apply changes nothing if it names exactly the fields that its manager owns, with their stored
//! values and in their stored order. The manager's entry also stands in for the schema: it shows which
//! lists have keys, and which values are atomic.
//!
//! - The format: <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/apis/meta/v1/types.go>
//! - What a body comes to own: <https://github.com/kubernetes-sigs/structured-merge-diff/blob/v6.3.0/typed/tofieldset.go>

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use foldhash::HashMap;

use super::managers::{self, Role};
use super::stored_values::{MAX_DEPTH, Storage, by_name, is_empty};
use crate::client::Request;
use crate::json::{self, Member};

/// The fields that nobody owns.
/// <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/util/managedfields/internal/stripmeta.go>
const UNOWNED: [&str; 2] = ["apiVersion", "kind"];
const UNOWNED_METADATA: [&str; 4] = ["name", "namespace", "creationTimestamp", "generation"];
/// Built-in lists that merge by item, so that an empty one owns nothing. An empty atomic list does.
const MERGED_LISTS: [&str; 11] = [
    "env",
    "finalizers",
    "hostAliases",
    "imagePullSecrets",
    "initContainers",
    "ownerReferences",
    "ports",
    "topologySpreadConstraints",
    "volumeDevices",
    "volumeMounts",
    "volumes",
];

/// The fields of a stored object that one manager has applied.
pub(super) struct AppliedFields<'a> {
    stored: &'a str,
    ours: Cow<'a, str>,
    others: Vec<&'a str>,
}

/// The way from a field up to the top of its object, in the steps of a field set.
#[derive(Clone, Copy)]
struct FieldTrail<'a> {
    above: Option<&'a FieldTrail<'a>>,
    step: &'a str,
    depth: usize,
}

impl<'a> AppliedFields<'a> {
    /// `None` unless the manager of `request` has applied the object, in that API version.
    pub(super) fn of(stored: &'a str, request: &Request, role: Role) -> Option<Self> {
        let entries = json::member(json::member_onwards(stored, "metadata")?, "managedFields")?;
        let is_ours = |entry: &&str| {
            let has = |field, value| json::string_at(entry, &[field]).as_deref() == value;
            has("manager", request.options.field_manager.as_deref())
                && has("operation", Some("Apply"))
                && has("apiVersion", Some(&*request.kind.api_version))
                && has("subresource", request.options.subresource.as_deref())
        };
        let (ours, others): (Vec<_>, Vec<_>) = json::elements(entries).partition(is_ours);
        let fields = |entry| json::member(entry, "fieldsV1");
        let mut ours = Cow::from(fields(*ours.first()?)?);
        // A child that format 1 applied goes on being sent its `stringData`.
        if role == Role::Child
            && request.kind.is_secret()
            && json::member(&ours, "f:stringData").is_some()
        {
            let mut set = serde_json::from_str(&ours).ok()?;
            managers::move_string_data(&mut set);
            ours = set.to_string().into();
        }
        Some(Self { stored, ours, others: others.into_iter().filter_map(fields).collect() })
    }

    /// Whether applying `body` would change neither a value nor who owns it.
    pub(super) fn match_body(&self, body: &str, storage: Storage) -> bool {
        self.match_map(FieldTrail::TOP, storage, body, &self.ours, self.stored)
    }

    /// Whether all of `other` are among them.
    pub(super) fn include(&self, other: &AppliedFields<'_>) -> bool {
        includes(&self.ours, &other.ours, MAX_DEPTH)
    }

    /// Hashes which they are, with their values and their order, and nothing of anybody else's.
    pub(super) fn hash_into(&self, hasher: &mut impl Hasher) {
        self.ours.hash(hasher);
        self.hash_value(FieldTrail::TOP, &self.ours, Some(self.stored), hasher);
    }

    fn match_map(
        &self,
        at: FieldTrail<'_>,
        storage: Storage,
        body: &str,
        owned: &str,
        stored: &str,
    ) -> bool {
        let mut unmatched = by_name(owned);
        unmatched.remove(".");
        let values = by_name(stored);
        let matches = |field: Member<'_>| {
            let name = field.key();
            let step = ["f:", &name].concat();
            let stored = values.get(&*name).copied();
            let owned = unmatched.remove(&*step);
            if at.depth == 0 && name == "metadata" {
                let owned = owned.unwrap_or("{}");
                let stored = stored.unwrap_or("{}");
                self.match_map(at.down(&step), Storage::Typed, field.value, owned, stored)
            } else if at.unowned().contains(&&*name) {
                field.value == "null" || storage.keeps(&name, field.value, stored)
            } else {
                self.match_value(at.down(&step), storage, field.value, owned, stored)
            }
        };
        body.starts_with('{')
            && stored.starts_with('{')
            && json::members(body).all(matches)
            && unmatched.is_empty()
    }

    fn match_value(
        &self,
        at: FieldTrail<'_>,
        storage: Storage,
        body: &str,
        owned: Option<&str>,
        stored: Option<&str>,
    ) -> bool {
        let name = at.step.strip_prefix("f:").unwrap_or_default();
        let Some(owned) = owned else {
            let is_merged =
                || stored.is_none() && MERGED_LISTS.contains(&name) || self.is_shared(at, stored);
            return storage == Storage::Typed
                && body.starts_with('[')
                && is_empty(body)
                && is_merged();
        };
        match (steps(owned).next(), stored) {
            (None, _) if self.is_shared(at, stored) => {
                body == "null" || body.starts_with('{') && is_empty(body)
            }
            (None, None) if body == "null" => true,
            (None, _) => storage.keeps(name, body, stored),
            (Some(_), None) => false,
            _ if at.depth > MAX_DEPTH => false,
            (Some(first), Some(stored)) if is_field(&first) => {
                self.match_map(at, storage, body, owned, stored)
            }
            // An apply puts its items in its own order. A key that the body leaves to a default is
            // in the item's step, and not among its fields.
            (Some(_), Some(stored)) => owned_items(owned, stored).is_some_and(|items| {
                let matches = |(body, (step, item)): (&str, &(Member<'_>, &str))| {
                    let key = step.key();
                    self.match_value(at.down(&key), storage, body, Some(step.value), Some(item))
                };
                json::elements(body).count() == items.len()
                    && json::elements(body).zip(&items).all(matches)
            }),
        }
    }

    fn hash_value(
        &self,
        at: FieldTrail<'_>,
        owned: &str,
        stored: Option<&str>,
        hasher: &mut impl Hasher,
    ) {
        match (steps(owned).next(), stored) {
            (None, _) => {
                stored.filter(|it| !is_empty(it) && !self.is_shared(at, stored)).hash(hasher)
            }
            _ if at.depth > MAX_DEPTH => stored.hash(hasher),
            (Some(first), Some(map)) if is_field(&first) && map.starts_with('{') => {
                let values = by_name(map);
                for step in steps(owned) {
                    let key = step.key();
                    let value = key.strip_prefix("f:").and_then(|name| values.get(name).copied());
                    self.hash_value(at.down(&key), step.value, value, hasher);
                }
            }
            (Some(_), Some(list)) if let Some(items) = owned_items(owned, list) => {
                for (step, item) in items {
                    step.quoted_key.hash(hasher);
                    self.hash_value(at.down(&step.key()), step.value, Some(item), hasher);
                }
            }
            _ => stored.hash(hasher),
        }
    }

    /// Whether another manager owns something inside this value, which therefore is not atomic.
    fn is_shared(&self, at: FieldTrail<'_>, stored: Option<&str>) -> bool {
        let owns_inside = |set: &&str| at.find_in(set).is_some_and(|it| steps(it).next().is_some());
        stored.is_some_and(|it| it.starts_with(['{', '['])) && self.others.iter().any(owns_inside)
    }
}

impl FieldTrail<'_> {
    const TOP: Self = Self { above: None, step: "", depth: 0 };

    fn down<'a>(&'a self, step: &'a str) -> FieldTrail<'a> {
        FieldTrail { above: Some(self), step, depth: self.depth + 1 }
    }

    fn find_in<'s>(&self, set: &'s str) -> Option<&'s str> {
        self.above.map_or(Some(set), |above| json::member(above.find_in(set)?, self.step))
    }

    fn unowned(&self) -> &'static [&'static str] {
        match (self.depth, self.step) {
            (0, _) => &UNOWNED,
            (1, "f:metadata") => &UNOWNED_METADATA,
            _ => &[],
        }
    }
}

/// What a set has inside a field. `.` stands for the field itself.
fn steps(set: &str) -> impl Iterator<Item = Member<'_>> {
    json::members(set).filter(|it| it.quoted_key != r#"".""#)
}

fn includes(set: &str, part: &str, depth: usize) -> bool {
    if set == part || depth == 0 {
        return set == part;
    }
    let inside = by_name(set);
    steps(part)
        .all(|it| inside.get(&it.key()).is_some_and(|set| includes(set, it.value, depth - 1)))
}

fn is_field(step: &Member<'_>) -> bool {
    step.quoted_key.starts_with("\"f:")
}

/// The items of `list` that a set names by `k:` or `v:`, each with its step, in the list's order.
/// `None` unless each is there exactly once.
fn owned_items<'a>(set: &'a str, list: &'a str) -> Option<Vec<(Member<'a>, &'a str)>> {
    let first = steps(set).next()?.key();
    let key_fields: Option<Vec<_>> =
        first.strip_prefix("k:").map(|key| json::members(key).map(|it| it.key()).collect());
    let spelled = |value: &str| json::string(value).map_or(value.into(), |it| json::quote(&it));
    let identity = |item: &str| -> Vec<String> {
        let Some(fields) = &key_fields else { return vec![spelled(item)] };
        fields.iter().map(|it| spelled(json::member(item, it).unwrap_or_default())).collect()
    };
    let mut unseen: HashMap<_, _> =
        steps(set).map(|it| (identity(it.key().get(2..).unwrap_or_default()), Some(it))).collect();
    let mut items = Vec::new();
    for item in json::elements(list) {
        if let Some(step) = unseen.get_mut(&identity(item)) {
            items.push((step.take()?, item));
        }
    }
    (items.len() == steps(set).count()).then_some(items)
}
