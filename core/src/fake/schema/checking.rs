//! Whether a value fits a schema.
//!
//! <https://github.com/kubernetes/apiextensions-apiserver/blob/v0.34.0/pkg/apiserver/validation/validation.go>

use std::collections::BTreeSet;

use serde_json::Value;

use super::{
    Problem, earlier_item, formats, is_same_item, is_unordered, join, of_member, patterns,
};
use crate::fake::values::{items, text};

pub(in crate::fake) fn check(value: &Value, schema: &Value, path: &str) -> Result<(), Problem> {
    check_change(value, None, schema, path)
}

/// A value that stays as it was may break a rule that was added later.
/// <https://github.com/kubernetes/apiextensions-apiserver/blob/v0.34.0/pkg/apiserver/validation/ratcheting.go>
pub(in crate::fake) fn check_change(
    value: &Value,
    old: Option<&Value>,
    schema: &Value,
    path: &str,
) -> Result<(), Problem> {
    if old == Some(value) || value.is_null() && schema["nullable"] == true {
        return Ok(());
    }
    let fail = |problem: String| Err((path.to_owned(), problem));
    let fits = match text(&schema["type"]) {
        "object" => value.is_object(),
        "array" => value.is_array(),
        "string" => value.is_string(),
        "boolean" => value.is_boolean(),
        "number" => value.is_number(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        _ => schema["x-kubernetes-int-or-string"] != true || value.is_string() || value.is_i64(),
    };
    if !fits {
        return fail(format!(
            "Invalid value: must be of type {}",
            schema["type"].as_str().unwrap_or("integer or string")
        ));
    }
    if schema["enum"].as_array().is_some_and(|allowed| !allowed.contains(value)) {
        return fail(format!("Unsupported value: supported values: {}", schema["enum"]));
    }
    let pattern = schema["pattern"].as_str().and_then(patterns::compiled);
    if pattern.zip(value.as_str()).is_some_and(|(pattern, it)| !pattern.is_match(it)) {
        return fail(format!(
            "Invalid value: {value}: should match '{}'",
            text(&schema["pattern"])
        ));
    }
    if let Some(format) = schema["format"].as_str().filter(|it| !formats::allows(it, value)) {
        return fail(format!("Invalid value: {value}: must be of type {format}"));
    }
    let (size, [least, most]) = match value {
        Value::String(text) => (Some(text.chars().count() as f64), ["minLength", "maxLength"]),
        Value::Array(items) => (Some(items.len() as f64), ["minItems", "maxItems"]),
        Value::Object(members) => (Some(members.len() as f64), ["minProperties", "maxProperties"]),
        other => (other.as_f64(), ["minimum", "maximum"]),
    };
    for (name, exclusive, sign) in
        [(least, "exclusiveMinimum", 1.0), (most, "exclusiveMaximum", -1.0)]
    {
        let room = size.zip(schema[name].as_f64()).map(|(size, bound)| (size - bound) * sign);
        if room.is_some_and(|room| room < 0.0 || room == 0.0 && schema[exclusive] == true) {
            return fail(format!("Invalid value: its {name} is {}", schema[name]));
        }
    }
    let quotient = value.as_f64().zip(schema["multipleOf"].as_f64()).map(|(it, step)| it / step);
    if quotient.is_some_and(|it| (it - it.round()).abs() > 1e-9) {
        return fail(format!("Invalid value: should be a multiple of {}", schema["multipleOf"]));
    }
    if let Some(keyword) = unmet_combination(value, schema) {
        return fail(format!("Invalid value: it does not satisfy {keyword}"));
    }
    let had_none = |_: &usize| old.is_none_or(|it| repeated_item(items(it), schema).is_none());
    if let Some(at) = repeated_item(items(value), schema).filter(had_none) {
        return Err((format!("{path}[{at}]"), format!("Duplicate value: {}", value[at])));
    }
    if let Some(key) =
        items(&schema["required"]).iter().map(text).find(|key| value.get(key).is_none())
    {
        return Err((join(path, key), "Required value".into()));
    }
    for (key, member) in value.as_object().into_iter().flatten() {
        let Some(inner) = of_member(schema, key) else { continue };
        check_change(member, old.and_then(|it| it.get(key)), inner, &join(path, key))?;
    }
    let mut each = items(value).iter().enumerate();
    each.try_for_each(|(at, item)| {
        check_change(
            item,
            earlier_item(item, old, schema),
            &schema["items"],
            &format!("{path}[{at}]"),
        )
    })
}

fn unmet_combination(value: &Value, schema: &Value) -> Option<&'static str> {
    let fits = |inner: &&Value| check(value, inner, "").is_ok();
    ["allOf", "anyOf", "oneOf", "not"].into_iter().find(|keyword| {
        let Some(inner) = schema.get(keyword) else { return false };
        let branches = inner.as_array().map_or(std::slice::from_ref(inner), Vec::as_slice);
        // Without its unchecked keywords, a branch fits values that it should not.
        let is_exact = branches.iter().all(|it| unchecked(it).is_empty());
        let fitting = branches.iter().filter(fits).count();
        match *keyword {
            "allOf" => fitting < branches.len(),
            "not" => fitting > 0 && is_exact,
            "oneOf" if is_exact => fitting != 1,
            _ => fitting == 0,
        }
    })
}

/// The place of an item whose key, in a set or a keyed list, an earlier one has.
fn repeated_item(list: &[Value], schema: &Value) -> Option<usize> {
    is_unordered(schema).then_some(())?;
    (0..list.len()).find(|at| list[..*at].iter().any(|it| is_same_item(it, &list[*at], schema)))
}

/// What a schema demands, at any depth, and [`check`] ignores.
pub(in crate::fake) fn unchecked(schema: &Value) -> BTreeSet<String> {
    let members = schema["properties"].as_object().into_iter().flat_map(|it| it.values());
    let inner = members
        .chain(["items", "additionalProperties", "not"].into_iter().filter_map(|it| schema.get(it)))
        .chain(["allOf", "anyOf", "oneOf"].into_iter().flat_map(|it| items(&schema[it])));
    let pattern = schema["pattern"].as_str().filter(|it| patterns::compiled(it).is_none());
    let format = schema["format"].as_str().filter(|it| formats::is_unchecked(it));
    let own = [pattern.map(|it| format!("pattern {it}")), format.map(|it| format!("format {it}"))];
    own.into_iter().flatten().chain(inner.flat_map(unchecked)).collect()
}
