//! One request and its whole reply, sent again only when that is safe.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use http::{Method, Request};

use super::reply::read;
use super::{Body, Client};
use crate::{Error, Result};

/// How often a server that says "later" is asked again, as in client-go.
/// <https://github.com/kubernetes/client-go/blob/v0.34.0/rest/request.go>
const MAX_DEFERRALS: u32 = 10;
/// How often a request is tried that met a broken connection.
const MAX_TRIES: u32 = 3;
const PAUSE: Duration = Duration::from_millis(100);

struct Failure {
    error: Error,
    /// Whether the server may have acted on the request.
    uncertain: bool,
}

/// The tries so far of a request that is safe to repeat.
#[derive(Default)]
pub(crate) struct Retries(u32);

impl Retries {
    /// Waits until the next try, or gives `error` back if there is to be none.
    pub(crate) async fn after(&mut self, error: Error, has_timed_out: bool) -> Result<()> {
        self.0 += 1;
        let wait = match error.retry_after() {
            _ if !error.retryable() => return Err(error),
            Some(wait) if self.0 < MAX_DEFERRALS => wait.max(PAUSE),
            None if self.0 < MAX_TRIES && !has_timed_out && error.status().is_none() => {
                PAUSE * self.0
            }
            _ => return Err(error),
        };
        tokio::time::sleep(wait).await;
        Ok(())
    }
}

impl Client {
    /// `is_sent` says at every moment whether the server may have acted on the request.
    pub(crate) async fn exchange(
        &self,
        request: &Request<Bytes>,
        is_sent: &AtomicBool,
    ) -> Result<String> {
        let mut retries = Retries::default();
        loop {
            self.limiter.admit().await;
            is_sent.store(true, Ordering::SeqCst);
            let timed_out =
                || Failure { error: Error::no_answer(self.request_timeout), uncertain: true };
            let attempt = tokio::time::timeout(self.request_timeout, self.attempt(request)).await;
            let has_timed_out = attempt.is_err();
            let Failure { error, uncertain } = match attempt.unwrap_or_else(|_| Err(timed_out())) {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            is_sent.store(uncertain, Ordering::SeqCst);
            if uncertain && request.method() != Method::GET {
                return Err(
                    error.advice("the write may have been applied, so read before repeating it")
                );
            }
            retries.after(error, has_timed_out).await?;
        }
    }

    async fn attempt(&self, request: &Request<Bytes>) -> Result<String, Failure> {
        let response = self.send(request.clone().map(Body::from)).await;
        let response =
            response.map_err(|it| Failure { error: it.error, uncertain: it.maybe_sent })?;
        let body = self.accepted(response).await.map_err(|error| {
            // A server that sheds load says when to return. Any other 5xx may follow the write.
            let shed = error.status() == Some(503) && error.retry_after().is_some();
            Failure { uncertain: error.status() >= Some(500) && error.retryable() && !shed, error }
        })?;
        read(body).await.map_err(|error| Failure { error, uncertain: true })
    }
}
