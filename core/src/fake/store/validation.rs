//! The rules that make an object invalid.
//!
//! <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/api/validation/objectmeta.go>

use serde_json::Value;

use super::built_in::{Syntax, check_built_in, name_syntax};
use super::{ObjectRef, finalizers, is_terminating, owners};
use crate::fake::kinds::{DEFINITIONS, ServedKind};
use crate::fake::schema::{self, Problem, require};
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::values::text;
use crate::selector::Selector;

const MAX_ANNOTATIONS: usize = 256 << 10;

pub(super) fn validate(
    new: &Value,
    old: Option<&Value>,
    ObjectRef { kind, name, .. }: &ObjectRef,
) -> ApiResult<()> {
    let checked = check_metadata(new, name, kind)
        .and_then(|()| old.map_or(Ok(()), |old| check_update(new, old, kind)));
    let mut problems = Vec::from_iter(checked.err());
    match &kind.schema {
        Some(schema) => {
            let rules = |()| schema::check_rules(new, old, schema, &|rule| kind.skip_rule(rule));
            problems.extend(schema::check_change(new, old, schema, "").and_then(rules).err());
        }
        None => problems.extend(check_built_in(new, old, kind)),
    }
    if problems.is_empty() { Ok(()) } else { Err(Refusal::all_invalid(kind, name, &problems)) }
}

fn is_key(key: &str) -> bool {
    Syntax::QualifiedName.fits(key)
}

fn check_metadata(new: &Value, name: &str, kind: &ServedKind) -> Result<(), Problem> {
    require(!name.is_empty(), "metadata.name", "Required value: name or generateName is required")?;
    let syntax = name_syntax(kind);
    require(
        syntax.fits(name),
        "metadata.name",
        &format!("Invalid value: {name:?}: {}", syntax.rule()),
    )?;
    let pairs = |field: &str| new["metadata"][field].as_object().into_iter().flatten();
    if let Err(error) =
        Selector::from_labels(pairs("labels").map(|(key, value)| (key, text(value))))
    {
        return Err(("metadata.labels".into(), format!("Invalid value: {error}")));
    }
    require(
        pairs("annotations").all(|(key, _)| is_key(&key.to_lowercase())),
        "metadata.annotations",
        "Invalid value: a key is not a qualified name",
    )?;
    let size: usize = pairs("annotations").map(|(key, it)| key.len() + text(it).len()).sum();
    require(size <= MAX_ANNOTATIONS, "metadata.annotations", "Too long: the limit is 256 KiB")?;
    require(
        !["orphan", "foregroundDeletion"]
            .iter()
            .all(|name| finalizers(new).iter().any(|it| it == name)),
        "metadata.finalizers",
        "Invalid value: orphan and foregroundDeletion cannot both be set",
    )?;
    let is_finalizer = |name: &str| {
        is_key(name)
            && (name.contains('/')
                || kind.schema.is_some()
                || kind.is_one_of(&["CustomResourceDefinition", "APIService", "Lease"])
                || kind.group == "admissionregistration.k8s.io"
                || ["kubernetes", "orphan", "foregroundDeletion"].contains(&name))
    };
    require(
        finalizers(new).iter().map(text).all(is_finalizer),
        "metadata.finalizers",
        "Invalid value: a name is not fully qualified",
    )?;
    let is_whole = |owner: &Value| {
        ["apiVersion", "kind", "name", "uid"].iter().all(|it| !text(&owner[it]).is_empty())
    };
    require(
        owners(new).iter().all(is_whole),
        "metadata.ownerReferences",
        "Invalid value: apiVersion, kind, name and uid must not be empty",
    )?;
    let controllers = owners(new).iter().filter(|owner| owner["controller"] == true).count();
    require(
        controllers <= 1,
        "metadata.ownerReferences",
        "Invalid value: Only one reference can have Controller set to true",
    )
}

fn check_update(new: &Value, old: &Value, kind: &ServedKind) -> Result<(), Problem> {
    let adds = finalizers(new).iter().any(|name| !finalizers(old).contains(name));
    require(
        !(adds && is_terminating(old)),
        "metadata.finalizers",
        "Forbidden: no new finalizers can be added if the object is being deleted",
    )?;
    let mut fixed = vec!["/metadata/uid", "/metadata/deletionTimestamp"];
    if kind.resource() == DEFINITIONS {
        fixed.extend(["/spec/scope", "/spec/names/kind"]);
    }
    let same = |path: &str| {
        require(
            new.pointer(path) == old.pointer(path),
            &path[1..].replace('/', "."),
            "Invalid value: field is immutable",
        )
    };
    fixed.into_iter().try_for_each(same)
}
