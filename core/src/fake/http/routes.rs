//! Sends each request to the part of the fake that answers it.

use std::ops::ControlFlow;
use std::sync::Arc;

use http::header::USER_AGENT;
use http::request::Parts;
use serde_json::Value;

use super::reading::ReadScope;
use super::request::{ApiRequest, resource_path};
use super::staged::{Staged, is_staged};
use super::{Caller, ReplyBody, access, discovery, faults, scale, whole};
use crate::fake::fields::Manager;
use crate::fake::kinds::{self, DEFINITIONS, ServedKind};
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::store::{DeleteOptions, ObjectRef, WriteOptions, WriteVerb};
use crate::fake::values::{items, text};
use crate::fake::{FakeServer, State};

const RECORDED: usize = 100_000;

pub(super) async fn answer(
    server: &Arc<FakeServer>,
    caller: &Arc<Caller>,
    head: &Parts,
    bytes: &[u8],
    warnings: &mut Vec<String>,
) -> ApiResult<(u16, ReplyBody)> {
    let user = access::user_of(&server.state.lock().store, caller, head)?;
    let Some((api_version, rest)) = resource_path(head) else {
        if head.method != "GET" {
            return Err(Refusal::no_method());
        }
        return discovery::document(&server.state.lock().store.kinds, head)
            .map(|it| (200, whole(&it)));
    };
    if api_version == access::REVIEWS && head.method == "POST" {
        let review = access::review(&server.state.lock().store, &user, &rest.join("/"), bytes)?;
        return Ok((201, whole(&review)));
    }
    let begun = server.update(|state| {
        let request = ApiRequest::parse(&state.store.kinds, (&api_version, &rest), head, bytes)?;
        let is_served = check_subresource(&request);
        warnings.extend(request.target.kind.deprecation.clone().filter(|_| is_served.is_ok()));
        let allowed = access::authorize(&state.store, &user, &request)
            .and_then(|()| faults::spring(&mut state.faults, &request))
            .and(is_served);
        if allowed.is_ok() && is_staged(&state.store, &user, &request) {
            return Ok(ControlFlow::Continue(request));
        }
        let outcome = allowed.and_then(|()| serve(server, caller, state, &request, warnings));
        state.store.run_controllers();
        record(state, &request, outcome).map(ControlFlow::Break)
    });
    let request = match begun? {
        ControlFlow::Break(reply) => return Ok(reply),
        ControlFlow::Continue(request) => request,
    };
    let outcome = Staged { server, user: &user, request: &request, warnings }.answer().await;
    let (code, value) = record(&mut server.state.lock(), &request, outcome)?;
    Ok((code, whole(&value)))
}

fn record<T>(
    state: &mut State,
    request: &ApiRequest<'_>,
    outcome: ApiResult<(u16, T)>,
) -> ApiResult<(u16, T)> {
    if state.requests.len() >= RECORDED {
        state.requests.pop_front();
    }
    state.requests.push_back(request.record(outcome.as_ref().map_or_else(|it| it.code, |it| it.0)));
    outcome
}

fn check_subresource(request: &ApiRequest<'_>) -> ApiResult<()> {
    let ObjectRef { kind, name, .. } = &request.target;
    let is_edit = ["get", "update", "patch"].contains(&request.verb);
    let is_served = match request.subresource.as_deref() {
        None => true,
        Some("status") => kind.has_status && is_edit,
        Some("scale") => scale::has_scale(kind) && is_edit,
        Some("eviction") => kind.is_one_of(&["Pod"]) && request.verb == "create",
        Some(other) => return Err(Refusal::unimplemented(format!("the {other} subresource"))),
    };
    is_served.then_some(()).ok_or_else(|| Refusal::not_found(kind, name))
}

