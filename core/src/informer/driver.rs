//! Connects a reflector to a source and a clock.

use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant, SystemTime};

use futures::{FutureExt, StreamExt};

use tokio::sync::Notify;

use super::reflector::{Attempt, Reflector, SourceRequest};
use super::{Backoff, CacheChange, Reporter, Source, Update, Updates};
use crate::store::{Health, HealthState};
use crate::{Error, Result};

/// Updates that have already arrived are applied together, up to this many bytes: few enough
/// that they are still in the processor's cache when they are compressed.
const BATCH_BYTES: usize = 128 << 10;

/// Follows `source` until dropped, passing each batch of changes and the health after it.
pub(crate) async fn drive(
    source: &dyn Source,
    timeout: Duration,
    retry_now: &Notify,
    mut deliver: impl FnMut(Vec<CacheChange>, Health) + Send,
) {
    let mut reporter = Reporter::new(source.describe());
    let mut deliver = |changes, health: Health| {
        // A kind that goes away empties a cache, which deserves a warning even if it may return.
        reporter.observe(&Health::new(HealthState::Retrying, health.error.clone()));
        deliver(changes, health);
    };
    let mut backoff = Backoff::new(fastrand::u64(..));
    // A panic must not leave a cache that looks live and never changes.
    while let Err(panic) =
        AssertUnwindSafe(run(source, timeout, retry_now, &mut deliver)).catch_unwind().await
    {
        let error = Error::from_panic(&*panic).context(format!("watching {}", source.describe()));
        deliver(vec![CacheChange::Abandon], Health::new(HealthState::Retrying, Some(error)));
        tokio::time::sleep(backoff.after_failure()).await;
    }
}

async fn run(
    source: &dyn Source,
    timeout: Duration,
    retry_now: &Notify,
    deliver: &mut impl FnMut(Vec<CacheChange>, Health),
) {
    let mut reflector =
        Reflector::new(source.describe(), timeout, fastrand::u64(..), Instant::now());
    let mut answer: Option<(Attempt, Updates)> = None;
    let mut last_contact = None;
    let mut reported = Health::default();
    let mut timer = std::pin::pin!(tokio::time::sleep(Duration::ZERO));
    loop {
        answer = answer.filter(|(attempt, _)| *attempt == reflector.attempt());
        while let Some((attempt, request)) = reflector.poll_request() {
            answer = ask(source, request).map(|updates| (attempt, updates));
            if answer.is_none() {
                reflector.handle_unsupported(attempt, Instant::now());
            }
        }
        let deadline = reflector.deadline().map(tokio::time::Instant::from_std);
        if let Some(deadline) = deadline.filter(|deadline| *deadline != timer.deadline()) {
            timer.as_mut().reset(deadline);
        }
        let mut heard = false;
        let answer_is_over = answer.is_none();
        tokio::select! {
            biased;
            Some((attempt, updates, first)) = next_reply(&mut answer) => {
                heard = take_batch(&mut reflector, attempt, updates, first);
            }
            () = &mut timer, if deadline.is_some() => reflector.handle_timeout(Instant::now()),
            () = retry_now.notified(), if answer_is_over => reflector.handle_retry_now(Instant::now()),
        }
        if heard {
            last_contact = Some(SystemTime::now());
        }
        let health = Health { last_contact, ..reflector.health().clone() };
        let changes = reflector.poll_changes();
        if !changes.is_empty() || health != reported {
            reported = health.clone();
            deliver(changes, health);
        }
        tokio::task::consume_budget().await;
    }
}

fn ask(source: &dyn Source, request: SourceRequest) -> Option<Updates> {
    match request {
        SourceRequest::Stream => source.stream(),
        SourceRequest::List(page) => Some(source.list(page)),
        SourceRequest::Probe => source.probe(),
        SourceRequest::Watch(version) => Some(source.watch(&version)),
    }
}

type SourceReply = Option<Result<Update>>;

async fn next_reply(
    answer: &mut Option<(Attempt, Updates)>,
) -> Option<(Attempt, &mut Updates, SourceReply)> {
    let (attempt, updates) = answer.as_mut()?;
    let reply = updates.next().await;
    Some((*attempt, updates, reply))
}

/// Handles `first` and whatever else has arrived. Returns whether any of it was good news.
fn take_batch(
    reflector: &mut Reflector,
    attempt: Attempt,
    updates: &mut Updates,
    first: SourceReply,
) -> bool {
    let now = Instant::now();
    let mut next = Some(first);
    let mut bytes = 0;
    let mut heard = false;
    while let Some(reply) = next {
        heard |= !matches!(reply, None | Some(Err(_) | Ok(Update::Expired(_) | Update::Relist)));
        bytes += match &reply {
            Some(Ok(Update::Put(object) | Update::Delete(object))) => object.json_len(),
            _ => BATCH_BYTES,
        };
        reflector.handle(attempt, reply, now);
        let more = bytes < BATCH_BYTES && attempt == reflector.attempt();
        next = more.then(|| updates.next().now_or_never()).flatten();
    }
    heard
}
