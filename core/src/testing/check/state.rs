//! The cluster and the outside as leaves, without what no two runs share.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use foldhash::HashMap;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::fake::StoredObject;
use crate::fake::values::text;

/// A kind as RBAC names it, an object's key, and then fields. A list's item is `[name=web]` or `[*]`.
pub(super) type Path = Vec<String>;

/// Stands where a path has its kind.
pub(super) const OUTSIDE: &str = "outside";
pub(super) const ANY_ITEM: &str = "[*]";
/// Starts what stands for the uid of an object that is gone.
pub(super) const FORMER_UID: &str = "<uid of a former ";

const BOOKKEEPING: [&str; 7] = [
    "name",
    "namespace",
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "managedFields",
];
/// It counts the rollouts that a Deployment has seen.
const REVISION: &str = "deployment.kubernetes.io/revision";
const TIME: &str = "<time>";
/// A number is taken for a time if, as seconds since 1970, it lies this near.
const NEAR_NOW: f64 = 2.0 * 24.0 * 3600.0;

static UID_OR_TIME: LazyLock<Regex> = LazyLock::new(|| {
    let uid = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
    let time = r"(?-u:\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)";
    Regex::new(&format!("({uid})|{time}")).expect("the pattern is valid")
});

/// The values at each path, sorted: so no order of lists or of writes counts.
#[derive(Clone, Default, PartialEq)]
pub(super) struct State(pub BTreeMap<Path, Vec<String>>);

/// The kind and key that an object has in every run, as far as the object itself tells.
pub(super) fn identity(object: &StoredObject) -> Path {
    let stem = text(&object.body["metadata"]["generateName"]);
    let namespace = object.key.strip_suffix(object.name()).unwrap_or_default();
    // A StatefulSet's pods have a `generateName` too, and still a name of their own.
    let is_generated = !stem.is_empty() && object.name().len() == stem.len().min(58) + 5;
    let key = if is_generated { format!("{namespace}{stem}*") } else { object.key.clone() };
    vec![object.resource.clone(), key]
}

pub(super) fn is_object(path: &[String]) -> bool {
    path.len() == 2 && path[0] != OUTSIDE
}

pub(super) fn is_secret_data(path: &[String]) -> bool {
    path.len() == 4 && path[0] == "secrets" && path[2] == "data"
}

/// As in `spec.containers[name=web].image`. That of the outside starts with `outside`.
pub(super) fn field_of(path: &[String]) -> String {
    let mut field = if path[0] == OUTSIDE { OUTSIDE.to_owned() } else { String::new() };
    for part in path.iter().skip(2) {
        field.extend([if field.is_empty() || part.starts_with('[') { "" } else { "." }, part]);
    }
    field
}

impl State {
    /// Also gives the times that stand in objects outside their status, as they are written.
    ///
    /// `uids` has the identity of each object that there has been.
    pub(super) fn of<'a>(
        objects: impl Iterator<Item = &'a StoredObject>,
        outside: Option<&Value>,
        uids: &HashMap<String, Path>,
        live: &BTreeSet<&str>,
    ) -> (Self, Self) {
        let now = jiff::Timestamp::now().as_second() as f64;
        let mut reader = Reader {
            state: Self::default(),
            stamps: Self::default(),
            uids,
            live,
            now,
            generation: &Value::Null,
        };
        for object in objects {
            let mut path = identity(object);
            reader.state.add(path.clone(), String::new());
            reader.generation = &object.body["metadata"]["generation"];
            reader.read(&mut path, &object.body);
        }
        reader.generation = &Value::Null;
        outside.inspect(|it| reader.read(&mut vec![OUTSIDE.into(), String::new()], it));
        (reader.state, reader.stamps)
    }

    pub(super) fn add(&mut self, path: Path, value: String) {
        let values = self.0.entry(path).or_default();
        values.insert(values.partition_point(|it| *it < value), value);
    }

    pub(super) fn at(&self, path: &[String]) -> &[String] {
        self.0.get(path).map_or(&[], Vec::as_slice)
    }

    /// The paths at which the two differ.
    pub(super) fn unlike<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a Path> {
        self.0.keys().chain(other.0.keys()).filter(|it| self.at(it) != other.at(it)).collect()
    }

    /// Where `later` has moved on: each changed leaf, and the parent of what came or went.
    pub(super) fn drift(&self, later: &Self) -> Vec<Path> {
        let has = |state: &Self, start: &[String]| state.0.keys().any(|it| it.starts_with(start));
        let shared = |path: &Path| {
            let length = (2..=path.len())
                .take_while(|it| has(self, &path[..*it]) && has(later, &path[..*it]));
            path[..length.last().unwrap_or(1)].to_vec()
        };
        self.unlike(later).into_iter().map(shared).collect()
    }
}

