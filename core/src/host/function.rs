//! A function of the host's, in each role that the core has for one.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, Either, select};
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::calls::{Call, Caller};
use crate::controller::{Context, Failure, Filter, Handler, Mapper, Next};
use crate::endpoints::MonitorFunction;
use crate::object::Object;
use crate::store::Event;
use crate::testing::Callback;
use crate::webhook::{Admission, Converter, Reviewer};
use crate::{Error, Result};

/// What a host's function is called with.
pub(super) enum CallArgs {
    Fetch,
    Handle(Object, Context),
    Filter(Vec<Event>),
    Map(Vec<Object>),
    Review(Box<Admission>),
    Convert(Vec<Object>),
}

/// How a call ended.
pub(super) enum Answer {
    /// With what it returned in vain, in words.
    Handled(Next, Option<String>),
    Failed(Failure),
    Verdicts(Vec<bool>),
    Keys(Vec<Vec<String>>),
    /// A poll's rows, or a webhook's verdict or converted object.
    Json(String),
    /// Why a poll's rows could not be written as JSON.
    Unwritable(String),
    Text(String),
    /// What the function raised, in words.
    Raised(String),
}

/// The core's end of a host's function. Once it is dropped, the host's end reports `closed`.
pub(super) struct Function(pub Caller<CallArgs, Answer>);

impl Function {
    /// For a function of a test's, which fetches its arguments from where `give` puts them.
    pub(super) fn into_callback<In, Out: DeserializeOwned>(
        self,
        give: impl Fn(In) + Send + Sync + 'static,
    ) -> Callback<In, Out> {
        let function = Arc::new(self);
        Callback(Arc::new(move |arguments, stop| {
            give(arguments);
            let call = function.0.call(CallArgs::Fetch);
            let function = function.clone();
            async move {
                // The host stops serving once the function is dropped.
                let _function = function;
                match answer_to(call, &stop).await {
                    Some(Answer::Json(text)) => {
                        serde_json::from_str(&text).map_err(|it| it.to_string())
                    }
                    Some(Answer::Raised(what) | Answer::Unwritable(what)) => Err(what),
                    _ => Err(host_has_stopped().to_string()),
                }
            }
            .boxed()
        }))
    }
}

/// Even a call that is told to stop is waited for, until the host's function has really ended.
async fn answer_to(call: Call<CallArgs, Answer>, stop: &CancellationToken) -> Option<Answer> {
    match select(call, std::pin::pin!(stop.cancelled())).await {
        Either::Left((answer, _)) => answer,
        Either::Right(((), mut call)) => {
            call.cancel();
            call.await
        }
    }
}

impl From<Function> for Handler {
    fn from(function: Function) -> Self {
        Self(Arc::new(move |(object, context): (Object, Context)| {
            let call = function.0.call(CallArgs::Handle(object, context.clone()));
            async move {
                match answer_to(call, context.cancellation()).await {
                    Some(Answer::Handled(next, unused)) => {
                        unused.inspect(|what| context.warn_of_unused(what));
                        Ok(next)
                    }
                    Some(Answer::Failed(failure)) => Err(failure),
                    Some(Answer::Raised(what)) => Err(Failure::Raised(what)),
                    _ => Err(Failure::Raised(host_has_stopped().to_string())),
                }
            }
            .boxed()
        }))
    }
}

impl From<Function> for Filter {
    fn from(function: Function) -> Self {
        let verdicts = |answer| if let Some(Answer::Verdicts(all)) = answer { all } else { vec![] };
        Self(Arc::new(move |events| {
            function.0.call(CallArgs::Filter(events)).map(verdicts).boxed()
        }))
    }
}

impl From<Function> for Mapper {
    fn from(function: Function) -> Self {
        let keys = |answer| if let Some(Answer::Keys(all)) = answer { all } else { vec![] };
        Self(Arc::new(move |objects| function.0.call(CallArgs::Map(objects)).map(keys).boxed()))
    }
}

