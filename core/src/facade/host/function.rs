//! A function of the host's, in each role that the core has for one.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::{Either, select};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use crate::calls::{self, Caller};
use crate::controller::{Context, Filter, Handler, Mapper, Next};
use crate::election::Ping;
use crate::facade::duration;
use crate::object::Object;
use crate::store::Event;
use crate::webhook::{Admission, Reviewer};
use crate::{Error, ErrorKind, Result};

/// What a host's function is asked. The answer is JSON text, or the error that it raised.
#[derive(Debug)]
#[non_exhaustive]
pub enum CallArgs {
    /// A poll wants an array of rows; an election, any sign of life.
    Nothing,
    /// Reconcile or finalize. The answer is `null`, the seconds until a requeue, or `false` if the
    /// object does not fit the host's model. The host logs what the function raises.
    Handle(Object, Context),
    /// The answer is a boolean for each event.
    Filter(Vec<Event>),
    /// The answer is an array of keys for each object.
    Map(Vec<Object>),
    /// The answer is an object with any of `deny` (a message), `status`, `object` and `warnings`.
    /// The host logs what the function raises.
    Review(Box<Admission>),
}

/// The host's end of a [`Function`].
pub type Calls = calls::Calls<CallArgs, Result<String>>;

/// Both ends of one function, until the core's end is given to whatever will call it.
pub struct Callback {
    /// The host's end.
    pub calls: Calls,
    function: Mutex<Option<Function>>,
}

impl Default for Callback {
    fn default() -> Self {
        let (caller, calls) = calls::channel();
        Self { calls, function: Mutex::new(Some(Function(caller))) }
    }
}

impl Callback {
    /// The core's end, in a role. It can be had once.
    pub fn function<T: From<Function>>(&self) -> Result<T> {
        self.function.lock().take().map(T::from).ok_or_else(|| Error::invalid("it is in use"))
    }

    /// Ends a call whose function raised.
    pub fn fail(&self, id: u64, raised: &str) {
        self.calls.answer(id, Err(Error::unavailable(format!("the function raised {raised}"))));
    }
}

/// The core's end of a host's function. Once it is dropped, the host's end reports `closed`.
pub struct Function(Caller<CallArgs, Result<String>>);

impl Function {
    pub(in crate::facade) fn ask(
        &self,
        args: CallArgs,
    ) -> impl Future<Output = Result<String>> + use<> {
        let stopped = || Err(Error::closed("the event loop or thread that ran the function"));
        self.0.call(args).map(move |answer| answer.unwrap_or_else(stopped))
    }

    fn ask_list<T: DeserializeOwned>(
        &self,
        args: CallArgs,
    ) -> impl Future<Output = Vec<T>> + use<T> {
        self.ask(args)
            .map(|text| text.ok().and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default())
    }

    pub(in crate::facade) fn into_ping(self) -> Ping {
        Arc::new(move || {
            let answer = self.ask(CallArgs::Nothing);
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
            let finalizing = object.is_terminating().then(|| context.clone());
            let call = function.0.call(CallArgs::Handle(object, context));
            async move {
                // The key stays taken until the host's function has really ended.
                let answer = match select(call, std::pin::pin!(cancellation.cancelled())).await {
                    Either::Left((answer, _)) => answer,
                    Either::Right(((), mut call)) => {
                        call.cancel();
                        call.await
                    }
                };
                match (&*answer?.ok()?, finalizing) {
                    ("false", Some(context)) => {
                        tracing::error!(
                            "{context}: the object does not fit the model, so its finalizer stays"
                        );
                        None
                    }
                    ("false" | "null", _) => Some(Next::Done),
                    (seconds, _) => duration(seconds.parse().ok()?).ok().map(Next::Requeue),
                }
            }
            .boxed()
        }))
    }
}

impl From<Function> for Filter {
    fn from(function: Function) -> Self {
        Self(Arc::new(move |events| function.ask_list(CallArgs::Filter(events)).boxed()))
    }
}

impl From<Function> for Mapper {
    fn from(function: Function) -> Self {
        Self(Arc::new(move |objects| function.ask_list(CallArgs::Map(objects)).boxed()))
    }
}

impl From<Function> for Reviewer {
    fn from(function: Function) -> Self {
        let verdict = |answer: Result<String>| {
            let cause = match answer.map(|it| serde_json::from_str(&it)) {
                Ok(Ok(verdict)) => return Some(verdict),
                Ok(Err(_)) => "its message, status or warning has the wrong type".to_owned(),
                // It raised, which the host has logged.
                Err(error) if error.kind() == ErrorKind::Unavailable => return None,
                Err(error) => error.to_string(),
            };
            tracing::error!("a webhook gave no verdict: {cause}");
            None
        };
        Self(Arc::new(move |it| function.ask(CallArgs::Review(Box::new(it))).map(verdict).boxed()))
    }
}