struct Reader<'a> {
    state: State,
    stamps: State,
    uids: &'a HashMap<String, Path>,
    live: &'a BTreeSet<&'a str>,
    now: f64,
    generation: &'a Value,
}

impl Reader<'_> {
    fn read(&mut self, path: &mut Path, value: &Value) {
        let children: Vec<(String, &Value)> = match value {
            Value::Object(members) => {
                let kept = members.iter().filter(|(name, _)| !is_bookkeeping(path, name));
                kept.map(|(name, it)| (self.plain(name), it)).collect()
            }
            Value::Array(items) => {
                item_names(items).into_iter().map(|it| self.plain(&it)).zip(items).collect()
            }
            leaf => {
                let value = self.leaf(path, leaf);
                return value.into_iter().for_each(|it| self.state.add(path.clone(), it));
            }
        };
        // In a cluster, an empty map is as good as none. Outside, it may be all that there is of a thing.
        if children.is_empty() && path[0] == OUTSIDE && path.len() > 2 {
            self.state.add(path.clone(), "empty".into());
        }
        for (name, child) in children {
            path.push(name);
            self.read(path, child);
            path.pop();
        }
    }

    fn leaf(&mut self, path: &[String], value: &Value) -> Option<String> {
        let name = path.last().map_or("", String::as_str);
        let is_generation = name.ends_with("Generation") || name.ends_with("generation");
        let shown = match value {
            Value::Null if path[0] != OUTSIDE => return None,
            _ if name == "deletionTimestamp" => return Some("set".into()),
            Value::Number(_) if is_generation && value == self.generation => {
                return Some("current".into());
            }
            Value::Number(_) if name == "observedGeneration" && self.generation.is_number() => {
                return Some("behind".into());
            }
            _ if self.is_near_now(value) => TIME.into(),
            Value::String(encoded) if is_secret_data(path) => self.plain(&String::from_utf8_lossy(
                &BASE64_STANDARD.decode(encoded).unwrap_or_default(),
            )),
            Value::String(given) => self.plain(given),
            other => return Some(other.to_string()),
        };
        if shown.contains(TIME) && path[0] != OUTSIDE && path[2] != "status" {
            self.stamps.add(path.to_vec(), value.to_string());
        }
        (shown != TIME || path[0] == OUTSIDE).then(|| Value::from(shown).to_string())
    }

    fn is_near_now(&self, value: &Value) -> bool {
        let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
        number
            .is_some_and(|it| [1.0, 1e3].iter().any(|unit| (it / unit - self.now).abs() < NEAR_NOW))
    }

    /// Text in which each uid is told by its object, and no time stands.
    fn plain(&self, given: &str) -> String {
        let replace = |found: &Captures<'_>| match found.get(1).map(|it| it.as_str()) {
            None => TIME.to_owned(),
            Some(uid) => match self.uids.get(uid) {
                None => uid.to_owned(),
                Some(of) if self.live.contains(uid) => format!("<uid of {}>", of.join(" ")),
                Some(of) => format!("{FORMER_UID}{}>", of.join(" ")),
            },
        };
        // Most text is too short for either, and the search is slow.
        let may_match = given.len() >= 19 && given.matches('-').count() >= 2;
        if may_match { UID_OR_TIME.replace_all(given, replace).into() } else { given.into() }
    }
}

fn is_bookkeeping(path: &[String], name: &str) -> bool {
    path[0] != OUTSIDE
        && (path.len() == 3 && path[2] == "metadata" && BOOKKEEPING.contains(&name)
            || name == REVISION)
}

/// Items go by their `name` or `type`, if each has one of its own.
fn item_names(items: &[Value]) -> Vec<String> {
    let by = |field: &str| {
        let names = items.iter().map(|it| Some(format!("[{field}={}]", it[field].as_str()?)));
        let names: Vec<_> = names.collect::<Option<_>>()?;
        (names.iter().collect::<BTreeSet<_>>().len() == names.len()).then_some(names)
    };
    by("name").or_else(|| by("type")).unwrap_or_else(|| vec![ANY_ITEM.into(); items.len()])
}
