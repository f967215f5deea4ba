//! A request to switch protocols has an HTTP/1.1 connection to itself, which is never used again.
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/transport/websocket/roundtripper.go>

use std::sync::Arc;

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::Full;
use rustls::sign::CertifiedKey;

use super::{ResponseBody, Route, failure};
use crate::client::connection::SendError;

/// If the server agrees, `hyper::upgrade::on` takes the connection out of the response.
pub(super) async fn send(
    route: &Arc<Route>,
    certificate: Option<Arc<CertifiedKey>>,
    mut request: Request<Bytes>,
) -> Result<Response<ResponseBody>, SendError> {
    let mut sender = route.connect_for_upgrade(certificate).await.map_err(SendError::unsent)?;
    route.address_server(&mut request);
    let response = sender.try_send_request(request.map(Full::new)).await.map_err(|cause| {
        let error = failure::describe(format!("no response from {route}"), cause.error());
        SendError { error, maybe_sent: cause.message().is_none() }
    })?;
    Ok(response.map(|incoming| ResponseBody::new(incoming, route)))
}
