//! No reply is held past the size of the largest object, and none is logged.

use bytes::Bytes;
use http::Response;
use http_body_util::BodyExt;

use super::{framing, service, status};
use crate::object::MAX_OBJECT_BYTES;
use crate::{Error, Result};

/// A response's body, on either side of kube's client.
pub(crate) trait ReplyBody: hyper::body::Body<Data = Bytes> + Unpin {
    fn to_error(cause: Self::Error) -> Error;
}

impl ReplyBody for super::Body {
    fn to_error(cause: kube::Error) -> Error {
        service::from_kube(cause).error
    }
}

impl ReplyBody for super::connection::ResponseBody {
    fn to_error(cause: Error) -> Error {
        cause
    }
}

/// The next piece of a body, or `None` at its end.
pub(crate) async fn next_chunk<B: ReplyBody>(body: &mut B) -> Result<Option<Bytes>> {
    while let Some(frame) = body.frame().await {
        if let Ok(chunk) = frame.map_err(B::to_error)?.into_data() {
            return Ok(Some(chunk));
        }
    }
    Ok(None)
}

pub(super) async fn read(mut body: impl ReplyBody) -> Result<String> {
    let mut bytes = Vec::new();
    while let Some(chunk) = next_chunk(&mut body).await? {
        if bytes.len() + chunk.len() > MAX_OBJECT_BYTES {
            return Err(framing::too_large());
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The error for a response with a failing status.
pub(super) async fn refusal(response: Response<impl ReplyBody>) -> Error {
    let (head, body) = response.into_parts();
    status::error_in_reply(&head, &read(body).await.unwrap_or_default())
}
