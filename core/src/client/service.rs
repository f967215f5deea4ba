//! The tower service under kube's client. Every request that passes is named and counted, and its
//! failure comes out of kube as it went in.

use std::sync::Arc;
use std::task::{Context, Poll};

use futures::FutureExt;
use futures::future::BoxFuture;
use http::header::USER_AGENT;
use http::{HeaderValue, Request, Response};
use tower::Service;

use super::connection::{ResponseBody, SendError};
use super::warnings::Warnings;
use super::{Body, Connection};
use crate::Error;
use crate::metrics::Metrics;

/// Sends each request once. Any HTTP status is `Ok`.
#[derive(Clone)]
pub(super) struct ApiService {
    pub connection: Connection,
    pub agent: Option<HeaderValue>,
    pub warnings: Arc<Warnings>,
    pub metrics: Arc<Metrics>,
}

impl ApiService {
    async fn send(self, request: Request<Body>) -> Result<Response<ResponseBody>, SendError> {
        let (mut head, body) = request.into_parts();
        let body = body.collect_bytes().await;
        let body = body.map_err(|cause| SendError::unsent(Error::invalid(cause.to_string())))?;
        let method = head.method.clone();
        let uri = head.uri.clone();
        head.headers.extend(self.agent.map(|agent| (USER_AGENT, agent)));
        let outcome = self.connection.send(Request::from_parts(head, body)).await;
        if let Ok(response) = &outcome {
            self.warnings.log(response.headers(), uri.path());
        }
        let status = outcome.as_ref().ok().map(Response::status);
        let code = status.as_ref().map_or("<error>", |status| status.as_str());
        // The arguments of a command may be secret.
        let query = uri.query().filter(|_| !uri.path().ends_with("/exec"));
        let mark = if query.is_some() { "?" } else { "" };
        tracing::trace!("{method} {}{mark}{}: {code}", uri.path(), query.unwrap_or_default());
        let host = self.connection.server().split('/').nth(2).unwrap_or_default();
        self.metrics.requests.with_label_values(&[code, host, method.as_str()]).inc();
        outcome
    }
}

impl Service<Request<Body>> for ApiService {
    type Response = Response<ResponseBody>;
    type Error = SendError;
    type Future = BoxFuture<'static, Result<Self::Response, SendError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), SendError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        self.clone().send(request).boxed()
    }
}

/// A kube client for one request.
///
/// kube hands each request to a task, which lasts as long as its client. One that was kept would
/// idle after a cluster closed, and would tie a Lease's thread to the runtime that asked first.
pub(super) fn kube_client<S, B>(service: S) -> kube::Client
where
    S: Service<Request<Body>, Response = Response<B>, Error = SendError> + Send + 'static,
    S::Future: Send,
    B: hyper::body::Body<Data = bytes::Bytes, Error = Error> + Send + 'static,
{
    // Our paths are whole, so its default namespace is never read.
    kube::Client::new(service, "")
}

/// Our own failure, out of kube's wrapping.
pub(super) fn from_kube(error: kube::Error) -> SendError {
    match error {
        kube::Error::Service(cause) => match cause.downcast::<SendError>() {
            Ok(failure) => *failure,
            Err(cause) => match cause.downcast::<Error>() {
                Ok(in_body) => SendError::sent(*in_body),
                // kube's task has gone, before it handed the request over.
                Err(_) => SendError::unsent(Error::closed("the runtime")),
            },
        },
        other => SendError::sent(Error::unavailable(other.to_string())),
    }
}
