//! Strategic merge patches.
//!
//! <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/util/strategicpatch/patch.go>

use serde_json::{Map, Value, json};

use crate::fake::go_types::GoType;
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::values::{items, set, text};

const PATCH: &str = "$patch";
const RETAIN_KEYS: &str = "$retainKeys";
const ELEMENT_ORDER: &str = "$setElementOrder/";
const DELETE_FROM: &str = "$deleteFromPrimitiveList/";

pub(in crate::fake) fn strategic_merge(
    of: GoType,
    live: &mut Value,
    patch: &Value,
) -> ApiResult<()> {
    let Some(members) = patch.as_object() else {
        return Err(Refusal::new(400, "the patch is not a JSON object"));
    };
    if let Some(directive) = members.get(PATCH) {
        *live = match text(directive) {
            "replace" => patch.clone(),
            "delete" => json!({}),
            _ => return Err(unknown_directive(directive)),
        };
        set(live, PATCH, None);
        return Ok(());
    }
    retain_keys(live, members)?;
    let orders =
        members.iter().filter_map(|(key, it)| Some((key.strip_prefix(ELEMENT_ORDER)?, it)));
    let orders: Vec<_> = orders.map(|(key, order)| (key, order, live[key].clone())).collect();
    for (key, value) in members {
        if let Some(key) = key.strip_prefix(DELETE_FROM) {
            if let Some(list) = live.get_mut(key).and_then(Value::as_array_mut) {
                list.retain(|it| !items(value).contains(it));
            }
        } else if key != RETAIN_KEYS && !key.starts_with(ELEMENT_ORDER) {
            merge_member(of, live, key, value)?;
        }
    }
    for (key, order, before) in orders {
        let list = List(of.member(key));
        list.check_order(items(&patch[key]), order)?;
        if let Some(merged) = live.get_mut(key).and_then(Value::as_array_mut) {
            *merged = list.ordered(std::mem::take(merged), items(order), items(&before));
        }
    }
    Ok(())
}

fn unknown_directive(directive: &Value) -> Refusal {
    Refusal::new(500, format!("unknown patch type: {directive}"))
}

fn retain_keys(live: &mut Value, patch: &Map<String, Value>) -> ApiResult<()> {
    let Some(kept) = patch.get(RETAIN_KEYS) else { return Ok(()) };
    let is_kept = |key: &String| items(kept).iter().any(|it| it == key);
    let mut set_keys = patch.iter().filter(|(key, it)| !key.starts_with('$') && !it.is_null());
    if !kept.is_array() || !set_keys.all(|(key, _)| is_kept(key)) {
        return Err(Refusal::new(400, "invalid patch format of retainKeys"));
    }
    live.as_object_mut().into_iter().for_each(|it| it.retain(|key, _| is_kept(key)));
    Ok(())
}

fn merge_member(
    parent_type: GoType,
    parent: &mut Value,
    key: &str,
    patch: &Value,
) -> ApiResult<()> {
    let of = parent_type.member(key);
    match (parent.get_mut(key), patch) {
        (Some(Value::Object(_)), Value::Object(_)) | (Some(Value::Array(_)), Value::Array(_))
            if parent_type.is_any() =>
        {
            return Err(Refusal::new(500, format!("unable to find api field for {key:?}")));
        }
        (Some(live @ Value::Object(_)), Value::Object(_)) => {
            if !of.field.is_some_and(|it| it.replaces) {
                return strategic_merge(of, live, patch);
            }
            *live = patch.clone();
        }
        (Some(Value::Array(live)), Value::Array(patch)) => {
            let merges = of.field.is_some_and(|it| it.merges);
            *live = if merges { List(of).merged(live, patch)? } else { patch.clone() };
        }
        _ => set(parent, key, as_new(patch)),
    }
    Ok(())
}

/// A part of a patch that has nothing to merge with, less its nulls and what has a `$patch`.
fn as_new(patch: &Value) -> Option<Value> {
    match patch {
        Value::Null => None,
        Value::Object(members) if members.contains_key(PATCH) => None,
        Value::Object(members) => {
            Some(members.iter().filter_map(|(key, it)| Some((key.clone(), as_new(it)?))).collect())
        }
        Value::Array(items) => Some(items.iter().filter_map(as_new).collect()),
        scalar => Some(scalar.clone()),
    }
}

#[derive(Clone, Copy)]
struct List(GoType);

impl List {
    fn merge_key(self) -> Option<&'static str> {
        self.0.field?.merge_key.as_deref()
    }

    fn id(self, item: &Value) -> &Value {
        self.merge_key().map_or(item, |key| &item[key])
    }

    fn position(self, list: &[Value], item: &Value) -> Option<usize> {
        list.iter().position(|it| self.id(it) == self.id(item))
    }

    fn merged(self, live: &[Value], patch: &[Value]) -> ApiResult<Vec<Value>> {
        let (directives, patch): (Vec<_>, Vec<_>) =
            patch.iter().cloned().partition(|it| it.get(PATCH).is_some());
        let check_key = |item: &Value| match self.merge_key() {
            Some(key) if item.get(key).is_none() => Err(Refusal::new(
                500,
                format!("an item does not contain declared merge key: {key}"),
            )),
            _ => Ok(()),
        };
        let mut live = live.to_vec();
        for item in &directives {
            match text(&item[PATCH]) {
                "replace" => return Ok(patch),
                "delete" => check_key(item)?,
                _ => return Err(unknown_directive(&item[PATCH])),
            }
            live.retain(|it| self.id(it) != self.id(item));
        }
        let mut merged = live.clone();
        for item in &patch {
            check_key(item)?;
            match self.position(&merged, item) {
                Some(at) if item.is_object() => {
                    strategic_merge(self.0.item(), &mut merged[at], item)?;
                }
                Some(_) => {}
                None => merged.push(item.clone()),
            }
        }
        Ok(self.ordered(merged, &patch, &live))
    }

    fn check_order(self, patch: &[Value], order: &Value) -> ApiResult<()> {
        let Some(order) = order.as_array() else {
            return Err(Refusal::new(500, "invalid patch format of setElementOrder"));
        };
        let mut rest = order.iter();
        let mut changed = patch.iter().filter(|it| it.get(PATCH).is_none());
        if order.is_empty() || changed.all(|item| rest.any(|it| self.id(it) == self.id(item))) {
            return Ok(());
        }
        Err(Refusal::new(500, "the order in the patch's list does not match setElementOrder"))
    }

    /// The items in `order` follow it, and the others go before those that they came before.
    fn ordered(self, merged: Vec<Value>, order: &[Value], before: &[Value]) -> Vec<Value> {
        let (mut named, mut others): (Vec<_>, Vec<_>) =
            merged.into_iter().partition(|it| self.position(order, it).is_some());
        named.sort_by_key(|it| self.position(order, it));
        others.sort_by_key(|it| self.position(before, it));
        let mut others = others.into_iter().peekable();
        let mut all = Vec::new();
        for item in named {
            let place = self.position(before, &item);
            all.extend(std::iter::from_fn(|| {
                others.next_if(|it| self.position(before, it) < place)
            }));
            all.push(item);
        }
        all.extend(others);
        all
    }
}
