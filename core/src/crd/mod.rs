//! A CustomResourceDefinition from the JSON Schema of a type, as each language's library writes it.

mod columns;
mod flatten;
mod names;
mod status;
mod structural;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use self::columns::{Column, Scale};
pub(crate) use self::names::kind_name;
use self::names::{Names, Scope};
use crate::{Error, Result};

/// One level of a schema.
type Node = Map<String, Value>;

/// One version of a kind, as a type declares it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Version {
    api_version: String,
    kind: String,
    plural: Option<String>,
    scope: Option<Scope>,
    short_names: Option<Vec<String>>,
    storage: Option<bool>,
    columns: Option<Vec<Column>>,
    scale: Option<Scale>,
    schema: Value,
}

/// The CustomResourceDefinition of one kind, from each of its versions.
///
/// A version has `apiVersion`, `kind` and `schema`, which is the JSON Schema of the whole type. It
/// may have `plural`, `scope`, `shortNames`, `storage`, `columns` and `scale`. What a CRD cannot
/// express is an error that names the field.
///
/// ```
/// let spec = serde_json::json!({ "properties": { "size": { "type": "integer" } } });
/// let crd = deckwatch::crd([serde_json::json!({
///     "apiVersion": "example.com/v1",
///     "kind": "Database",
///     "schema": { "type": "object", "properties": { "spec": spec } },
/// })])?;
/// assert_eq!(crd["metadata"]["name"], "databases.example.com");
/// # Ok::<(), deckwatch::Error>(())
/// ```
pub fn crd(versions: impl IntoIterator<Item = Value>) -> Result<Value> {
    let versions = versions.into_iter().map(Version::read).collect::<Result<Vec<_>>>()?;
    definition(&versions.iter().collect::<Vec<_>>())
}

/// One CRD for each kind among `versions`, in the order of their names.
pub(crate) fn definitions(versions: &[Version]) -> Result<Vec<Value>> {
    let mut sorted: Vec<_> = versions.iter().collect();
    sorted.sort_by_key(|it| (it.group(), &it.kind));
    let kinds = sorted.chunk_by(|a, b| a.group() == b.group() && a.kind == b.kind);
    let mut all = kinds.map(definition).collect::<Result<Vec<_>>>()?;
    all.sort_by_key(|it| it["metadata"]["name"].to_string());
    Ok(all)
}

fn definition(versions: &[&Version]) -> Result<Value> {
    let first = versions.first().ok_or_else(|| Error::invalid("a CRD needs at least one type"))?;
    assemble(versions).map_err(|it| it.context(format!("cannot make the CRD of {}", first.kind)))
}

fn assemble(versions: &[&Version]) -> Result<Value> {
    let names = Names::of(versions)?;
    let mut versions = versions.to_vec();
    versions.sort_by_key(|it| it.name());
    if let Some(pair) = versions.windows(2).find(|it| it[0].name() == it[1].name()) {
        return Err(Error::invalid(format!("two types declare the version {}", pair[0].name())));
    }
    let is_stored = |it: &Version| versions.len() == 1 || it.storage == Some(true);
    if versions.iter().filter(|it| is_stored(it)).count() != 1 {
        return Err(Error::invalid("exactly one of its versions must be marked as `storage`"));
    }
    let entry = |it: &&Version| match it.entry(is_stored(it)) {
        Err(error) if versions.len() > 1 => Err(error.context(it.name().to_owned())),
        outcome => outcome,
    };
    let entries = versions.iter().map(entry).collect::<Result<Vec<_>>>()?;
    Ok(json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": { "name": format!("{}.{}", names.plural, names.group) },
        "spec": { "group": names.group, "names": names, "scope": names.scope, "versions": entries },
    }))
}

impl Version {
    pub(crate) fn read(declared: Value) -> Result<Self> {
        serde_path_to_error::deserialize(declared)
            .map_err(|it| Error::invalid(format!("cannot read the declaration of a kind: {it}")))
    }

    pub(crate) fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |it| it.0)
    }

    fn name(&self) -> &str {
        self.api_version.split_once('/').map_or(&self.api_version, |it| it.1)
    }

    /// Its element of `spec.versions`.
    fn entry(&self, is_stored: bool) -> Result<Value> {
        let mut schema = structural::root(&self.schema)?;
        let mut entry = json!({ "name": self.name(), "served": true, "storage": is_stored });
        if status::complete(&mut schema)? {
            entry["subresources"]["status"] = json!({});
        }
        if let Some(scale) = &self.scale {
            entry["subresources"]["scale"] = scale.checked(&schema)?;
        }
        if let Some(columns) = self.columns.as_ref().filter(|it| !it.is_empty()) {
            let columns = columns.iter().map(|it| it.checked(&schema));
            entry["additionalPrinterColumns"] = columns.collect::<Result<_>>()?;
        }
        entry["schema"] = json!({ "openAPIV3Schema": schema });
        Ok(entry)
    }
}

/// The error for a field that has no form in a CRD.
fn refusal(path: &str, why: impl std::fmt::Display) -> Error {
    let field = if path.is_empty() { "the type" } else { path.trim_start_matches('.') };
    Error::invalid(format!("{field} {why}"))
}

fn type_of(node: &Node) -> Option<&str> {
    node.get("type")?.as_str()
}

/// Adds a property to those that an object requires, or takes it out.
fn set_required(object: &mut Value, name: &str, is_required: bool) {
    let Some(object) = object.as_object_mut() else { return };
    let mut names = object.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    names.retain(|it| it != name);
    names.extend(is_required.then(|| name.into()));
    object.remove("required");
    if !names.is_empty() {
        object.insert("required".into(), names.into());
    }
}

fn forbid_null(schema: &mut Value) {
    schema.as_object_mut().map(|it| it.remove("nullable"));
}
