//! A response body that gives its stream back when it ends.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use tokio_util::sync::WaitForCancellationFutureOwned;

use super::http_connection::Slot;
use super::{Route, failure};
use crate::{Error, Result};

/// Dropping it cancels the request.
pub(crate) struct ResponseBody {
    pub(super) incoming: Incoming,
    pub(super) slot: Option<Slot>,
    pub(super) route: Arc<Route>,
    /// For a read over HTTP/2, which is better tried elsewhere than waited for.
    pub(super) silence: Option<Pin<Box<WaitForCancellationFutureOwned>>>,
}

impl ResponseBody {
    pub(super) fn new(incoming: Incoming, route: &Arc<Route>) -> Self {
        Self { incoming, slot: None, route: route.clone(), silence: None }
    }
}

impl fmt::Debug for ResponseBody {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResponseBody").finish_non_exhaustive()
    }
}

impl Body for ResponseBody {
    type Data = Bytes;
    type Error = Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>>>> {
        let doing = |route: &Route| format!("the response from {route} broke off");
        let frame = match Pin::new(&mut self.incoming).poll_frame(cx) {
            Poll::Ready(frame) => {
                frame.map(|it| it.map_err(|it| failure::describe(doing(&self.route), &it)))
            }
            Poll::Pending
                if self.silence.as_mut().is_some_and(|it| it.as_mut().poll(cx).is_ready()) =>
            {
                Some(Err(failure::silence().context(doing(&self.route))))
            }
            Poll::Pending => return Poll::Pending,
        };
        self.slot.take_if(|_| !matches!(frame, Some(Ok(_))));
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.incoming.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.incoming.size_hint()
    }
}
