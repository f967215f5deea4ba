//! Writes a status to one uid.
//!
//! The server ignores a uid in the body of a custom object's status, so the write is a JSON patch
//! that tests it. The patch is made from the last known state, and names that version only where
//! it depends on it, so that it seldom meets other writers.

use std::time::Duration;

use jiff::Timestamp;

use super::Context;
use super::skipping::Intent;
use super::writes::{is_uid_mismatch, with_first_step};
use crate::client::{PatchType, Request, RequestOptions, Verb};
use crate::object::Object;
use crate::{Error, ErrorKind, Result, json};

const TRIES: u32 = 20;
const PAUSE: Duration = Duration::from_millis(5);
/// The server takes 10,000 steps in a patch. Past this many, a map is written whole.
const MAX_STEPS: usize = 1000;

/// What the fields of a patch's `status` mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StatusInput {
    /// RFC 7386.
    Merge,
    /// Each becomes exactly its value.
    Replace,
    /// As `Replace`, but `conditions` merge by type.
    Model,
    /// It has one condition, whose `lastTransitionTime` moves only if its status does.
    Condition,
}

impl Context {
    pub(super) async fn set_status(
        &self,
        status: &str,
        is_model: bool,
        mut options: RequestOptions,
    ) -> Result<Object> {
        json::validate(status)?;
        let status = status.trim_ascii();
        let (meaning, status) = match (options.replace.take(), is_model) {
            (Some(true), true) => (StatusInput::Replace, without_inner_nulls(status)),
            (Some(true), false) => (StatusInput::Replace, status.to_owned()),
            (_, true) => (StatusInput::Model, status.to_owned()),
            (_, false) => (StatusInput::Merge, status.to_owned()),
        };
        self.write_status(&status, meaning, options).await
    }

    pub(super) async fn write_status(
        &self,
        status: &str,
        meaning: StatusInput,
        mut options: RequestOptions,
    ) -> Result<Object> {
        options.subresource = Some("status".into());
        let patch = json::with_member("{}", &["status"], Some(status));
        let send = async |kind| {
            let request = self.request(
                (Verb::Patch, kind),
                Some(self.key()),
                patch.clone(),
                options.clone(),
            )?;
            let baseline = self.baseline(&request, Intent::Status(meaning));
            if let Some(primary) = baseline.unchanged() {
                return Ok(primary);
            }
            let stored = self.converge(&request, self.0.primary.uid(), meaning).await;
            stored.inspect(|it| baseline.note(it))
        };
        self.with_primary_kind(Verb::Patch, &send).await
    }

    /// Any write to a status subresource.
    pub(super) async fn update_status(&self, request: &Request, uid: &str) -> Result<Object> {
        self.converge(request, uid, StatusInput::Merge).await
    }

    async fn converge(&self, request: &Request, uid: &str, meaning: StatusInput) -> Result<Object> {
        let mut base = Some(self.newest_primary()).filter(|it| it.uid() == uid);
        let mut failure = None;
        for tries in 0..TRIES {
            let bound =
                base.as_ref().and_then(|base| bind(request, base, meaning, self.timestamp()));
            if let Some(bound) = bound {
                match self.write(&bound).await {
                    Err(error) if error.is_absence() => {
                        return Err(self.absent_status(request, uid).await);
                    }
                    Err(error) if may_be_stale(&error) => failure = Some(error),
                    outcome => return Object::expected(outcome?),
                }
                tokio::time::sleep((PAUSE * tries).mul_f64(fastrand::f64())).await;
            }
            let current = match self.inspect(request).await? {
                None => return Err(self.absent_status(request, uid).await),
                Some(other) if other.uid() != uid => return Err(self.gone(request, uid)),
                Some(current) => current,
            };
            let is_no_news =
                base.is_some_and(|it| it.resource_version() == current.resource_version());
            let is_the_handlers = request.metadata("resourceVersion").is_some()
                || request.options.patch_type == Some(PatchType::Json);
            if failure.is_some() && (is_no_news || is_the_handlers) {
                break;
            }
            base = Some(current);
        }
        Err(failure.unwrap_or_else(|| request.explain(Error::unavailable("the reply is pruned"))))
    }

    /// A custom kind with no status subresource answers as if the object were gone.
    async fn absent_status(&self, request: &Request, uid: &str) -> Error {
        match self.fetch_primary().await {
            Ok(Some(primary)) if primary.uid() == uid => {
                let error = Error::new(ErrorKind::NotFound, "its CRD has no status subresource");
                request.explain(error.advice("add `subresources: {status: {}}` to each version"))
            }
            Ok(_) => self.gone(request, uid),
            Err(error) => error,
        }
    }
}

