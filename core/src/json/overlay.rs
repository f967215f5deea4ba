//! Carries the changes made to a partial model over to the whole object.
//!
//! No field that the model hides is lost or moved: where that is not certain, the write is refused.

use super::compare::{Place, at_place, by_key, is_empty, missing_from, same};
use super::pairing::{Item, pair};
use super::{elements, member_at, members};
use crate::{Error, Result};

/// `stored` with the changes from `known` to `changed`.
///
/// `known` is what a model makes of `stored`. Whatever it lacks survives, unless it lay in
/// something that was removed. The depth of recursion is that of the model.
pub(crate) fn overlay(stored: &str, known: &str, changed: &str) -> Result<String> {
    overlay_at(stored.trim(), known.trim(), changed.trim(), &Place::default())
}

/// As [`overlay`], for a body that may come from any of several models, or from none.
///
/// `None` if it comes from none, as it has what they hide.
pub(crate) fn overlay_any(stored: &str, knowns: &[String], body: &str) -> Result<Option<String>> {
    let mut merged: Option<String> = None;
    for known in knowns {
        let mut hidden = missing_from(stored, known);
        // Anyone may add these to a model, so they say nothing of where the body is from.
        let names: [&[&str]; 5] = [
            &["apiVersion"],
            &["kind"],
            &["metadata", "name"],
            &["metadata", "namespace"],
            &["metadata", "resourceVersion"],
        ];
        hidden.retain(|(place, _)| !names.iter().any(|it| place.is_under(it)));
        let (shown, lacked): (Vec<_>, Vec<_>) =
            hidden.iter().partition(|(place, _)| at_place(body, place).is_some());
        let stamp = ["metadata", "creationTimestamp"];
        let hides_stamp = member_at(known, &stamp).is_none();
        if lacked.is_empty() || hides_stamp && member_at(body, &stamp).is_some() {
            continue;
        } else if !hides_stamp && !shown.is_empty() {
            return Err(Error::invalid(format!(
                "the body lacks {}, which a decode function strips, and it is not certain whether that is meant",
                lacked[0].0
            ))
            .advice("use modify, and edit the body in place"));
        }
        let result = overlay(stored, known, body)?;
        if merged.as_ref().is_some_and(|other| !same(other, &result)) {
            return Err(Error::invalid(
                "it is not certain which of several decode functions made the body",
            )
            .advice("use modify, and edit the body in place"));
        }
        merged = Some(result);
    }
    Ok(merged)
}

/// Refuses a typed patch that has fields at their defaults. `explicit` is `full` without those.
pub(crate) fn unset_or_default(full: &str, explicit: &str) -> Result<()> {
    let defaults = missing_from(full, explicit).into_iter().filter(|(place, value)| {
        // An empty map changes nothing, but an empty list replaces what is stored.
        !["apiVersion", "kind"].contains(&&*place.to_string()) && !is_empty_map(value)
    });
    let places: Vec<_> = defaults.map(|(place, _)| place.to_string()).collect();
    if places.is_empty() { Ok(()) } else { Err(ambiguous_default(&places.join(", "))) }
}

fn is_empty_map(value: &str) -> bool {
    value.starts_with('{') && members(value).all(|it| it.value == "null" || is_empty_map(it.value))
}

fn ambiguous_default(place: &str) -> Error {
    Error::invalid(format!("the model cannot tell whether {place} is unset or set to its default"))
        .advice("make it nullable, with null as its default")
}

fn overlay_at(stored: &str, known: &str, changed: &str, place: &Place) -> Result<String> {
    let all_are = |opening| [stored, known, changed].iter().all(|it| it.starts_with(opening));
    if stored == known {
        Ok(if same(known, changed) { stored } else { changed }.to_owned())
    } else if all_are('{') {
        overlay_members(stored, known, changed, place)
    } else if all_are('[') {
        overlay_items(stored, known, changed, place)
    } else {
        Ok(if same(known, changed) { stored } else { changed }.to_owned())
    }
}

fn overlay_members(stored: &str, known: &str, changed: &str, place: &Place) -> Result<String> {
    let [was, before, after] = [stored, known, changed].map(by_key);
    let mut merged = Vec::new();
    for member in members(stored) {
        let key = member.key();
        let value = match (before.get(&key), after.get(&key)) {
            (_, Some(_)) if member.value == "null" => continue,
            (Some(known), Some(changed)) => {
                overlay_at(member.value, known, changed, &place.key(&key))?
            }
            (Some(_), None) => continue,
            (None, Some(changed)) if changed.starts_with('{') && member.value.starts_with('{') => {
                overlay_members(member.value, "{}", changed, &place.key(&key))?
            }
            (None, Some(changed)) => (*changed).to_owned(),
            (None, None) => member.value.to_owned(),
        };
        merged.push([member.quoted_key, ":", &value].concat());
    }
    for member in members(changed).filter(|it| it.value != "null" && !was.contains_key(&it.key())) {
        let value = match before.get(&member.key()) {
            Some(default) => over_default(default, member.value, &place.key(&member.key()))?,
            None => Some(member.value.to_owned()),
        };
        merged.extend(value.map(|value| [member.quoted_key, ":", &value].concat()));
    }
    Ok(format!("{{{}}}", merged.join(",")))
}

