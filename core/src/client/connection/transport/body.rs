//! A response body that gives its stream back when it ends.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};

use super::link::Slot;
use super::{Route, failure};
use crate::{Error, Result};

pub(super) struct ResponseBody {
    pub incoming: Incoming,
    pub slot: Option<Slot>,
    pub route: Arc<Route>,
}

impl Body for ResponseBody {
    type Data = Bytes;
    type Error = Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>>>> {
        let frame = ready!(Pin::new(&mut self.incoming).poll_frame(cx));
        let slot = self.slot.take_if(|_| !matches!(frame, Some(Ok(_))));
        let broke = |cause| {
            let doing = format!("the response from {} broke off", self.route);
            if slot.is_some_and(|slot| slot.went_silent()) {
                return Error::timeout("the connection went silent").context(doing);
            }
            failure::describe(doing, &cause)
        };
        Poll::Ready(frame.map(|frame| frame.map_err(broke)))
    }

    fn is_end_stream(&self) -> bool {
        self.incoming.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.incoming.size_hint()
    }
}
