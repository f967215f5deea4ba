//! The user's functions that a controller calls.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, ready};

use super::Context;
use super::failures::Failure;
use crate::Error;
use crate::object::Object;
use crate::store::Event;

/// What a handler that succeeded wants next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Next {
    /// Nothing, until something changes.
    #[default]
    Done,
    /// Another call after this long, or sooner if something changes.
    Requeue(Duration),
}

/// Any error. It is logged, and the key is tried again with backoff, unless it is a
/// [`Retry`](super::Retry) or a [`Permanent`](super::Permanent).
pub type HandlerError = Box<dyn std::error::Error + Send + Sync>;

type Function<In, Out> = Arc<dyn Fn(In) -> BoxFuture<'static, Out> + Send + Sync>;

/// Reconciles or finalizes one object, or is one of its timers or daemons.
///
/// It ends soon after its context is cancelled.
#[derive(Clone)]
pub struct Handler(pub(crate) Function<(Object, Context), Result<Next, Failure>>);

impl Handler {
    /// From an async function. A panic counts as an error, and cancellation drops the future.
    pub fn new<Run>(handle: impl Fn(Object, Context) -> Run + Send + Sync + 'static) -> Self
    where
        Run: Future<Output = Result<Next, HandlerError>> + Send + 'static,
    {
        let handle = Arc::new(handle);
        Self(Arc::new(move |(object, context): (Object, Context)| {
            let handle = handle.clone();
            async move {
                let run = AssertUnwindSafe(async { handle(object, context.clone()).await });
                let outcome = context.cancellation().run_until_cancelled(run.catch_unwind()).await;
                let outcome = outcome.ok_or_else(|| Failure::Raised("it was cancelled".into()))?;
                let outcome =
                    outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic).into()));
                outcome.map_err(|error| failure_of(&error, &context))
            }
            .boxed()
        }))
    }

    /// As [`Self::new`], for the model that `decode` makes of each object, as [`Object::decode`] does.
    ///
    /// An object that does not fit gets a Warning Event, and no call until it changes.
    pub fn decoding<Model, Run>(
        decode: impl Fn(&Object) -> crate::Result<Model> + Send + Sync + 'static,
        handle: impl Fn(Model, Context) -> Run + Send + Sync + 'static,
    ) -> Self
    where
        Run: Future<Output = Result<Next, HandlerError>> + Send + 'static,
    {
        Self::new(move |object, context| {
            let run = decode(&object).map(|model| handle(model, context));
            async move { run.map_err(Misfit)?.await }
        })
    }
}

#[derive(Debug)]
struct Misfit(Error);

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the object does not fit the model: {}", self.0)
    }
}

impl std::error::Error for Misfit {}

fn failure_of(error: &HandlerError, context: &Context) -> Failure {
    if error.is::<Misfit>() {
        tracing::warn!("{context}: {error}");
        return Failure::Misfit;
    }
    let retry = error.downcast_ref().cloned().map(Failure::Retry);
    retry.or_else(|| error.downcast_ref().cloned().map(Failure::Permanent)).unwrap_or_else(|| {
        if !error.downcast_ref().is_some_and(|it: &Error| context.excuses(it.kind().as_str())) {
            tracing::error!("{context} failed: {error}");
        }
        Failure::Raised(error.to_string())
    })
}

/// Says which events are worth a reconcile.
#[derive(Clone)]
pub struct Filter(pub(crate) Function<Vec<Event>, Vec<bool>>);

impl Filter {
    /// From a quick function.
    pub fn new(passes: impl Fn(&Event) -> bool + Send + Sync + 'static) -> Self {
        Self(Arc::new(move |events| ready(events.iter().map(&passes).collect()).boxed()))
    }

    /// Whether each event passes. One that got no verdict does, since extra work is the lesser harm.
    pub(crate) async fn verdicts(&self, events: Vec<Event>) -> impl Iterator<Item = bool> + use<> {
        self.0(events).await.into_iter().chain(std::iter::repeat(true))
    }
}

/// Gives the keys of the primary objects that another object concerns.
#[derive(Clone)]
pub struct Mapper(pub(crate) Function<Vec<Object>, Vec<Vec<String>>>);

impl Mapper {
    /// From a quick function.
    pub fn new(keys: impl Fn(&Object) -> Vec<String> + Send + Sync + 'static) -> Self {
        Self(Arc::new(move |objects| ready(objects.iter().map(&keys).collect()).boxed()))
    }
}

macro_rules! debug_by_name {
    ($($type:ident),*) => {$(
        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(stringify!($type))
            }
        }
    )*};
}
debug_by_name!(Handler, Filter, Mapper);
