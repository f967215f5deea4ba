//! A response body that gives its stream back when it ends.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use tokio_util::sync::WaitForCancellationFutureOwned;

use super::http_connection::Slot;
use super::{Route, failure};
use crate::{Error, Result};

pub(super) struct ResponseBody {
    pub incoming: Incoming,
    pub slot: Option<Slot>,
    pub route: Arc<Route>,
    /// For a read over HTTP/2, which is better tried elsewhere than waited for.
    pub silence: Option<Pin<Box<WaitForCancellationFutureOwned>>>,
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