/// A step of a JSON patch that fails is a 422 that names no field.
fn may_be_stale(error: &Error) -> bool {
    error.kind() == ErrorKind::Conflict
        || error.status() == Some(422) && error.fields().is_empty()
        || is_uid_mismatch(error)
}

/// `request` for no object but `base`. `None` if that is too pruned to tell what to write.
pub(super) fn bind(
    request: &Request,
    base: &Object,
    meaning: StatusInput,
    now: Timestamp,
) -> Option<Request> {
    let test_uid = step("test", "/metadata/uid", &json::quote(base.uid()));
    let is_merge = request.verb == Verb::Patch
        && request.options.patch_type.unwrap_or_default() == PatchType::Merge
        && request.metadata("resourceVersion").is_none();
    if request.options.patch_type == Some(PatchType::Json) {
        return Some(Request {
            body: with_first_step(&test_uid, &request.body),
            ..request.clone()
        });
    } else if !is_merge {
        let versioned = request.with_metadata("resourceVersion", base.resource_version());
        return Some(versioned.with_metadata("uid", base.uid()));
    }
    let mut plan = Plan { steps: vec![test_uid], needs_version: false, now };
    plan.merge("", &base.json(), &request.body, meaning);
    if plan.needs_version {
        (!base.is_pruned()).then_some(())?;
        plan.steps.push(step(
            "add",
            "/metadata/resourceVersion",
            &json::quote(base.resource_version()),
        ));
    }
    Some(request.to_patch(PatchType::Json, format!("[{}]", plan.steps.join(","))))
}

struct Plan {
    steps: Vec<String>,
    /// Whether a step would do harm if the object has changed.
    needs_version: bool,
    now: Timestamp,
}

impl Plan {
    /// Patches the object at `path`, which is known as `base`.
    fn merge(&mut self, path: &str, base: &str, patch: &str, meaning: StatusInput) {
        for member in json::members(patch) {
            let key = member.key();
            let inner = format!("{path}/{}", key.replace('~', "~0").replace('/', "~1"));
            let old = json::member(base, &key).unwrap_or("null");
            match meaning {
                _ if path.is_empty() => self.merge_value(&inner, old, member.value, meaning),
                StatusInput::Merge => self.merge_value(&inner, old, member.value, meaning),
                StatusInput::Model if key == "conditions" && is_keyed_by_type(member.value) => {
                    self.merge_conditions(&inner, old, member.value);
                }
                StatusInput::Condition => self.set_condition(&inner, old, member.value),
                StatusInput::Model => self.set(&inner, &without_nulls(member.value)),
                StatusInput::Replace => self.set(&inner, member.value),
            }
        }
    }

    fn merge_value(&mut self, path: &str, old: &str, patch: &str, meaning: StatusInput) {
        if !patch.starts_with('{') {
            return self.set(path, patch);
        }
        let is_large = self.steps.len() + json::members(patch).count() > MAX_STEPS;
        if meaning == StatusInput::Merge && is_large {
            self.needs_version = true;
            return self.set(path, &merged(old, patch));
        }
        if !old.starts_with('{') {
            self.needs_version = true;
            self.set(path, "{}");
        }
        self.merge(path, old, patch, meaning);
    }

    fn merge_conditions(&mut self, path: &str, old: &str, conditions: &str) {
        let type_of = |condition| json::member(condition, "type").unwrap_or_default();
        let mut has_list = old.starts_with('[');
        for condition in json::elements(conditions) {
            let known =
                json::elements(old).position(|it| json::same(type_of(it), type_of(condition)));
            if let Some(at) = known {
                self.steps.push(step("test", &format!("{path}/{at}/type"), type_of(condition)));
                self.merge(&format!("{path}/{at}"), "{}", condition, StatusInput::Replace);
                continue;
            }
            self.needs_version = true;
            if !std::mem::replace(&mut has_list, true) {
                self.set(path, "[]");
            }
            self.set(&format!("{path}/-"), &without_nulls(condition));
        }
    }

    fn set_condition(&mut self, path: &str, old: &str, conditions: &str) {
        let condition = json::elements(conditions).next().unwrap_or_default();
        let field = |of, name| json::member(of, name).filter(|it| *it != "null");
        let mut known = json::elements(old).enumerate();
        let known = known.find(|(_, it)| field(it, "type") == field(condition, "type"));
        let status = known.and_then(|(at, it)| Some((at, field(it, "status")?)));
        // Whether the time moves depends on it.
        match status {
            Some((at, status)) => {
                self.steps.push(step("test", &format!("{path}/{at}/status"), status))
            }
            None => self.needs_version = true,
        }
        let has_time = known.is_some_and(|(_, it)| field(it, "lastTransitionTime").is_some());
        let stays = has_time && status.map(|(_, it)| it) == field(condition, "status");
        let now = json::quote(&format!("{:.0}", self.now));
        let timed =
            json::with_member(condition, &["lastTransitionTime"], (!stays).then_some(&*now));
        self.merge_conditions(path, old, &format!("[{timed}]"));
    }

