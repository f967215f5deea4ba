//! The core's calls into a host's functions.

use std::sync::Arc;

use deckwatch::host::{CallArgs, CallMessage, Callback, Function};

use crate::context::NativeContext;
use crate::operation::{NativeOperation, start_wait};
use crate::values::{NativeEvent, NativeRow, Result, rows};

/// A call to start, with whichever arguments its function takes, or one to cancel.
#[derive(Default, uniffi::Record)]
pub struct NativeCallMessage {
    id: i64,
    start: bool,
    objects: Vec<NativeRow>,
    events: Vec<NativeEvent>,
    context: Option<Arc<NativeContext>>,
}

impl From<CallMessage<CallArgs>> for NativeCallMessage {
    fn from(message: CallMessage<CallArgs>) -> Self {
        let (id, args) = match message {
            CallMessage::Start(id, args) => (id.cast_signed(), args),
            CallMessage::Cancel(id) => return Self { id: id.cast_signed(), ..Self::default() },
        };
        let bare = Self { id, start: true, ..Self::default() };
        match args {
            CallArgs::Handle(object, context) => {
                let context = Some(Arc::new(NativeContext(context)));
                Self { objects: rows(&[object]), context, ..bare }
            }
            CallArgs::Filter(it) => Self { events: it.iter().map(Into::into).collect(), ..bare },
            CallArgs::Map(objects) => Self { objects: rows(&objects), ..bare },
            CallArgs::Review(request) => Self { objects: rows(&request.parts()), ..bare },
            _ => bare,
        }
    }
}

#[derive(uniffi::Object)]
pub struct NativeCalls(pub Callback);

/// The core's end of a function that is optional.
pub fn role<T: From<Function>>(calls: Option<Arc<NativeCalls>>) -> Result<Option<T>> {
    Ok(calls.map(|it| it.0.function()).transpose()?)
}

#[uniffi::export]
fn new_calls() -> NativeCalls {
    NativeCalls(Callback::default())
}

#[uniffi::export]
impl NativeCalls {
    fn ready(&self) -> NativeOperation {
        start_wait(self.0.calls.ready())
    }

    fn take(&self) -> Result<Vec<NativeCallMessage>> {
        Ok(self.0.calls.take()?.into_iter().map(Into::into).collect())
    }

    fn answer(&self, id: i64, answer: String) {
        self.0.calls.answer(id.cast_unsigned(), Ok(answer));
    }

    fn fail(&self, id: i64, raised: String) {
        self.0.fail(id.cast_unsigned(), &raised);
    }

    fn resume(&self) {
        self.0.calls.resume();
    }

    fn pause(&self) {
        self.0.calls.suspend();
    }
}
