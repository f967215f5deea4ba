//! `managedFields`: which manager owns which field, and server-side apply on top of that.
//!
//! <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/util/managedfields/fieldmanager.go>

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::topology::{FieldSchema, Path};
use crate::fake::kinds::ServedKind;
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::store::timestamp;
use crate::fake::values::{items, text};

const UNOWNED: [&str; 7] = [
    "f:name",
    "f:namespace",
    "f:uid",
    "f:resourceVersion",
    "f:generation",
    "f:creationTimestamp",
    "f:managedFields",
];

#[derive(Clone, PartialEq)]
pub(in crate::fake) struct Manager {
    pub name: String,
    pub applies: bool,
    pub on_status: bool,
}

struct ManagedFieldsEntry {
    manager: Manager,
    api_version: String,
    time: String,
    fields: BTreeSet<Path>,
}

/// The owners of one object's fields, during one write by one manager.
pub(in crate::fake) struct Ownership<'a> {
    kind: &'a ServedKind,
    manager: &'a Manager,
    entries: Vec<ManagedFieldsEntry>,
}

impl<'a> Ownership<'a> {
    pub(in crate::fake) fn of(object: &Value, kind: &'a ServedKind, manager: &'a Manager) -> Self {
        let entry = |entry: &Value| {
            let applies = entry["operation"] == "Apply";
            let on_status = entry["subresource"] == "status";
            let manager = Manager { name: text(&entry["manager"]).into(), applies, on_status };
            let mut fields = BTreeSet::new();
            read_set(&entry["fieldsV1"], &mut Path::new(), &mut fields);
            ManagedFieldsEntry {
                manager,
                api_version: text(&entry["apiVersion"]).into(),
                time: text(&entry["time"]).into(),
                fields,
            }
        };
        let entries = items(&object["metadata"]["managedFields"]).iter().map(entry);
        Self { kind, manager, entries: entries.filter(|it| !it.fields.is_empty()).collect() }
    }

    /// Gives the manager every field that differs between `old` and `new`.
    pub(in crate::fake) fn update(mut self, old: &Value, new: &mut Value) {
        // An object that has no owners gets none until it is applied to.
        if !self.entries.is_empty() || old["metadata"]["uid"].is_null() {
            self.take_changes(old, new);
        }
        self.write(new);
    }

    fn take_changes(&mut self, old: &Value, new: &Value) {
        let (changed, removed) = self.differences(old, new);
        for entry in &mut self.entries {
            entry.fields.retain(|path| !changed.contains(path) && !removed.contains(path));
        }
        if !changed.is_empty() {
            self.own_entry(true).fields.extend(changed);
        }
    }

    /// `live` with `applied` laid over it, less what the manager applied before and now leaves out.
    pub(in crate::fake) fn apply(
        mut self,
        live: &Value,
        applied: &Value,
        force: bool,
    ) -> ApiResult<Value> {
        let root = FieldSchema::root(self.kind);
        let mut new = live.clone();
        if let Some(step) = root.repeated_item(applied) {
            let message =
                format!("failed to create typed patch object: duplicate entries for key {step}");
            return Err(Refusal::new(500, message));
        }
        if self.entries.is_empty() {
            let manager =
                Manager { name: "before-first-apply".into(), applies: false, ..*self.manager };
            let mut earlier = Ownership { kind: self.kind, manager: &manager, entries: Vec::new() };
            earlier.take_changes(&self.kind.empty_object(), live);
            self.entries = earlier.entries;
        }
        root.merge(&mut new, applied);
        let merged = new.clone();
        let claims =
            root.fields(applied).into_iter().filter(|(path, it)| it.claimed && self.counts(path));
        let claims = claims.map(|(path, _)| path).collect();
        let before = std::mem::replace(&mut self.own_entry(false).fields, claims);
        let owned = |path: &[String]| {
            // A share in one of an item's fields does not keep the item.
            let is_item = path.last().is_some_and(|step| !step.starts_with("f:"));
            let mut fields = self.entries.iter().flat_map(|it| &it.fields);
            fields.any(|it| if is_item { it == path } else { it.starts_with(path) })
        };
        // A field around them that nobody has a share in goes too, with all that it holds.
        let around = before.iter().flat_map(|path| (1..path.len()).map(|end| &path[..end]));
        let around =
            around.filter(|path| *path != ["f:metadata"] && path[path.len() - 1].starts_with("f:"));
        for path in before.iter().map(Vec::as_slice).chain(around).filter(|path| !owned(path)) {
            root.remove(&mut new, path, &|below| {
                owned(&path[..path.len() - below])
                    || path[0] == "f:metadata" && below + 1 == path.len()
            });
        }

        let (changed, removed) = self.differences(live, &new);
        let others = || self.entries.iter().filter(|entry| entry.manager != *self.manager);
        let conflicts: Vec<_> = others()
            .flat_map(|it| it.fields.intersection(&changed).map(move |path| (it, path)))
            .collect();
        if !force && !conflicts.is_empty() {
            return Err(conflict(&conflicts));
        }
        for entry in self.entries.iter_mut().filter(|entry| entry.manager != *self.manager) {
            entry.fields.retain(|path| !changed.contains(path) && !removed.contains(path));
        }
        self.own_entry(!changed.is_empty() || !removed.is_empty());
        root.null_emptied(&mut new, &merged);
        self.write(&mut new);
        Ok(new)
    }

