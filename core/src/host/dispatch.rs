//! Written by `make bindings` from the declarations in core/src. Do not edit.

#![allow(unused_variables, unreachable_code, clippy::all)]

use std::sync::Arc;

use super::api;
use super::arguments::{Argument, Arguments, Dialect};
use super::operation::Pending;
use super::value::{Target, Value};
use crate::{Error, Result};

impl Target for api::Check {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "fake" => { self.fake()?.into() }
            "operator_cluster" => { self.operator_cluster()?.into() }
            "user_cluster" => { self.user_cluster()?.into() }
            "logs_failures" => { self.logs_failures().into() }
            "run" => { Pending::new(async move { self.run().await }).into() }
            _ => return Err(Error::invalid(format!("a Check has no call {method}"))),
        })
    }
}

impl Target for api::Cluster {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "home" => { self.home().into() }
            "health" => { self.health().into() }
            "not_live_reasons" => { self.not_live_reasons().into() }
            "not_ready_reasons" => { self.not_ready_reasons().into() }
            "explain" => { self.explain().into() }
            "metrics" => { self.metrics().into() }
            "watch" => { let r#kind = given.take("kind")?; let r#options = given.take("options")?; self.watch(r#kind, r#options)?.into() }
            "resource" => { let r#kind = given.take("kind")?; let r#namespace = given.take("namespace")?; self.resource(r#kind, r#namespace).into() }
            "queue" => { let r#name = given.take("name")?; let r#options = given.take("options")?; self.queue(r#name, r#options)?.into() }
            "controller" => { let r#primary = given.take("primary")?; let r#filter = given.take("filter")?; let r#options = given.take("options")?; self.controller(r#primary, r#filter, r#options)?.into() }
            "run" => { let r#services = given.take("services")?; let r#options = given.take("options")?; self.run(r#services, r#options)?.into() }
            "run_hosted" => { let r#services = given.take("services")?; let r#injected = given.take("injected")?; let r#options = given.take("options")?; self.run_hosted(r#services, r#injected, r#options)?.into() }
            "lease_changed" => { let r#seen = given.take("seen")?; Pending::new(async move { Ok(self.lease_changed(r#seen).await) }).into() }
            "leader" => { let r#lease = given.take("lease")?; let r#options = given.take("options")?; self.leader(r#lease, r#options)?.into() }
            "close" => { self.close().into() }
            "is_describing" => { self.is_describing().into() }
            "define" => { let r#version = given.take("version")?; self.define(r#version)?.into() }
            _ => return Err(Error::invalid(format!("a Cluster has no call {method}"))),
        })
    }
}

impl Target for api::Service {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            _ => return Err(Error::invalid(format!("a Service has no call {method}"))),
        })
    }
}

impl Target for api::Leadership {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "won" => { Pending::new(async move { self.won().await }).into() }
            "is_leading" => { self.is_leading().into() }
            "lost" => { Pending::new(async move { self.lost().await }).into() }
            "release" => { Pending::new(async move { Ok(self.release().await) }).into() }
            _ => return Err(Error::invalid(format!("a Leadership has no call {method}"))),
        })
    }
}

impl Target for api::Invocation {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "exit_code" => { self.exit_code().into() }
            "program_file" => { self.program_file().into() }
            "program_function" => { self.program_function().into() }
            "prints_manifests" => { self.prints_manifests().into() }
            "chooses_logs" => { self.chooses_logs().into() }
            "shows_level" => { let r#level = given.take("level")?; self.shows_level(r#level).into() }
            "write_log" => { let r#level = given.take("level")?; let r#message = given.take("message")?; let r#fields = given.take("fields")?; let r#trace = given.take("trace")?; self.write_log(r#level, r#message, r#fields, r#trace).into() }
            "open_cluster" => { self.open_cluster()?.into() }
            "stop" => { self.stop().into() }
            "overdue" => { Pending::new(async move { self.overdue().await }).into() }
            "finish" => { self.finish()?.into() }
            "close" => { self.close().into() }
            _ => return Err(Error::invalid(format!("a Invocation has no call {method}"))),
        })
    }
}

