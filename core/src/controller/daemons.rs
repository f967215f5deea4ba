//! One long task for each object.
//!
//! - It holds no worker, and starts once the object has had a turn and has its finalizers.
//! - It is cancelled when its object, its shard or the term goes. Clean-up waits until it has ended.
//! - No key has two of one daemon, even if the first ignores its cancellation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use futures::future::join_all;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::calling::Call;
use super::context::{HandlerKind, Scope};
use super::owned_shards::Permit;
use super::{ControllerRun, ControllerState, Handler};
use crate::object::Object;
use crate::queue::{CauseType, Outcome, Priority};
use crate::runtime::{Busy, until};

/// A daemon usually talks to something outside, which a reconcile's 5 ms would flood.
const LEAST_BACKOFF: Duration = Duration::from_secs(1);
const MOST_BACKOFF: Duration = Duration::from_secs(300);
/// One that ran this long before it failed starts its backoff afresh.
const STEADY: Duration = Duration::from_secs(60);
const SLOW_TO_STOP: Duration = Duration::from_secs(10);
/// A fake waits this long for a daemon that has woken to sleep again or to make a request.
const ATTENTION_SPAN: Duration = Duration::from_millis(250);

/// Whose the writes of this key's daemons are, to the scheduler.
pub(super) fn writer(key: &str) -> String {
    format!("{key} daemon")
}

#[derive(Default)]
pub(crate) struct Daemons {
    by_key: Mutex<HashMap<Arc<str>, Arc<ObjectDaemons>>>,
    ended: Notify,
}

/// All the daemons of one object.
struct ObjectDaemons {
    uid: String,
    /// The one whose permit they hold. An adoption can move an object to another.
    shard: Option<u32>,
    stop: CancellationToken,
    /// Signalled after each of its key's turns.
    has_had_turn: Notify,
    /// Whether its key needs a turn once these have ended.
    is_awaited: AtomicBool,
}

impl Daemons {
    /// Cancels those of this key, unless they belong to another `uid` than one that is given.
    pub(super) fn cancel(&self, key: &str, uid: Option<&str>) {
        let running = self.by_key.lock().get(key).cloned();
        running.filter(|it| uid.is_none_or(|uid| uid == it.uid)).inspect(|it| it.stop.cancel());
    }

    pub(super) fn cancel_unless(&self, is_wanted: impl Fn(&str) -> bool) {
        let keys: Vec<_> = self.by_key.lock().keys().cloned().collect();
        keys.iter().filter(|key| !is_wanted(key)).for_each(|key| self.cancel(key, None));
    }

    /// Cancels those of this key, and says whether any still runs. The key then gets a turn later.
    pub(super) fn must_wait_for(&self, key: &str) -> bool {
        let by_key = self.by_key.lock();
        let running = by_key.get(key).inspect(|it| it.is_awaited.store(true, Ordering::SeqCst));
        running.inspect(|it| it.stop.cancel()).is_some()
    }

    pub(super) async fn all_ended(&self) {
        until(&self.ended, || self.by_key.lock().is_empty().then_some(())).await;
    }

    pub(crate) fn count(&self) -> usize {
        self.by_key.lock().len()
    }
}

impl Busy for Daemons {
    fn pending(&self) -> Vec<String> {
        let by_key = self.by_key.lock();
        let stopping = by_key.iter().find(|(_, it)| it.stop.is_cancelled());
        stopping.iter().map(|(key, _)| format!("a daemon of {key} has yet to stop")).collect()
    }
}

/// Takes an object's daemons off the list when it is dropped, so also at the end of a run.
struct Listed {
    state: Arc<ControllerState>,
    key: Arc<str>,
}

impl Drop for Listed {
    fn drop(&mut self) {
        let Self { state, key } = self;
        let ended = state.daemons.by_key.lock().remove(key);
        if ended.is_some_and(|it| it.is_awaited.load(Ordering::SeqCst)) {
            state.queue.add_for([&**key], Priority::Change, CauseType::Daemon);
        }
        state.daemons.ended.notify_waiters();
    }
}

impl ControllerRun {
    pub(super) fn start_daemons(
        self: &Arc<Self>,
        key: &Arc<str>,
        primary: &Object,
        permit: &Permit,
    ) {
        if self.setup.daemons.is_empty() || self.stopping.is_cancelled() {
            return;
        }
        let shard_by = self.watches[0].view.shard_by();
        let shard = self.owned_shards.as_ref().map(|it| it.shard(primary, shard_by));
        let mut by_key = self.state.daemons.by_key.lock();
        if let Some(running) = by_key.get(key) {
            if running.uid != primary.uid() || running.shard != shard || running.stop.is_cancelled()
            {
                running.is_awaited.store(true, Ordering::SeqCst);
                running.stop.cancel();
            }
            return running.has_had_turn.notify_waiters();
        }
        let daemons = Arc::new(ObjectDaemons {
            uid: primary.uid().to_owned(),
            shard,
            stop: self.stopping.child_token(),
            has_had_turn: Notify::new(),
            is_awaited: false.into(),
        });
        by_key.insert(key.clone(), daemons.clone());
        drop(by_key);
        let listed = Listed { state: self.state.clone(), key: key.clone() };
        let starting = self.state.queue.runtime.activity.track(format!("a daemon of {key} starts"));
        let this = self.clone();
        let permit = permit.clone();
        // Thousands of these may be waiting, so what is large or seldom needed is boxed.
        self.spawn(Box::pin(async move {
            let listed = listed;
            let keep = |daemon| Box::pin(this.keep_daemon(daemon, &listed.key, &daemons, &permit));
            let mut all = join_all(this.setup.daemons.iter().map(keep));
            drop(starting);
            tokio::select! {
                _ = &mut all => return,
                () = daemons.stop.cancelled() => {}
                () = permit.closing.cancelled() => daemons.stop.cancel(),
            }
            if Box::pin(tokio::time::timeout(SLOW_TO_STOP, &mut all)).await.is_err() {
                let name = &this.state.name;
                tracing::warn!(
                    "a daemon of controller {name:?} on {} ignores its cancellation, \
                     which holds up its object's clean-up and its next start",
                    listed.key
                );
                all.await;
            }
        }));
    }