    /// Whether this write can own the field: the subresource has the status, and not the spec.
    fn counts(&self, path: &[String]) -> bool {
        match path.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["f:apiVersion" | "f:kind" | "f:metadata"] => false,
            ["f:metadata", field, ..] if UNOWNED.contains(&field) => false,
            ["f:metadata", ..] => true,
            ["f:spec", ..] if self.kind.is_one_of(&["CertificateSigningRequest"]) => false,
            [top, ..] => !self.kind.has_status || (top == "f:status") == self.manager.on_status,
            [] => false,
        }
    }

    /// The fields that are new or have another value, and those that are gone.
    fn differences(&self, old: &Value, new: &Value) -> (BTreeSet<Path>, BTreeSet<Path>) {
        let old = FieldSchema::root(self.kind).fields(old);
        let new = FieldSchema::root(self.kind).fields(new);
        // A null that becomes a list or a map of fields was there already.
        let changed = new.iter().filter(|(path, it)| {
            old.get(*path).is_none_or(|old| {
                old.whole != it.whole && (it.whole.is_some() || old.whole != Some(&Value::Null))
            })
        });
        let removed = old.keys().filter(|path| !new.contains_key(*path));
        let counted = |path: &&Path| self.counts(path);
        (
            changed.map(|it| it.0).filter(counted).cloned().collect(),
            removed.filter(counted).cloned().collect(),
        )
    }

    fn own_entry(&mut self, touched: bool) -> &mut ManagedFieldsEntry {
        let api_version = self.kind.api_version();
        let is_ours = |it: &ManagedFieldsEntry| {
            it.manager == *self.manager && (it.manager.applies || it.api_version == api_version)
        };
        let at = self.entries.iter().position(is_ours).unwrap_or_else(|| {
            self.entries.push(ManagedFieldsEntry {
                manager: self.manager.clone(),
                api_version: api_version.clone(),
                time: Default::default(),
                fields: Default::default(),
            });
            self.entries.len() - 1
        });
        if touched {
            self.entries[at].time = timestamp();
        }
        &mut self.entries[at]
    }

    fn write(mut self, object: &mut Value) {
        self.entries.retain(|entry| !entry.fields.is_empty());
        self.entries
            .sort_by_key(|it| (!it.manager.applies, it.time.clone(), it.manager.name.clone()));
        let entry =
            |ManagedFieldsEntry { manager, api_version, time, fields }: &ManagedFieldsEntry| {
                json!({
                    "manager": manager.name, "operation": if manager.applies { "Apply" } else { "Update" },
                    "apiVersion": api_version, "time": Some(time).filter(|time| !time.is_empty()),
                    "fieldsType": "FieldsV1", "fieldsV1": written_set(fields),
                    "subresource": manager.on_status.then_some("status"),
                })
            };
        object["metadata"]["managedFields"] = self.entries.iter().map(entry).collect();
    }
}

fn read_set(tree: &Value, path: &mut Path, set: &mut BTreeSet<Path>) {
    for (step, inner) in tree.as_object().into_iter().flatten().filter(|(step, _)| *step != ".") {
        path.push(step.clone());
        if inner == &json!({}) || inner.get(".").is_some() {
            set.insert(path.clone());
        }
        read_set(inner, path, set);
        path.pop();
    }
}

/// A field that is owned along with some of those inside it has the member `.`.
fn written_set(set: &BTreeSet<Path>) -> Value {
    let mut tree = json!({});
    for path in set.iter().rev() {
        let node = path.iter().fold(&mut tree, |node, step| &mut node[step]);
        *(if node.is_null() { node } else { &mut node["."] }) = json!({});
    }
    tree
}

fn conflict(conflicts: &[(&ManagedFieldsEntry, &Path)]) -> Refusal {
    let step = |step: &String| {
        step.strip_prefix("f:").map_or(
            format!("[{}]", step.get(2..).unwrap_or_default().replace(['{', '}'], "")),
            |key| format!(".{key}"),
        )
    };
    let describe = |(entry, path): &(&ManagedFieldsEntry, &Path)| {
        let using = if entry.manager.applies {
            String::new()
        } else {
            format!(" using {}", entry.api_version)
        };
        (
            format!("conflict with {:?}{using}", entry.manager.name),
            path.iter().map(step).collect::<String>(),
        )
    };
    let all: Vec<_> = conflicts.iter().map(describe).collect();
    let listed: Vec<_> = all.iter().map(|(with, field)| format!("{with}: {field}")).collect();
    let plural = if all.len() > 1 { "s" } else { "" };
    let causes = all.iter().map(|(with, field)| json!({ "reason": "FieldManagerConflict", "message": with, "field": field }));
    Refusal::new(
        409,
        format!("Apply failed with {} conflict{plural}: {}", all.len(), listed.join("; ")),
    )
    .because(causes.collect())
}