    /// Null removes the field. It is added first, as removing one that is absent fails.
    fn set(&mut self, path: &str, value: &str) {
        self.steps.push(step("add", path, value));
        if value == "null" {
            self.steps.push(format!(r#"{{"op":"remove","path":{}}}"#, json::quote(path)));
        }
    }
}

fn step(operation: &str, path: &str, value: &str) -> String {
    format!(r#"{{"op":"{operation}","path":{},"value":{value}}}"#, json::quote(path))
}

fn is_keyed_by_type(conditions: &str) -> bool {
    conditions == "null"
        || conditions.starts_with('[')
            && json::elements(conditions).all(|it| json::string_at(it, &["type"]).is_some())
}

fn without_nulls(value: &str) -> String {
    json::without_members(value, &|it| it.value == "null")
}

/// A null at the top says to clear a field. Below that, it is simply not there.
fn without_inner_nulls(status: &str) -> String {
    let fields =
        json::members(status).map(|it| [it.quoted_key, ":", &without_nulls(it.value)].concat());
    format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
}

/// RFC 7386, on text.
fn merged(old: &str, patch: &str) -> String {
    if !patch.starts_with('{') {
        return patch.to_owned();
    }
    let mut all: std::collections::BTreeMap<_, _> =
        json::members(old).map(|it| (it.key(), it.value.to_owned())).collect();
    for member in json::members(patch) {
        let before = all.remove(&member.key()).unwrap_or_default();
        all.extend((member.value != "null").then(|| (member.key(), merged(&before, member.value))));
    }
    let fields = all.iter().map(|(key, value)| [&json::quote(key), ":", value].concat());
    format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The status after the plan for `known` meets `stored`, and whether it names a version.
    fn written(
        known: &Value,
        stored: &Value,
        status: &Value,
        meaning: StatusInput,
    ) -> (Value, bool) {
        let mut plan = Plan { steps: Vec::new(), needs_version: false, now: Timestamp::now() };
        let [known, patch] = [known, status].map(|it| json!({ "status": it }).to_string());
        plan.merge("", &known, &patch, meaning);
        let steps: json_patch::Patch =
            serde_json::from_str(&format!("[{}]", plan.steps.join(","))).unwrap();
        let mut object = json!({ "status": stored });
        json_patch::patch(&mut object, &steps).unwrap();
        (object["status"].take(), plan.needs_version)
    }

    #[test]
    fn a_merge_keeps_what_others_wrote_since_and_needs_no_version() {
        let known = json!({ "a": { "x": 1 } });
        let stored = json!({ "a": { "x": 1, "y": 2 }, "b": 3 });
        let patch = json!({ "a": { "x": null, "a/~b": 4 }, "absent": null });
        let expected = json!({ "a": { "y": 2, "a/~b": 4 }, "b": 3 });
        assert_eq!(written(&known, &stored, &patch, StatusInput::Merge), (expected, false));
    }

    #[test]
    fn a_map_that_is_new_or_large_is_written_at_one_version() {
        let new = json!({ "a": { "x": 1 } });
        assert_eq!(written(&Value::Null, &Value::Null, &new, StatusInput::Merge), (new, true));
        let known = json!({ "a": { "kept": 1 } });
        let mut large =
            json!({ "a": Value::from_iter((0..20_000).map(|it| (it.to_string(), it))) });
        let (status, needs_version) = written(&known, &known, &large, StatusInput::Merge);
        large["a"]["kept"] = 1.into();
        assert!(status == large && needs_version);
    }

    #[test]
    fn a_model_sets_its_fields_and_merges_conditions_by_type() {
        let known = json!({
            "error": "x", "sizes": { "a": 1 }, "other": 1,
            "conditions": [{ "type": "A", "status": "True" }, { "type": "B", "reason": "r", "at": 1 }],
        });
        let model = json!({
            "error": null, "sizes": { "b": 2 },
            "conditions": [{ "type": "B", "reason": null }, { "type": "C", "reason": null }],
        });
        let expected = json!({
            "sizes": { "b": 2 }, "other": 1,
            "conditions": [{ "type": "A", "status": "True" }, { "type": "B", "at": 1 }, { "type": "C" }],
        });
        assert_eq!(written(&known, &known, &model, StatusInput::Model).0, expected);
    }
}
