//! A function of the host's, in each role that the core has for one.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::{Either, select};
use serde::de::DeserializeOwned;

use super::duration;
use crate::calls::{self, Caller};
use crate::controller::{Context, Filter, Handler, Mapper, Next};
use crate::election::Ping;
use crate::object::Object;
use crate::store::Event;
use crate::{Error, Result};

/// What a host's function is asked. The answer is JSON text, or the error that it raised.
#[derive(Debug)]
#[non_exhaustive]
pub enum Question {
    /// A poll wants an array of rows; an election, any sign of life.
    Nothing,
    /// Reconcile or finalize. The answer is `null`, or the seconds until a requeue. The host logs
    /// what the function raises.
    Handle(Object, Context),
    /// The answer is a boolean for each event.
    Filter(Vec<Event>),
    /// The answer is an array of keys for each object.
    Map(Vec<Object>),
}

/// The host's end of a [`Function`].
pub type Calls = calls::Calls<Question, Result<String>>;

/// The core's end of a host's function. Once it is dropped, the host's end reports `closed`.
pub struct Function(Caller<Question, Result<String>>);

impl Function {
    /// Both ends.
    pub fn new() -> (Self, Calls) {
        let (caller, calls) = calls::channel();
        (Self(caller), calls)
    }

    pub(super) fn ask(&self, question: Question) -> impl Future<Output = Result<String>> + use<> {
        let stopped = || Err(Error::closed("the event loop or thread that ran the function"));
        self.0.call(question).map(move |answer| answer.unwrap_or_else(stopped))
    }

    fn ask_list<T: DeserializeOwned>(
        &self,
        question: Question,
    ) -> impl Future<Output = Vec<T>> + use<T> {
        self.ask(question)
            .map(|text| text.ok().and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default())
    }

    pub(super) fn into_ping(self) -> Ping {
        Arc::new(move || {
            let answer = self.ask(Question::Nothing);
            async move {
                if answer.await.is_err() {
                    std::future::pending::<()>().await;
                }
            }
            .boxed()
        })
    }
}

impl From<Function> for Handler {
    fn from(function: Function) -> Self {
        Self(Arc::new(move |(object, context): (Object, Context)| {
            let cancellation = context.cancellation().clone();
            let call = function.0.call(Question::Handle(object, context));
            async move {
                // The key stays taken until the host's function has really ended.
                let answer = match select(call, std::pin::pin!(cancellation.cancelled())).await {
                    Either::Left((answer, _)) => answer,
                    Either::Right(((), mut call)) => {
                        call.cancel();
                        call.await
                    }
                };
                match serde_json::from_str(&answer?.ok()?).ok()? {
                    Some(seconds) => duration(seconds).ok().map(Next::Requeue),
                    None => Some(Next::Done),
                }
            }
            .boxed()
        }))
    }
}

impl From<Function> for Filter {
    fn from(function: Function) -> Self {
        Self(Arc::new(move |events| function.ask_list(Question::Filter(events)).boxed()))
    }
}

impl From<Function> for Mapper {
    fn from(function: Function) -> Self {
        Self(Arc::new(move |objects| function.ask_list(Question::Map(objects)).boxed()))
    }
}
