//! One `AdmissionReview`: the request, the handler's verdict, and the response.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::FutureExt;
use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_aux::field_attributes::deserialize_default_from_null;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::controller::HandlerError;
use crate::object::{Object, PRUNED_MARK};
use crate::{Error, Result, json};

const VERSION: &str = "admission.k8s.io/v1";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Validate,
    Mutate,
}

/// The type of an object. The core group's name is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub struct GroupVersionKind {
    /// Such as `apps`.
    pub group: String,
    /// Such as `v1`.
    pub version: String,
    /// Such as `Deployment`.
    pub kind: String,
}

/// What a request's path names. The core group's name is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub struct GroupVersionResource {
    /// Such as `apps`.
    pub group: String,
    /// Such as `v1`.
    pub version: String,
    /// Such as `deployments`.
    pub resource: String,
}

/// A write that the API server is about to make.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Admission {
    /// Tells this request from others.
    pub uid: String,
    /// `CREATE`, `UPDATE`, `DELETE` or `CONNECT`.
    pub operation: String,
    /// The type of `object`. For a subresource it may be another, such as `Scale`.
    pub kind: GroupVersionKind,
    /// What is written to.
    pub resource: GroupVersionResource,
    /// The operation's `CreateOptions`, `UpdateOptions` or `DeleteOptions`. A `CONNECT` has none.
    #[serde(deserialize_with = "deserialize_default_from_null")]
    pub options: serde_json::Map<String, Value>,
    /// Whether nothing will be stored, so that the handler must have no side effect.
    pub dry_run: bool,
    /// The object's name, unless the server has yet to make one up.
    pub name: Option<String>,
    /// Its namespace, if it has one.
    pub namespace: Option<String>,
    /// Such as `status` or `scale`.
    #[serde(rename(deserialize = "subResource"))]
    pub subresource: Option<String>,
    /// Who asks: `username`, `uid`, `groups` and `extra`.
    #[serde(rename(deserialize = "userInfo"))]
    pub user: serde_json::Map<String, Value>,
    /// What is to be stored. A deletion has none.
    #[serde(skip)]
    pub object: Option<Object>,
    /// What is stored now, for an update or a deletion.
    #[serde(skip)]
    pub old: Option<Object>,
}

impl Admission {
    /// The error is for whoever sent it, and quotes none of it.
    pub(super) fn parse(review: &str) -> Result<Self> {
        json::validate(review)?;
        let is_review = json::string_at(review, &["apiVersion"]).as_deref() == Some(VERSION)
            && json::string_at(review, &["kind"]).as_deref() == Some("AdmissionReview");
        let request = json::member(review, "request").filter(|it| is_review && it.starts_with('{'));
        let request = request.ok_or_else(|| {
            Error::invalid(format!("expected an AdmissionReview of {VERSION} with a request"))
        })?;
        let object = |field| {
            let text = json::member(request, field).filter(|it| *it != "null");
            text.map(|it| {
                Object::from_reply(it.to_owned())
                    .map_err(|_| Error::invalid(format!("request.{field} is not an object")))
            })
            .transpose()
        };
        let fields: Self =
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(request))
                .map_err(|error| {
                    Error::invalid(format!("request.{} has the wrong type", error.path()))
                })?;
        if fields.uid.is_empty() {
            return Err(Error::invalid("the request has no uid"));
        }
        Ok(Self { object: object("object")?, old: object("oldObject")?, ..fields })
    }

    /// For a host: the other fields as one row, then the object and the old one. `{}` is none.
    pub(crate) fn parts(&self) -> Vec<Object> {
        let row =
            |text: &str| Object::from_valid_row("request", text).expect("it is a JSON object");
        let fields = serde_json::to_string(self).expect("its keys are text");
        let objects = [&self.object, &self.old].map(|it| it.clone().unwrap_or_else(|| row("{}")));
        [row(&fields)].into_iter().chain(objects).collect()
    }
}

/// What a handler says of an [`Admission`].
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Verdict {
    deny: Option<String>,
    status: Option<u16>,
    object: Option<Box<RawValue>>,
    /// What the model that `object` came from makes of the request's object.
    known: Option<Box<RawValue>>,
    warnings: Vec<String>,
}

impl Verdict {
    /// Lets it pass as it is.
    pub fn allow() -> Self {
        Self::default()
    }

    /// Refuses it. Whoever asked sees the message.
    pub fn deny(message: impl Into<String>) -> Self {
        Self { deny: Some(message.into()), ..Self::default() }
    }

