//! One `ConversionReview`: objects of a custom kind, to be given in another version.
//!
//! <https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/#webhook-request-and-response>

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt, TryStreamExt, stream};
use kube::core::Status;
use kube::core::conversion::{ConversionRequest, ConversionResponse, ConversionReview};
use serde::Serialize;
use serde_json::Value;

use crate::controller::HandlerError;
use crate::object::Object;
use crate::{Error, Result, json};

const VERSION: &str = "apiextensions.k8s.io/v1";
/// A listing comes as one review.
const AT_ONCE: usize = 32;

type Convert = dyn Fn(Object, String) -> BoxFuture<'static, Option<String>> + Send + Sync;

/// Gives an object in another version of its kind.
#[derive(Clone)]
pub struct Converter(
    /// It answers with JSON. `None` is a failure that has been logged.
    pub(crate) Arc<Convert>,
);

impl Converter {
    /// From an async function of the object and the `apiVersion` that is wanted. An error or a
    /// panic is logged, and fails the request.
    pub fn new<Run, Converted: Serialize>(
        convert: impl Fn(Object, String) -> Run + Send + Sync + 'static,
    ) -> Self
    where
        Run: Future<Output = Result<Converted, HandlerError>> + Send + 'static,
    {
        let convert = Arc::new(convert);
        Self(Arc::new(move |object, version| {
            let convert = convert.clone();
            let run = async move {
                Ok::<_, HandlerError>(json::text_of(&convert(object, version).await?)?)
            };
            async move {
                let outcome = AssertUnwindSafe(run).catch_unwind().await;
                let outcome =
                    outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic).into()));
                outcome.map_err(|error| tracing::error!("a webhook failed: {error}")).ok()
            }
            .boxed()
        }))
    }

    /// The review to send back. The error is for whoever sent a bad one, and quotes none of it.
    pub(super) async fn answer(&self, path: &str, review: &str, limit: Duration) -> Result<String> {
        let mut request = parse(review)?;
        let objects = std::mem::take(&mut request.objects);
        let version = &request.desired_api_version;
        let all = stream::iter(objects).map(|it| self.convert(it, version)).buffered(AT_ONCE);
        let outcome = tokio::time::timeout(limit, all.try_collect()).await;
        let outcome = outcome.unwrap_or_else(|_| Err(format!("took longer than {limit:.1?}")));
        let response = ConversionResponse::for_request(request);
        let response = match outcome {
            Ok(objects) => response.success(objects),
            Err(cause) => {
                tracing::error!("the webhook {path} {cause}");
                let message = format!("the webhook's handler {cause}; see the operator's log");
                response.failure(Status::failure(&message, "ConversionFailed"))
            }
        };
        json::text_of(&response.into_review())
    }

    async fn convert(&self, original: Value, version: &str) -> Result<Value, String> {
        if original["apiVersion"] == version {
            return Ok(original);
        }
        let object = Object::from_reply(original.to_string());
        let object = object.map_err(|_| "was sent something that is not an object")?;
        let answer = self.0(object, version.to_owned()).await.ok_or("failed")?;
        let Ok(Value::Object(mut converted)) = serde_json::from_str(&answer) else {
            return Err("returned no object".into());
        };
        converted.insert("apiVersion".into(), version.into());
        converted.insert("kind".into(), original["kind"].clone());
        // The server takes only labels and annotations from it, and refuses another name or uid.
        let mut metadata = original["metadata"].clone();
        for field in ["labels", "annotations"] {
            let given = converted.get("metadata").map(|it| &it[field]).filter(|it| !it.is_null());
            if let (Some(given), Some(metadata)) = (given, metadata.as_object_mut()) {
                metadata.insert(field.into(), given.clone());
            }
        }
        converted.insert("metadata".into(), metadata);
        Ok(converted.into())
    }
}

fn parse(review: &str) -> Result<ConversionRequest> {
    serde_json::from_str::<ConversionReview>(review)
        .ok()
        .filter(|it| it.types.api_version == VERSION && it.types.kind == "ConversionReview")
        .and_then(|it| ConversionRequest::from_review(it).ok())
        .ok_or_else(|| {
            Error::invalid(format!("expected a ConversionReview of {VERSION} with a request"))
        })
}

impl fmt::Debug for Converter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Converter")
    }
}