    /// Runs one daemon, and again after each failure, until it is stopped.
    async fn keep_daemon(
        &self,
        daemon: &Handler,
        key: &Arc<str>,
        daemons: &ObjectDaemons,
        permit: &Permit,
    ) {
        let runtime = &self.state.queue.runtime;
        let current = || {
            let cached = self.watches[0].view.get(key).ok().flatten();
            cached.filter(|it| it.uid() == daemons.uid && !it.is_terminating())
        };
        let mut failures = 0;
        let mut cause = CauseType::Daemon;
        while let Some(primary) = current().filter(|_| !daemons.stop.is_cancelled()) {
            let began = runtime.now();
            let call = Call {
                handler: HandlerKind::Daemon,
                key: key.clone(),
                attempt: failures + 1,
                causes: vec![cause.into()],
                cancellation: daemons.stop.child_token(),
            };
            let context = self.context(call, primary.clone(), permit);
            let outcome = self.call(daemon, &context).await;
            context.0.wakefulness.end();
            let is_misfit = context.0.is_misfit.load(Ordering::SeqCst);
            drop(context);
            let earlier = if runtime.now() - began < STEADY { failures } else { 0 };
            failures = if outcome.is_failure() { earlier + 1 } else { 0 };
            cause = if outcome.is_failure() { CauseType::Retry } else { CauseType::Requeue };
            let backoff = (LEAST_BACKOFF * (1 << earlier.min(16))).min(MOST_BACKOFF);
            let has_changed = |now: Object| match now.generation().filter(|_| !is_misfit) {
                Some(generation) => primary.generation() != Some(generation),
                None => now.json() != primary.json(),
            };
            let pause = async {
                match outcome {
                    Outcome::Again(after) | Outcome::FailedFor(after) => {
                        runtime.sleep_until(runtime.now() + after).await;
                    }
                    Outcome::Failed | Outcome::Unrun => {
                        runtime.sleep_until(runtime.now() + backoff).await
                    }
                    Outcome::GaveUp => {
                        // The change may be its own.
                        runtime.sleep_until(runtime.now() + backoff).await;
                        let changed = || current().is_some_and(has_changed).then_some(());
                        until(&daemons.has_had_turn, changed).await;
                    }
                    Outcome::Done => std::future::pending().await,
                }
            };
            daemons.stop.run_until_cancelled(Box::pin(pause)).await;
        }
    }
}

/// Whether a daemon is at work, as far as a fake can tell. It cannot see into the user's code.
pub(super) struct Wakefulness {
    requests: AtomicUsize,
    sleeps: AtomicUsize,
    woke: Mutex<Instant>,
}

impl Default for Wakefulness {
    fn default() -> Self {
        Self { requests: 0.into(), sleeps: 0.into(), woke: Mutex::new(Instant::now()) }
    }
}

impl Wakefulness {
    pub(super) async fn requesting<T>(&self, request: impl Future<Output = T>) -> T {
        self.counting(&self.requests, request).await
    }

    pub(super) async fn asleep(&self, sleep: impl Future<Output = ()>) {
        self.counting(&self.sleeps, sleep).await;
    }

    fn end(&self) {
        self.sleeps.fetch_add(1, Ordering::SeqCst);
    }

    async fn counting<T>(&self, count: &AtomicUsize, work: impl Future<Output = T>) -> T {
        struct Counted<'a>(&'a Wakefulness, &'a AtomicUsize);
        impl Drop for Counted<'_> {
            fn drop(&mut self) {
                *self.0.woke.lock() = Instant::now();
                self.1.fetch_sub(1, Ordering::SeqCst);
            }
        }
        count.fetch_add(1, Ordering::SeqCst);
        let _counted = Counted(self, count);
        work.await
    }
}

impl Busy for Scope {
    fn pending(&self) -> Vec<String> {
        let Wakefulness { requests, sleeps, woke } = &self.wakefulness;
        let is_busy = requests.load(Ordering::SeqCst) > 0
            || sleeps.load(Ordering::SeqCst) == 0 && woke.lock().elapsed() < ATTENTION_SPAN;
        is_busy.then(|| format!("a daemon of {} is at work", self.key)).into_iter().collect()
    }
}
