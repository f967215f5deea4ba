//! The core's calls into JavaScript functions.

use deckwatch::host::{CallArgs, CallMessage, Callback, Function};
use napi::Result;
use napi_derive::napi;

use crate::context::Context;
use crate::operation::Operation;
use crate::text::{EventFields, Row, event_fields, row, rows};
use crate::throwing;

/// An id, whether to start or to cancel, and whichever arguments the function takes.
type CallMessageFields = (f64, bool, Vec<Row>, Vec<EventFields>, Option<Context>);

#[napi]
#[derive(Default)]
pub struct Calls(pub(crate) Callback);

fn fields(message: CallMessage<CallArgs>) -> CallMessageFields {
    let (id, args) = match message {
        CallMessage::Start(id, args) => (id as f64, args),
        CallMessage::Cancel(id) => return (id as f64, false, vec![], vec![], None),
    };
    match args {
        CallArgs::Handle(object, it) => (id, true, vec![row(&object)], vec![], Some(Context(it))),
        CallArgs::Filter(it) => (id, true, vec![], it.iter().map(event_fields).collect(), None),
        CallArgs::Map(objects) => (id, true, rows(&objects), vec![], None),
        CallArgs::Review(request) => (id, true, rows(&request.parts()), vec![], None),
        _ => (id, true, vec![], vec![], None),
    }
}

#[napi]
impl Calls {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi(catch_unwind)]
    pub fn ready(&self) -> Operation {
        Operation::of_wait(self.0.calls.ready())
    }

    #[napi(catch_unwind)]
    pub fn take(&self) -> Result<Vec<CallMessageFields>> {
        throwing(|| Ok(self.0.calls.take()?.into_iter().map(fields).collect()))
    }

    #[napi(catch_unwind)]
    pub fn answer(&self, id: f64, answer: String) {
        self.0.calls.answer(id as u64, Ok(answer));
    }

    #[napi(catch_unwind)]
    pub fn fail(&self, id: f64, raised: String) {
        self.0.fail(id as u64, &raised);
    }

    #[napi(catch_unwind)]
    pub fn resume(&self) {
        self.0.calls.resume();
    }

    #[napi(catch_unwind)]
    pub fn suspend(&self) {
        self.0.calls.suspend();
    }
}

impl Calls {
    /// The core's end of a function that is optional.
    pub(crate) fn role<T: From<Function>>(calls: Option<&Self>) -> deckwatch::Result<Option<T>> {
        calls.map(|it| it.0.function()).transpose()
    }
}
