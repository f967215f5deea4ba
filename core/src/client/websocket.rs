//! A request for a WebSocket may start a command, so it is repeated only with renewed credentials
//! after a 401. A refusal reads like that of any other request.

use http::header::SEC_WEBSOCKET_PROTOCOL;
use http::{HeaderValue, Request, Response, StatusCode};
use tower::ServiceExt;

use super::connection::{ResponseBody, SendError};
use super::deadline::answer_within;
use super::reply::refusal;
use super::{Body, Client, service};
use crate::Result;

impl Client {
    /// Upgrades a request for exec, attach or port-forward, as [`Kind::requests`] builds them.
    ///
    /// The request time-out covers only the handshake. A `protocol` is offered in place of kube's.
    ///
    /// [`Kind::requests`]: super::Kind::requests
    pub(crate) async fn websocket(
        &self,
        request: Request<Vec<u8>>,
        protocol: Option<&'static str>,
    ) -> Result<kube::client::Connection> {
        // kube would read a refusal with no limit on its size, and log it.
        let checked = self.service().and_then(async |response: Response<ResponseBody>| {
            if response.status() < StatusCode::MULTIPLE_CHOICES {
                return Ok(response);
            }
            Err(SendError::sent(refusal(response).await))
        });
        let checked = checked.map_request(move |mut request: Request<Body>| {
            if let Some(protocol) = protocol.map(HeaderValue::from_static) {
                request.headers_mut().insert(SEC_WEBSOCKET_PROTOCOL, protocol);
            }
            request
        });
        self.limiter.admit().await;
        answer_within(self.request_timeout, async {
            let outcome = service::kube_client(checked).connect(request).await;
            outcome.map_err(|error| service::from_kube(error).error)
        })
        .await
    }
}