    /// Lets it pass as this whole object. Only a mutating webhook may say so.
    pub fn change_to(object: &impl Serialize) -> Result<Self> {
        let object = RawValue::from_string(json::text_of(object)?);
        let object = object.map_err(|_| Error::invalid("the object is not JSON"))?;
        Ok(Self { object: Some(object), ..Self::default() })
    }

    /// The HTTP status of a refusal: 403 by default.
    #[must_use]
    pub fn status(self, status: u16) -> Self {
        Self { status: Some(status), ..self }
    }

    /// Adds a line that kubectl shows, whether or not the request passes.
    #[must_use]
    pub fn warn(mut self, warning: impl Into<String>) -> Self {
        self.warnings.push(warning.into());
        self
    }

    /// A refusal for a handler that gave no verdict.
    pub(super) fn failure(cause: &str) -> Self {
        Self::deny(format!("the webhook's handler {cause}")).status(500)
    }

    /// The `AdmissionReview` to send back. It fails if the verdict makes no sense.
    pub(super) fn response(&self, request: &Admission, role: Role) -> Result<String> {
        let mut response = json!({ "uid": request.uid, "allowed": self.deny.is_none() });
        if !self.warnings.is_empty() {
            response["warnings"] = self.warnings.clone().into();
        }
        if let Some(message) = &self.deny {
            let code = self.status.filter(|it| (400..600).contains(it)).unwrap_or(403);
            response["status"] = json!({ "status": "Failure", "code": code, "message": message });
        } else if let Some(patch) = self.patch(request, role)?.filter(|it| !it.is_empty()) {
            response["patchType"] = "JSONPatch".into();
            response["patch"] = BASE64_STANDARD.encode(patch.to_string()).into();
        }
        Ok(json!({ "apiVersion": VERSION, "kind": "AdmissionReview", "response": response })
            .to_string())
    }

    fn patch(&self, request: &Admission, role: Role) -> Result<Option<json_patch::Patch>> {
        let Some(changed) = self.object.as_ref().map(|it| it.get()) else { return Ok(None) };
        let cause = match &request.object {
            _ if changed == "false" => {
                return Err(Error::invalid("returned false instead of a denial"));
            }
            _ if role == Role::Validate => "a validating webhook cannot change it",
            None => "this request has none",
            Some(object) if object.json() == changed => return Ok(None),
            _ if !changed.starts_with('{') => "it is not a JSON object",
            _ if json::member(changed, PRUNED_MARK).is_some() => "it is pruned",
            Some(object) => match [&*object.json(), changed].map(serde_json::from_str::<Value>) {
                [Ok(before), Ok(_)] => {
                    let whole = self.whole(&object.json(), changed)?;
                    let after = serde_json::from_str(&whole)
                        .map_err(|it| Error::invalid(it.to_string()))?;
                    return Ok(Some(json_patch::diff(&before, &after)));
                }
                _ => "it is nested over 127 levels deep, or holds a bad string or number",
            },
        };
        Err(Error::invalid(format!("returned an object, but {cause}")))
    }

    /// `changed` with the fields that its model hides.
    fn whole(&self, original: &str, changed: &str) -> Result<String> {
        let whole = match &self.known {
            Some(known) => json::overlay(original, known.get(), changed),
            None => json::check_whole(original, changed).map(|()| changed.to_owned()),
        };
        whole.map_err(|error| error.context("returned an object that cannot be stored"))
    }
}

/// Judges admission requests. `None` is a failure that has been logged.
#[derive(Clone)]
pub struct Reviewer(
    pub(crate) Arc<dyn Fn(Admission) -> BoxFuture<'static, Option<Verdict>> + Send + Sync>,
);

impl Reviewer {
    /// From an async function. An error or a panic is logged, and refuses the request.
    pub fn new<Run>(review: impl Fn(Admission) -> Run + Send + Sync + 'static) -> Self
    where
        Run: Future<Output = Result<Verdict, HandlerError>> + Send + 'static,
    {
        let review = Arc::new(review);
        Self(Arc::new(move |request| {
            let review = review.clone();
            async move {
                let outcome =
                    AssertUnwindSafe(async { review(request).await }).catch_unwind().await;
                let outcome =
                    outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic).into()));
                outcome.map_err(|error| tracing::error!("a webhook failed: {error}")).ok()
            }
            .boxed()
        }))
    }
}

impl fmt::Debug for Reviewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Reviewer")
    }
}