/// What to write for a field that the stored object lacks, and that the model filled in.
fn over_default(default: &str, changed: &str, place: &Place) -> Result<Option<String>> {
    if default.starts_with('{') && changed.starts_with('{') {
        Ok(Some(overlay_members("{}", default, changed, place)?).filter(|it| it != "{}"))
    } else if !same(default, changed) {
        Ok(Some(changed.to_owned()))
    } else if is_empty(changed) {
        Ok(None)
    } else {
        Err(ambiguous_default(&place.to_string()))
    }
}

fn overlay_items(stored: &str, known: &str, changed: &str, place: &Place) -> Result<String> {
    let old: Vec<_> = elements(stored)
        .zip(elements(known))
        .map(|(stored, known)| Item { stored, known })
        .collect();
    let items: Vec<_> = elements(changed).collect();
    let is_parallel = elements(stored).count() == elements(known).count();
    let is_plain = elements(stored).all(|it| !it.starts_with(['{', '[']));
    let origins = match same(known, changed) {
        true if is_plain || !is_parallel => return Ok(stored.to_owned()),
        false if is_plain => return Ok(changed.to_owned()),
        true => Some((0..items.len()).map(Some).collect()),
        false => pair(&old, &items).filter(|_| is_parallel),
    };
    let origins: Vec<_> = origins.ok_or_else(|| {
        Error::invalid(format!(
            "the items of {place} have fields that the model lacks, and after this change it is \
             not certain which item is which"
        ))
        .advice(
            "add those fields to the model, remove and add in two writes, or write without a model",
        )
    })?;
    let merged = items.iter().zip(origins).enumerate().map(|(at, (item, origin))| match origin {
        Some(origin) => overlay_at(old[origin].stored, old[origin].known, item, &place.item(at)),
        None => Ok((*item).to_owned()),
    });
    Ok(format!("[{}]", merged.collect::<Result<Vec<_>>>()?.join(",")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unknown_fields_survive_a_change_a_removal_and_an_addition() {
        let stored = r#"{"big":9007199254740993,"spec":{"a":1,"b":2,"x":{"y":1}}}"#;
        let known = r#"{"spec":{"a":1,"b":2,"d":[],"e":null}}"#;
        let changed = r#"{"spec":{"a":5,"c":3,"d":[],"e":null}}"#;
        let merged = r#"{"big":9007199254740993,"spec":{"a":5,"x":{"y":1},"c":3}}"#;
        assert_eq!(overlay(stored, known, changed).unwrap(), merged);
    }

    #[test]
    fn a_field_that_is_set_inside_a_hidden_map_leaves_the_rest_of_it() {
        let stored = r#"{"metadata":{"name":"a","labels":{"x":"1"}},"data":1,"size":1}"#;
        let changed = r#"{"metadata":{"name":"a","labels":{"y":"2"}},"data":2,"size":{}}"#;
        let merged = r#"{"metadata":{"name":"a","labels":{"x":"1","y":"2"}},"data":2,"size":{}}"#;
        assert_eq!(overlay(stored, r#"{"data":1}"#, changed).unwrap(), merged);
    }

    #[test]
    fn items_keep_their_unknown_fields_when_they_move_or_change() {
        let stored = r#"[{"name":"a","v":1,"x":1},{"name":"b","v":1,"x":2},{"name":"c","x":3}]"#;
        let known = r#"[{"name":"a","v":1},{"name":"b","v":1},{"name":"c"}]"#;
        let changed = r#"[{"name":"b","v":2},{"name":"a","v":1}]"#;
        let merged = r#"[{"name":"b","v":2,"x":2},{"name":"a","v":1,"x":1}]"#;
        assert_eq!(overlay(stored, known, changed).unwrap(), merged);
    }

    #[test]
    fn a_mount_keeps_its_fields_at_another_path() {
        let stored =
            r#"[{"name":"v","mountPath":"/a","readOnly":true},{"name":"v","mountPath":"/b"}]"#;
        let known = r#"[{"name":"v","mountPath":"/a"},{"name":"v","mountPath":"/b"}]"#;
        let merged = overlay(stored, known, &known.replace("/a", "/c"));
        assert_eq!(merged.unwrap(), stored.replace("/a", "/c"));
    }

    #[test]
    fn an_item_that_may_be_either_of_two_is_refused() {
        let stored = r#"{"rules":[{"host":"admin","to":1},{"host":"www","to":2}]}"#;
        let known = r#"{"rules":[{"host":"admin"},{"host":"www"}]}"#;
        let error = overlay(stored, known, r#"{"rules":[{"host":"shop"}]}"#).unwrap_err();
        assert!(error.to_string().contains("the items of rules"), "{error}");
    }

    #[test]
    fn a_default_that_the_stored_object_lacks_is_refused_unless_it_changed() {
        let known = r#"{"l":[{"name":"a","s":{"escalate":false}}]}"#;
        let stored = r#"{"l":[{"name":"a"}]}"#;
        let error = overlay(stored, known, known).unwrap_err();
        assert!(error.to_string().contains("whether l[0].s.escalate is unset"), "{error}");
        let changed = known.replace("false", "true");
        assert_eq!(overlay(stored, known, &changed).unwrap(), changed);
    }

    #[test]
    fn a_typed_patch_may_hold_no_default_that_changes_anything() {
        let explicit = r#"{"spec":{"image":"a"}}"#;
        assert!(unset_or_default(r#"{"kind":"K","spec":{"image":"a","m":{}}}"#, explicit).is_ok());
        let error =
            unset_or_default(r#"{"spec":{"image":"a","n":0,"l":[]}}"#, explicit).unwrap_err();
        assert!(error.to_string().contains("whether spec.n, spec.l is unset"), "{error}");
    }
}
