//! Who is behind a request, and what a test does to that caller's requests.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use futures::FutureExt;
use futures::future::BoxFuture;
use http::header::CONTENT_TYPE;
use http::request::Parts;
use http::{HeaderValue, Method, Request};
use parking_lot::Mutex;
use serde_json::Value;

use super::request::{ApiRequest, resource_path};
use super::{ReplyBody, routes};
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::values::{set, text};
use crate::fake::{Change, FakeServer, StoredObject};

/// Everybody who connects to one listener.
#[derive(Default)]
pub(crate) struct Caller {
    /// With none, it has every right.
    pub user: Option<String>,
    pub interceptor: OnceLock<Box<dyn Interceptor>>,
    /// The kind whose watches deliver nothing for now.
    held: Mutex<Option<String>>,
}

/// Stands between a caller's writes and the store.
pub(crate) trait Interceptor: Send + Sync {
    /// The write takes effect if `perform` is awaited. An error is the status of the reply, in
    /// place of the true one.
    fn intercept<'a>(
        &'a self,
        write: Write,
        perform: BoxFuture<'a, Performed>,
    ) -> BoxFuture<'a, Result<(), u16>>;
}

/// A request that may change something.
#[derive(Clone)]
pub(crate) struct Write {
    pub verb: &'static str,
    pub resource: String,
    /// It ends with `*` if the server chooses the name.
    pub key: String,
    pub subresource: Option<String>,
    head: Parts,
    body: Bytes,
}

pub(crate) struct Performed {
    /// The status and message, if it was refused.
    pub refusal: Option<(u16, String)>,
    /// The write's own change comes before those of the cluster's controllers.
    pub changes: Vec<Change>,
}

impl Caller {
    pub(crate) fn named(user: Option<String>) -> Arc<Self> {
        Arc::new(Self { user, ..Self::default() })
    }

    pub(crate) fn held(&self) -> Option<String> {
        self.held.lock().clone()
    }

    pub(super) fn is_held(&self, resource: &str) -> bool {
        self.held.lock().as_deref() == Some(resource)
    }
}

impl Write {
    /// An update as a patch of what it changed. The rest of its body is what others had written by then.
    pub(crate) fn without_context(mut self, change: &Change) -> Self {
        if let Some(before) = change.before.as_ref().filter(|_| self.verb == "update") {
            let mut patch = merge_patch(before, &change.object.body);
            for field in ["resourceVersion", "generation", "managedFields"] {
                set(&mut patch["metadata"], field, None);
            }
            self.head.method = Method::PATCH;
            self.head
                .headers
                .insert(CONTENT_TYPE, HeaderValue::from_static("application/merge-patch+json"));
            self.body = patch.to_string().into();
        }
        self
    }

    /// As in `patch status of`.
    pub(crate) fn in_words(&self) -> String {
        self.subresource.as_ref().map_or(self.verb.into(), |it| format!("{} {it} of", self.verb))
    }

    fn of(server: &FakeServer, head: &Parts, body: &Bytes) -> Option<Self> {
        let (api_version, rest) = resource_path(head).filter(|_| head.method != Method::GET)?;
        let kinds = &server.state.lock().store.kinds;
        let request = ApiRequest::parse(kinds, (&api_version, &rest), head, body).ok()?;
        if request.flag("dryRun") {
            return None;
        }
        let stem = || {
            format!("{}*", text(&request.body().unwrap_or_default()["metadata"]["generateName"]))
        };
        let name = request.name().filter(|it| !it.is_empty()).unwrap_or_else(stem);
        let namespace = &request.target.namespace;
        Some(Self {
            verb: if request.media_type().contains("apply") { "apply" } else { request.verb },
            resource: request.target.kind.resource(),
            key: if namespace.is_empty() { name } else { format!("{namespace}/{name}") },
            subresource: request.subresource.clone(),
            head: head.clone(),
            body: body.clone(),
        })
    }
}