impl Target for api::Context {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "controller" => { self.controller().into() }
            "id" => { self.id().into() }
            "causes" => { self.causes().into() }
            "latest" => { self.latest().into() }
            "key" => { self.key().into() }
            "attempt" => { self.attempt().into() }
            "is_cancelled" => { self.is_cancelled().into() }
            "failure" => { let r#error_kind = given.take("error_kind")?; self.failure(r#error_kind).into() }
            "apply" => { let r#body = given.take("body")?; let r#options = given.take("options")?; Pending::new(async move { self.apply(r#body, r#options).await }).into() }
            "prune" => { Pending::new(async move { self.prune().await }).into() }
            "keep" => { let r#child = given.take("child")?; self.keep(r#child)?.into() }
            "note_bad_body" => { self.note_bad_body().into() }
            "create" => { let r#body = given.take("body")?; let r#options = given.take("options")?; Pending::new(async move { self.create(r#body, r#options).await }).into() }
            "patch" => { let r#patch = given.take("patch")?; let r#options = given.take("options")?; Pending::new(async move { self.patch(r#patch, r#options).await }).into() }
            "patch_named" => { let r#kind = given.take("kind")?; let r#name = given.take("name")?; let r#patch = given.take("patch")?; let r#options = given.take("options")?; Pending::new(async move { self.patch_named(r#kind, r#name, r#patch, r#options).await }).into() }
            "patch_object" => { let r#target = given.take("target")?; let r#patch = given.take("patch")?; let r#options = given.take("options")?; Pending::new(async move { self.patch_object(r#target, r#patch, r#options).await }).into() }
            "delete_named" => { let r#kind = given.take("kind")?; let r#name = given.take("name")?; let r#options = given.take("options")?; Pending::new(async move { self.delete_named(r#kind, r#name, r#options).await }).into() }
            "delete_object" => { let r#target = given.take("target")?; let r#options = given.take("options")?; Pending::new(async move { self.delete_object(r#target, r#options).await }).into() }
            "status" => { let r#status = given.take("status")?; let r#options = given.take("options")?; Pending::new(async move { self.status(r#status, r#options).await }).into() }
            "condition" => { let r#type = given.take("type")?; let r#status = given.take("status")?; let r#reason = given.take("reason")?; let r#message = given.take("message")?; Pending::new(async move { self.condition(r#type, r#status, r#reason, r#message).await }).into() }
            "get" => { let r#kind = given.take("kind")?; let r#name = given.take("name")?; let r#options = given.take("options")?; Pending::new(async move { self.get(r#kind, r#name, r#options).await }).into() }
            "sleep" => { let r#time = given.take("time")?; Pending::new(async move { self.sleep(r#time).await }).into() }
            "event" => { let r#reason = given.take("reason")?; let r#message = given.take("message")?; let r#type = given.take("type")?; Pending::new(async move { self.event(r#reason, r#message, r#type).await }).into() }
            "span" => { self.span().into() }
            "record_requests" => { self.record_requests().into() }
            "ended_span" => { let r#raised = given.take("raised")?; let r#error_kind = given.take("error_kind")?; let r#public_message = given.take("public_message")?; self.ended_span(r#raised, r#error_kind, r#public_message).into() }
            _ => return Err(Error::invalid(format!("a Context has no call {method}"))),
        })
    }
}

impl Target for api::Controller {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "name" => { self.name().into() }
            "service" => { self.service().into() }
            "reconcile" => { let r#handler = given.take("handler")?; self.reconcile(r#handler)?.into() }
            "add_finalizer" => { let r#name = given.take("name")?; let r#handler = given.take("handler")?; self.add_finalizer(r#name, r#handler)?.into() }
            "every" => { let r#period = given.take("period")?; let r#handler = given.take("handler")?; self.every(r#period, r#handler)?.into() }
            "daemon" => { let r#handler = given.take("handler")?; self.daemon(r#handler)?.into() }
            "owns" => { let r#watch = given.take("watch")?; let r#filter = given.take("filter")?; self.owns(r#watch, r#filter)?.into() }
            "watches" => { let r#watch = given.take("watch")?; let r#index = given.take("index")?; let r#map = given.take("map")?; let r#filter = given.take("filter")?; self.watches(r#watch, r#index, r#map, r#filter)?.into() }
            "needs" => { let r#resource = given.take("resource")?; let r#verbs = given.take("verbs")?; let r#namespace = given.take("namespace")?; self.needs(r#resource, r#verbs, r#namespace)?.into() }
            "enqueue" => { let r#key = given.take("key")?; let r#after = given.take("after")?; self.enqueue(r#key, r#after)?.into() }
            _ => return Err(Error::invalid(format!("a Controller has no call {method}"))),
        })
    }
}

impl Target for api::Webhooks {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "service" => { self.service().into() }
            "route" => { let r#path = given.take("path")?; let r#mutates = given.take("mutates")?; let r#kind = given.take("kind")?; let r#handler = given.take("handler")?; self.route(r#path, r#mutates, r#kind, r#handler)?.into() }
            "convert" => { let r#path = given.take("path")?; let r#kind = given.take("kind")?; let r#handler = given.take("handler")?; self.convert(r#path, r#kind, r#handler)?.into() }
            _ => return Err(Error::invalid(format!("a Webhooks has no call {method}"))),
        })
    }
}

impl Target for api::Calls {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "ready" => { self.ready().into() }
            "take" => { self.take()?.into() }
            "answer_handled" => { let r#id = given.take("id")?; let r#requeue_after = given.take("requeue_after")?; let r#unused = given.take("unused")?; self.answer_handled(r#id, r#requeue_after, r#unused).into() }
            "answer_retry" => { let r#id = given.take("id")?; let r#message = given.take("message")?; let r#after = given.take("after")?; self.answer_retry(r#id, r#message, r#after).into() }
            "answer_permanent" => { let r#id = given.take("id")?; let r#reason = given.take("reason")?; let r#message = given.take("message")?; self.answer_permanent(r#id, r#reason, r#message).into() }
            "answer_misfit" => { let r#id = given.take("id")?; self.answer_misfit(r#id).into() }
            "answer_verdicts" => { let r#id = given.take("id")?; let r#verdicts = given.take("verdicts")?; self.answer_verdicts(r#id, r#verdicts).into() }
            "answer_keys" => { let r#id = given.take("id")?; let r#keys = given.take("keys")?; self.answer_keys(r#id, r#keys).into() }
            "answer_json" => { let r#id = given.take("id")?; let r#text = given.take("text")?; self.answer_json(r#id, r#text).into() }
            "answer_unwritable" => { let r#id = given.take("id")?; let r#cause = given.take("cause")?; self.answer_unwritable(r#id, r#cause).into() }
            "answer_text" => { let r#id = given.take("id")?; let r#text = given.take("text")?; self.answer_text(r#id, r#text).into() }
            "fail" => { let r#id = given.take("id")?; let r#raised = given.take("raised")?; self.fail(r#id, r#raised).into() }
            "pause" => { self.pause().into() }
            "resume" => { self.resume().into() }
            _ => return Err(Error::invalid(format!("a Calls has no call {method}"))),
        })
    }
}

impl Target for api::Groups {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "changed" => { let r#is_read = given.take("is_read")?; self.changed(r#is_read)?.into() }
            "assign" => { let r#groups = given.take("groups")?; self.assign(r#groups).into() }
            "unused" => { self.unused().into() }
            "all" => { self.all().into() }
            "count" => { self.count().into() }
            "has" => { let r#group = given.take("group")?; self.has(r#group).into() }
            "members" => { let r#group = given.take("group")?; self.members(r#group).into() }
            "wait_for_kind" => { self.wait_for_kind().into() }
            "follow" => { self.follow().into() }
            "close" => { self.close().into() }
            _ => return Err(Error::invalid(format!("a Groups has no call {method}"))),
        })
    }
}

impl Target for api::GroupChanges {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "ready" => { let r#timeout = given.take("timeout")?; Pending::new(async move { self.ready(r#timeout).await }).into() }
            "take" => { self.take()?.into() }
            "close" => { self.close().into() }
            _ => return Err(Error::invalid(format!("a GroupChanges has no call {method}"))),
        })
    }
}

impl Target for api::Library {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "new_check" => { let r#sources = given.take("sources")?; let r#operate = given.take("operate")?; let r#scenario = given.take("scenario")?; let r#invariant = given.take("invariant")?; let r#reset_outside = given.take("reset_outside")?; let r#describe_outside = given.take("describe_outside")?; let r#options = given.take("options")?; self.new_check(r#sources, r#operate, r#scenario, r#invariant, r#reset_outside, r#describe_outside, r#options)?.into() }
            "connect" => { let r#options = given.take("options")?; self.connect(r#options)?.into() }
            "invoke" => { let r#language = given.take("language")?; let r#words = given.take("words")?; self.invoke(r#language, r#words)?.into() }
            "new_webhooks" => { let r#options = given.take("options")?; self.new_webhooks(r#options)?.into() }
            "crd" => { let r#versions = given.take("versions")?; self.crd(r#versions)?.into() }
            "kind_name" => { let r#api_version = given.take("api_version")?; let r#kind = given.take("kind")?; let r#plural = given.take("plural")?; self.kind_name(r#api_version, r#kind, r#plural)?.into() }
            "new_calls" => { self.new_calls().into() }
            "logs_ready" => { Pending::new(async move { Ok(self.logs_ready().await) }).into() }
            "take_logs" => { self.take_logs().into() }
            "parse_selector" => { let r#selection = given.take("selection")?; self.parse_selector(r#selection)?.into() }
            "selector_matches" => { let r#text = given.take("text")?; let r#labels = given.take("labels")?; self.selector_matches(r#text, r#labels)?.into() }
            "selector_contains" => { let r#one = given.take("one")?; let r#other = given.take("other")?; self.selector_contains(r#one, r#other)?.into() }
            "selector_union" => { let r#one = given.take("one")?; let r#other = given.take("other")?; self.selector_union(r#one, r#other)?.into() }
            "parse_query" => { let r#parts = given.take("parts")?; self.parse_query(r#parts)?.into() }
            "query_contains" => { let r#one = given.take("one")?; let r#other = given.take("other")?; self.query_contains(r#one, r#other)?.into() }
            "query_union" => { let r#one = given.take("one")?; let r#other = given.take("other")?; self.query_union(r#one, r#other)?.into() }
            "restricted" => { let r#kind = given.take("kind")?; let r#fitted = given.take("fitted")?; let r#fits = given.take("fits")?; self.restricted(r#kind, r#fitted, r#fits)?.into() }
            "check_typed_patch" => { let r#full = given.take("full")?; let r#chosen = given.take("chosen")?; self.check_typed_patch(r#full, r#chosen)?.into() }
            "format_duration" => { let r#nanoseconds = given.take("nanoseconds")?; self.format_duration(r#nanoseconds).into() }
            "parse_duration" => { let r#text = given.take("text")?; self.parse_duration(r#text)?.into() }
            "new_monitoring" => { let r#options = given.take("options")?; self.new_monitoring(r#options)?.into() }
            "start_fake" => { let r#options = given.take("options")?; self.start_fake(r#options)?.into() }
            "blocking_notifier" => { self.blocking_notifier().into() }
            "poll" => { let r#fetch = given.take("fetch")?; let r#key = given.take("key")?; let r#every = given.take("every")?; let r#options = given.take("options")?; self.poll(r#fetch, r#key, r#every, r#options)?.into() }
            "new_feed" => { let r#key = given.take("key")?; self.new_feed(r#key)?.into() }
            _ => return Err(Error::invalid(format!("a Library has no call {method}"))),
        })
    }
}

impl Target for api::Listing {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "take" => { self.take().into() }
            _ => return Err(Error::invalid(format!("a Listing has no call {method}"))),
        })
    }
}

impl Target for api::Monitoring {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "service" => { self.service().into() }
            "add_check" => { let r#name = given.take("name")?; let r#check = given.take("check")?; self.add_check(r#name, r#check)?.into() }
            "add_metrics" => { let r#render = given.take("render")?; self.add_metrics(r#render)?.into() }
            _ => return Err(Error::invalid(format!("a Monitoring has no call {method}"))),
        })
    }
}

impl Target for api::LogReader {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "ready" => { Pending::new(async move { Ok(self.ready().await) }).into() }
            "take" => { self.take()?.into() }
            "close" => { self.close().into() }
            _ => return Err(Error::invalid(format!("a LogReader has no call {method}"))),
        })
    }
}

impl Target for api::Forward {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "address" => { self.address().into() }
            "port" => { self.port().into() }
            "closed" => { Pending::new(async move { Ok(self.closed().await) }).into() }
            "close" => { self.close().into() }
            _ => return Err(Error::invalid(format!("a Forward has no call {method}"))),
        })
    }
}

impl Target for api::Queue {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "add" => { let r#key = given.take("key")?; let r#after = given.take("after")?; self.add(r#key, r#after)?.into() }
            "feed" => { let r#watch = given.take("watch")?; let r#filter = given.take("filter")?; let r#options = given.take("options")?; self.feed(r#watch, r#filter, r#options)?.into() }
            "ready" => { let r#timeout = given.take("timeout")?; Pending::new(async move { self.ready(r#timeout).await }).into() }
            "take" => { self.take()?.into() }
            "depth" => { self.depth().into() }
            "close" => { self.close().into() }
            _ => return Err(Error::invalid(format!("a Queue has no call {method}"))),
        })
    }
}

impl Target for api::Work {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "done" => { self.done().into() }
            "requeue" => { let r#after = given.take("after")?; self.requeue(r#after).into() }
            "retry" => { self.retry().into() }
            _ => return Err(Error::invalid(format!("a Work has no call {method}"))),
        })
    }
}

impl Target for api::Resource {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "exec" => { let r#name = given.take("name")?; let r#command = given.take("command")?; let r#stdin = given.take("stdin")?; let r#options = given.take("options")?; Pending::new(async move { self.exec(r#name, r#command, r#stdin, r#options).await }).into() }
            "logs" => { let r#name = given.take("name")?; let r#options = given.take("options")?; self.logs(r#name, r#options).into() }
            "forward" => { let r#name = given.take("name")?; let r#port = given.take("port")?; let r#options = given.take("options")?; Pending::new(async move { self.forward(r#name, r#port, r#options).await }).into() }
            "get" => { let r#name = given.take("name")?; let r#options = given.take("options")?; Pending::new(async move { self.get(r#name, r#options).await }).into() }
            "list" => { let r#options = given.take("options")?; Pending::new(async move { self.list(r#options).await }).into() }
            "create" => { let r#body = given.take("body")?; let r#options = given.take("options")?; Pending::new(async move { self.create(r#body, r#options).await }).into() }
            "patch" => { let r#name = given.take("name")?; let r#patch = given.take("patch")?; let r#options = given.take("options")?; Pending::new(async move { self.patch(r#name, r#patch, r#options).await }).into() }
            "apply" => { let r#body = given.take("body")?; let r#options = given.take("options")?; Pending::new(async move { self.apply(r#body, r#options).await }).into() }
            "delete" => { let r#name = given.take("name")?; let r#options = given.take("options")?; Pending::new(async move { self.delete(r#name, r#options).await }).into() }
            "replace_whole" => { let r#body = given.take("body")?; let r#options = given.take("options")?; Pending::new(async move { self.replace_whole(r#body, r#options).await }).into() }
            "modify" => { let r#name = given.take("name")?; let r#options = given.take("options")?; self.modify(r#name, r#options).into() }
            "modify_named_in" => { let r#body = given.take("body")?; let r#options = given.take("options")?; self.modify_named_in(r#body, r#options)?.into() }
            "is_kind" => { let r#name = given.take("name")?; self.is_kind(r#name).into() }
            _ => return Err(Error::invalid(format!("a Resource has no call {method}"))),
        })
    }
}

impl Target for api::Modification {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "read" => { Pending::new(async move { self.read().await }).into() }
            "write_model" => { let r#known = given.take("known")?; let r#changed = given.take("changed")?; Pending::new(async move { self.write_model(r#known, r#changed).await }).into() }
            "write_body" => { let r#edited = given.take("edited")?; let r#returned = given.take("returned")?; let r#knowns = given.take("knowns")?; Pending::new(async move { self.write_body(r#edited, r#returned, r#knowns).await }).into() }
            _ => return Err(Error::invalid(format!("a Modification has no call {method}"))),
        })
    }
}

impl Target for api::FakeCluster {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "url" => { self.url().into() }
            "kubeconfig" => { self.kubeconfig().into() }
            "connect" => { let r#options = given.take("options")?; self.connect(r#options)?.into() }
            "load" => { let r#sources = given.take("sources")?; self.load(r#sources)?.into() }
            "load_apart" => { let r#sources = given.take("sources")?; Pending::new(async move { self.load_apart(r#sources).await }).into() }
            "objects" => { let r#kind = given.take("kind")?; self.objects(r#kind)?.into() }
            "running" => { let r#operate = given.take("operate")?; let r#options = given.take("options")?; self.running(r#operate, r#options)?.into() }
            "failures" => { self.failures().into() }
            "disconnect" => { self.disconnect().into() }
            "reconnect" => { let r#expire_history = given.take("expire_history")?; self.reconnect(r#expire_history).into() }
            "fail" => { let r#verb = given.take("verb")?; let r#kind = given.take("kind")?; let r#fault = given.take("fault")?; self.fail(r#verb, r#kind, r#fault)?.into() }
            "requests" => { let r#forget = given.take("forget")?; self.requests(r#forget).into() }
            "settle" => { let r#timeout = given.take("timeout")?; let r#allow_failures = given.take("allow_failures")?; Pending::new(async move { self.settle(r#timeout, r#allow_failures).await }).into() }
            "advance" => { let r#time = given.take("time")?; Pending::new(async move { self.advance(r#time).await }).into() }
            "close" => { self.close().into() }
            _ => return Err(Error::invalid(format!("a FakeCluster has no call {method}"))),
        })
    }
}

impl Target for api::Running {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "operator_cluster" => { self.operator_cluster().into() }
            "started" => { Pending::new(async move { self.started().await }).into() }
            "stop" => { Pending::new(async move { self.stop().await }).into() }
            _ => return Err(Error::invalid(format!("a Running has no call {method}"))),
        })
    }
}

impl Target for api::Operation {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "poll" => { let r#notifier = given.take("notifier")?; let r#token = given.take("token")?; self.poll(r#notifier, r#token)?.into() }
            "stop" => { self.stop().into() }
            "cancel" => { self.cancel().into() }
            _ => return Err(Error::invalid(format!("a Operation has no call {method}"))),
        })
    }
}

impl Target for api::Notifier {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "take" => { self.take().into() }
            _ => return Err(Error::invalid(format!("a Notifier has no call {method}"))),
        })
    }
}

impl Target for api::Watch {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "group" => { self.group()?.into() }
            "synced" => { let r#timeout = given.take("timeout")?; Pending::new(async move { self.synced(r#timeout).await }).into() }
            "closed" => { self.closed().into() }
            "health" => { self.health().into() }
            "describe" => { self.describe().into() }
            "get" => { let r#name = given.take("name")?; let r#namespace = given.take("namespace")?; self.get(r#name, r#namespace)?.into() }
            "list" => { let r#namespace = given.take("namespace")?; let r#labels = given.take("labels")?; self.list(r#namespace, r#labels)?.into() }
            "lookup" => { let r#index = given.take("index")?; let r#value = given.take("value")?; self.lookup(r#index, r#value)?.into() }
            "count" => { self.count()?.into() }
            "count_fitting" => { self.count_fitting()?.into() }
            "unjudged" => { self.unjudged()?.into() }
            "report_misfit" => { let r#misfit = given.take("misfit")?; self.report_misfit(r#misfit).into() }
            "subscribe" => { let r#options = given.take("options")?; self.subscribe(r#options)?.into() }
            "subscribe_for_misfits" => { self.subscribe_for_misfits()?.into() }
            "close" => { self.close().into() }
            _ => return Err(Error::invalid(format!("a Watch has no call {method}"))),
        })
    }
}

impl Target for api::Subscription {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "ready" => { let r#timeout = given.take("timeout")?; Pending::new(async move { self.ready(r#timeout).await }).into() }
            "take" => { self.take()?.into() }
            "take_batch" => { self.take_batch()?.into() }
            "listen" => { let r#hears_errors = given.take("hears_errors")?; self.listen(r#hears_errors).into() }
            "close" => { self.close().into() }
            _ => return Err(Error::invalid(format!("a Subscription has no call {method}"))),
        })
    }
}

impl Target for api::Feed {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {
        Ok(match method {
            "reset" => { let r#rows = given.take("rows")?; self.reset(r#rows)?.into() }
            "put" => { let r#row = given.take("row")?; self.put(r#row)?.into() }
            "remove" => { let r#key = given.take("key")?; self.remove(r#key)?.into() }
            "fail" => { let r#cause = given.take("cause")?; self.fail(r#cause)?.into() }
            "watch" => { let r#options = given.take("options")?; self.watch(r#options)?.into() }
            "close" => { self.close().into() }
            _ => return Err(Error::invalid(format!("a Feed has no call {method}"))),
        })
    }
}

impl Argument for api::StatusBody {
    const NEEDED: &str = "a StatusBody";

    fn read(value: Value, dialect: &Dialect) -> Option<Result<Self>> {
        Arguments::within(value, dialect).map(|mut given| Ok(Self { text: given.take("text")?, is_model: given.take("is_model")? }))
    }
}

impl From<api::CauseFields> for Value {
    fn from(it: api::CauseFields) -> Self { Self::Record(vec![it.of_type.into(), it.kind.into(), it.key.into()]) }
}

impl From<api::CallMessage> for Value {
    fn from(it: api::CallMessage) -> Self { Self::Record(vec![it.id.into(), it.start.into(), it.objects.into(), it.events.into(), it.context.into()]) }
}

impl From<api::Batch> for Value {
    fn from(it: api::Batch) -> Self { Self::Record(vec![it.objects.into(), it.rest.into()]) }
}

impl From<api::ExecFields> for Value {
    fn from(it: api::ExecFields) -> Self { Self::Record(vec![it.code.into(), it.stdout.into(), it.stderr.into()]) }
}

impl From<api::Turn> for Value {
    fn from(it: api::Turn) -> Self { Self::Record(vec![it.key.into(), it.attempt.into(), it.events.into(), it.feeds.into(), it.work.into()]) }
}
