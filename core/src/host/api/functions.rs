//! The core's calls into a host's functions, which the host collects and answers by id.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use parking_lot::Mutex;

use super::{Context, Library};
use crate::controller::{Failure, Next, Permanent, Retry};
use crate::host::calls::{self, Callee, Request};
use crate::host::function::{Answer, CallArgs, Function};
use crate::host::operation::Pending;
use crate::object::Object;
use crate::store::Event;
use crate::{Error, Result};

/// Both ends of one function, until the core's end is given to whatever will call it.
pub(crate) struct Calls {
    callee: Callee<CallArgs, Answer>,
    function: Mutex<Option<Function>>,
}

/// A call to start, with whichever arguments its function takes, or one to cancel.
#[derive(Default)]
pub(crate) struct CallMessage {
    pub id: u64,
    pub start: bool,
    pub objects: Vec<Object>,
    pub events: Vec<Event>,
    pub context: Option<Context>,
}

impl Library {
    pub fn new_calls(&self) -> Calls {
        let (caller, callee) = calls::channel();
        Calls { callee, function: Mutex::new(Some(Function(caller))) }
    }
}

impl Calls {
    /// Waits until `take` has something to give. The wait does not keep the host's end open.
    pub fn ready(&self) -> Pending<()> {
        Pending::new(self.callee.ready().map(Ok))
    }

    /// The messages that are waiting. It fails with `closed` once no more can come.
    pub fn take(&self) -> Result<Vec<CallMessage>> {
        Ok(self.callee.take()?.into_iter().map(message).collect())
    }

    /// A handler has returned. It may want another call, or have returned something `unused`.
    pub fn answer_handled(&self, id: u64, requeue_after: Option<Duration>, unused: Option<String>) {
        let next = requeue_after.map_or(Next::Done, Next::Requeue);
        self.callee.answer(id, Answer::Handled(next, unused));
    }

    pub fn answer_retry(&self, id: u64, message: String, after: Option<Duration>) {
        let retry = after.into_iter().fold(Retry::new(message), Retry::after);
        self.callee.answer(id, Answer::Failed(Failure::Retry(retry)));
    }

    pub fn answer_permanent(&self, id: u64, reason: String, message: String) {
        self.callee.answer(id, Answer::Failed(Failure::Permanent(Permanent::new(reason, message))));
    }

    /// A handler was not called, since the object does not fit its model.
    pub fn answer_misfit(&self, id: u64) {
        self.callee.answer(id, Answer::Failed(Failure::Misfit));
    }

    /// A filter's verdict on each event, or a readiness check's one.
    pub fn answer_verdicts(&self, id: u64, verdicts: Vec<bool>) {
        self.callee.answer(id, Answer::Verdicts(verdicts));
    }

    /// The keys that each object leads to.
    pub fn answer_keys(&self, id: u64, keys: Vec<Vec<String>>) {
        self.callee.answer(id, Answer::Keys(keys));
    }

    /// A poll's rows; a converted object; or a webhook's verdict, with any of `deny`, `status`, `object`, `known` and
    /// `warnings`.
    pub fn answer_json(&self, id: u64, text: String) {
        self.callee.answer(id, Answer::Json(text));
    }

    pub fn answer_unwritable(&self, id: u64, cause: String) {
        self.callee.answer(id, Answer::Unwritable(cause));
    }

    /// The text of a program's own metrics.
    pub fn answer_text(&self, id: u64, text: String) {
        self.callee.answer(id, Answer::Text(text));
    }

    /// The function raised. A call that was already answered stays so.
    pub fn fail(&self, id: u64, raised: String) {
        self.callee.answer(id, Answer::Raised(raised));
    }

    /// Ends every call with no answer, until `resume`.
    pub fn pause(&self) {
        self.callee.suspend();
    }

    pub fn resume(&self) {
        self.callee.resume();
    }

    /// The core's end, in a role. It can be had once.
    pub(super) fn role<T: From<Function>>(self: Arc<Self>) -> Result<T> {
        self.function.lock().take().map(T::from).ok_or_else(|| Error::invalid("it is in use"))
    }
}

fn message(request: Request<CallArgs>) -> CallMessage {
    let (id, args) = match request {
        Request::Start(id, args) => (id, args),
        Request::Cancel(id) => return CallMessage { id, ..CallMessage::default() },
    };
    let bare = CallMessage { id, start: true, ..CallMessage::default() };
    match args {
        CallArgs::Fetch => bare,
        CallArgs::Handle(object, context) => {
            CallMessage { objects: vec![object], context: Some(Context(context)), ..bare }
        }
        CallArgs::Filter(events) => CallMessage { events, ..bare },
        CallArgs::Map(objects) | CallArgs::Convert(objects) => CallMessage { objects, ..bare },
        CallArgs::Review(request) => CallMessage { objects: request.parts(), ..bare },
    }
}