fn merge_patch(before: &Value, after: &Value) -> Value {
    let Some((old, new)) = before.as_object().zip(after.as_object()) else { return after.clone() };
    let changed = old.keys().chain(new.keys()).filter(|it| before[*it] != after[*it]);
    changed.map(|it| (it.clone(), merge_patch(&before[it], &after[it]))).collect()
}

pub(super) async fn answer(
    server: &Arc<FakeServer>,
    caller: &Arc<Caller>,
    head: &Parts,
    body: &Bytes,
    warnings: &mut Vec<String>,
) -> ApiResult<(u16, ReplyBody)> {
    let intercepted =
        caller.interceptor.get().and_then(|it| Some((it, Write::of(server, head, body)?)));
    let answering = routes::answer(server, caller, head, body, warnings).boxed();
    let Some((interceptor, write)) = intercepted else { return answering.await };
    let mut reply = None;
    let perform = async {
        let (outcome, performed) = server.observe(answering).await;
        reply = Some(outcome);
        performed
    };
    let verdict = interceptor.intercept(write, perform.boxed()).await;
    verdict
        .and(reply.ok_or(500))
        .map_err(|code| Refusal::new(code, "a fault that `check` caused"))?
}

impl FakeServer {
    /// Holds back the caller's watches of one kind, or lets them all go on.
    pub(crate) fn hold(&self, caller: &Caller, resource: Option<String>) {
        self.update(|_| *caller.held.lock() = resource);
    }

    /// Sends a write that was made to another fake, whose objects have other uids and versions.
    pub(crate) async fn repeat(self: &Arc<Self>, write: &Write) -> Performed {
        let mut bytes = write.body.clone();
        if let Some(stored) = self.object(&write.resource, &write.key)
            && let Ok(mut body) = serde_json::from_slice::<Value>(&bytes)
        {
            for field in ["uid", "resourceVersion"] {
                let given = body.pointer_mut(&format!("/metadata/{field}"));
                given.into_iter().for_each(|it| it.clone_from(&stored.body["metadata"][field]));
            }
            bytes = body.to_string().into();
        }
        self.perform(&write.head, &bytes).await
    }

    /// Creates an object like this one, deletes it, or sends it a JSON patch.
    pub(crate) async fn send(
        self: &Arc<Self>,
        method: Method,
        object: &StoredObject,
        body: &Value,
    ) -> Performed {
        let version = text(&object.body["apiVersion"]);
        let mut path = format!("/{}/{version}", if version.contains('/') { "apis" } else { "api" });
        path.extend(
            object.key.split_once('/').map(|(namespace, _)| format!("/namespaces/{namespace}")),
        );
        path.extend(["/", object.resource.split('.').next().unwrap_or_default()]);
        if method != Method::POST {
            let name = text(&object.body["metadata"]["name"]);
            path.push('/');
            path.extend(percent_encoding::utf8_percent_encode(
                name,
                percent_encoding::NON_ALPHANUMERIC,
            ));
        }
        let media = if method == Method::PATCH {
            "application/json-patch+json"
        } else {
            "application/json"
        };
        let request = Request::builder().method(method).uri(path + "?fieldManager=check");
        let request = request.header(CONTENT_TYPE, media).body(());
        let head = request.expect("the names of a stored object make a path").into_parts().0;
        self.perform(&head, body.to_string().as_bytes()).await
    }

    async fn perform(self: &Arc<Self>, head: &Parts, body: &[u8]) -> Performed {
        self.observe(routes::answer(self, &Arc::default(), head, body, &mut Vec::new()).boxed())
            .await
            .1
    }

    async fn observe<T>(
        &self,
        answering: impl Future<Output = ApiResult<T>>,
    ) -> (ApiResult<T>, Performed) {
        let before = self.revision();
        let outcome = answering.await;
        let refusal = outcome.as_ref().err().map(|it| (it.code, it.message.clone()));
        (outcome, Performed { refusal, changes: self.changes_after(before) })
    }
}
