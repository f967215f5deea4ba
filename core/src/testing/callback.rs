//! A function of the test's, in Rust or in a host.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use crate::Error;
use crate::controller::HandlerError;

/// What it gives, or what it raised in words.
type Ending<Out> = BoxFuture<'static, Result<Out, String>>;

/// The token asks it to stop. It ends only once it really has.
pub(crate) struct Callback<In, Out = ()>(
    pub Arc<dyn Fn(In, CancellationToken) -> Ending<Out> + Send + Sync>,
);

impl<In, Out> Clone for Callback<In, Out> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<In: Send + 'static, Out: Send + 'static> Callback<In, Out> {
    /// A panic, as of a failed assertion, counts as an error.
    pub(super) fn new<Run>(function: impl Fn(In) -> Run + Send + Sync + 'static) -> Self
    where
        Run: Future<Output = Result<Out, HandlerError>> + Send + 'static,
    {
        let function = Arc::new(function);
        Self(Arc::new(move |input, stop| {
            let function = function.clone();
            async move {
                let run = AssertUnwindSafe(async { function(input).await }).catch_unwind();
                let ended = stop.run_until_cancelled(run).await.ok_or("it was cancelled")?;
                let ended = ended.unwrap_or_else(|panic| Err(Error::from_panic(&*panic).into()));
                ended.map_err(|error| error.to_string())
            }
            .boxed()
        }))
    }

    pub(super) fn call(&self, input: In, stop: &CancellationToken) -> Ending<Out> {
        self.0(input, stop.clone())
    }
}