fn serve(
    server: &Arc<FakeServer>,
    caller: &Arc<Caller>,
    state: &mut State,
    request: &ApiRequest<'_>,
    warnings: &mut Vec<String>,
) -> ApiResult<(u16, ReplyBody)> {
    let ApiRequest { verb, target, .. } = request;
    let reading = ReadScope::of(request)?;
    let store = &mut state.store;
    let (code, value) = match *verb {
        "watch" => return Ok((200, reading.watch(server, caller, state, request)?)),
        "list" => return Ok((200, whole(&reading.list(store, request)?))),
        "get" => (200, store.get(target)?),
        "delete" => (200, store.delete(target, &delete_options(request)?)?),
        "deletecollection" => {
            let list = reading.list(store, request)?;
            let options = delete_options(request)?;
            for name in items(&list["items"]).iter().map(|item| text(&item["metadata"]["name"])) {
                store.delete(&ObjectRef { name: name.into(), ..target.clone() }, &options)?;
            }
            return Ok((200, whole(&list)));
        }
        _ => {
            let (write, body, options) = write_of(request)?;
            let found = store.get(target);
            let unknown = if ignores_unknown(request) { &mut Vec::new() } else { &mut *warnings };
            let proposal = store.propose(found, target.clone(), write, body, &options, unknown)?;
            let (stored, is_new) = store.save(proposal, &options)?;
            warnings.extend(kind_warnings(&target.kind, &stored));
            (if is_new { 201 } else { 200 }, stored)
        }
    };
    Ok((code, whole(&if value["kind"] == "Status" { value } else { reading.present(&value) })))
}

pub(super) fn kind_warnings(kind: &ServedKind, stored: &Value) -> Vec<String> {
    if kind.resource() == DEFINITIONS {
        kinds::warnings(stored, items(&stored["spec"]["versions"]))
    } else {
        kind.warnings.lock().clone()
    }
}

pub(super) fn write_of(request: &ApiRequest<'_>) -> ApiResult<(WriteVerb, Value, WriteOptions)> {
    let body = request.body()?;
    let force = request.flag("force");
    let write = match (request.verb, request.media_type()) {
        ("create", _) => WriteVerb::Create,
        ("update", _) => WriteVerb::Replace,
        (_, "application/apply-patch+yaml") if request.parameter("fieldManager").is_none() => {
            return Err(Refusal::new(
                422,
                "fieldManager: Required value: is required for apply patch",
            ));
        }
        (_, "application/apply-patch+yaml") => WriteVerb::Apply { force },
        _ if force => {
            return Err(Refusal::new(
                422,
                "force: Forbidden: may not be specified for non-apply patch",
            ));
        }
        (_, "application/json-patch+json") => WriteVerb::JsonPatch,
        _ if !body.is_object() => return Err(Refusal::new(400, "the patch is not a JSON object")),
        (_, "application/merge-patch+json") => WriteVerb::MergePatch,
        (_, "application/strategic-merge-patch+json") if request.target.kind.schema.is_none() => {
            WriteVerb::StrategicPatch
        }
        (_, other) => {
            return Err(Refusal::new(
                415,
                format!("the body of the request was in an unknown format: {other}"),
            ));
        }
    };
    let agent = request.header(USER_AGENT).split('/').next().filter(|name| !name.is_empty());
    let manager = Manager {
        name: request.parameter("fieldManager").or(agent).unwrap_or("unknown").into(),
        applies: matches!(write, WriteVerb::Apply { .. }),
        on_status: request.subresource.as_deref() == Some("status"),
    };
    let strict = match request.parameter("fieldValidation") {
        None | Some("Ignore" | "Warn") => false,
        Some("Strict") => true,
        Some(other) => {
            return Err(Refusal::new(
                422,
                format!("fieldValidation: Unsupported value: {other:?}"),
            ));
        }
    };
    let options = WriteOptions { manager, dry_run: is_dry_run(request)?, strict, as_saved: false };
    Ok((write, body, options))
}

pub(super) fn ignores_unknown(request: &ApiRequest<'_>) -> bool {
    request.parameter("fieldValidation") == Some("Ignore")
}

pub(super) fn is_dry_run(request: &ApiRequest<'_>) -> ApiResult<bool> {
    match request.parameter("dryRun") {
        None | Some("All") => Ok(request.flag("dryRun")),
        Some(other) => Err(Refusal::new(422, format!("dryRun: Unsupported value: {other:?}"))),
    }
}

/// From the body if there is one, else from the query.
pub(super) fn delete_options(request: &ApiRequest<'_>) -> ApiResult<DeleteOptions> {
    match request.body()? {
        Value::Null => Ok(DeleteOptions {
            propagation_policy: request.parameter("propagationPolicy").map(String::from),
            orphan_dependents: request
                .parameter("orphanDependents")
                .map(|_| request.flag("orphanDependents")),
            dry_run: is_dry_run(request)?.then(|| vec!["All".into()]),
            preconditions: Value::Null,
        }),
        body => serde_json::from_value(body)
            .map_err(|_| Refusal::new(400, "the body is not DeleteOptions")),
    }
}