impl From<Function> for Reviewer {
    fn from(function: Function) -> Self {
        let verdict = |answer| {
            let cause = match answer {
                Some(Answer::Json(text)) => match serde_json::from_str(&text) {
                    Ok(verdict) => return Some(verdict),
                    Err(_) => "its message, status or warning has the wrong type".to_owned(),
                },
                // The host has logged what it raised.
                Some(_) => return None,
                None => host_has_stopped().to_string(),
            };
            tracing::error!("a webhook gave no verdict: {cause}");
            None
        };
        Self(Arc::new(move |request| {
            function.0.call(CallArgs::Review(Box::new(request))).map(verdict).boxed()
        }))
    }
}

impl From<Function> for Converter {
    fn from(function: Function) -> Self {
        // The host has logged what it raised.
        let text = |answer| if let Some(Answer::Json(text)) = answer { Some(text) } else { None };
        Self(Arc::new(move |object, version| {
            let wanted = serde_json::json!({ "apiVersion": version }).to_string();
            let wanted = Object::from_valid_row("request", &wanted).expect("it is a JSON object");
            function.0.call(CallArgs::Convert(vec![wanted, object])).map(text).boxed()
        }))
    }
}

/// The function of a poll, a readiness check or a program's metrics. Its calls never overlap, even
/// if one ignores its cancellation.
#[derive(Clone)]
pub(super) struct Fetch {
    function: Arc<Function>,
    unfinished: Arc<Mutex<Option<Call<CallArgs, Answer>>>>,
}

impl From<Function> for Fetch {
    fn from(function: Function) -> Self {
        Self { function: Arc::new(function), unfinished: Arc::default() }
    }
}

impl Fetch {
    /// The rows as a JSON array.
    pub(super) fn rows(&self) -> BoxFuture<'static, Result<String>> {
        let this = self.clone();
        async move {
            match this.answer().await {
                Some(Answer::Json(rows)) => Ok(rows),
                Some(Answer::Unwritable(cause)) => Err(Error::invalid(cause)),
                Some(Answer::Raised(what)) => {
                    Err(Error::unavailable(format!("the function raised {what}")))
                }
                _ => {
                    // A host that is ending lets go of the watch a moment later, and needs no warning.
                    tokio::time::sleep(Duration::from_millis(250)).await;
                    Err(host_has_stopped())
                }
            }
        }
        .boxed()
    }

    pub(super) fn into_check(self) -> MonitorFunction<bool> {
        self.into_monitor(
            |it| if let Answer::Verdicts(all) = it { Some(all == [true]) } else { None },
        )
    }

    pub(super) fn into_metrics(self) -> MonitorFunction<String> {
        self.into_monitor(|it| if let Answer::Text(text) = it { Some(text) } else { None })
    }

    fn into_monitor<T: 'static>(self, read: fn(Answer) -> Option<T>) -> MonitorFunction<T> {
        let outcome = move |answer| match answer {
            Some(Answer::Raised(what)) => Err(what),
            answer => answer.and_then(read).ok_or_else(|| host_has_stopped().to_string()),
        };
        Arc::new(move || self.clone().answer().map(outcome).boxed())
    }

    async fn answer(self) -> Option<Answer> {
        let mut slot = CancelOnDrop(self.unfinished.lock().await);
        if let Some(earlier) = &mut *slot.0 {
            earlier.await;
        }
        let answer = slot.0.insert(self.function.0.call(CallArgs::Fetch)).await;
        *slot.0 = None;
        answer
    }
}

struct CancelOnDrop<'a>(tokio::sync::MutexGuard<'a, Option<Call<CallArgs, Answer>>>);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.0.iter_mut().for_each(Call::cancel);
    }
}

fn host_has_stopped() -> Error {
    Error::closed("the event loop or thread that ran the function")
}
