//! The threads that do the work, their clocks, and the fence.
//!
//! - Work runs on the caller's Tokio runtime, or else on threads that end with the last handle.
//! - Futures made here can be polled from any thread. A forked child starts threads of its own.
//! - A fence that has shut never opens again, and its time runs on while the machine is suspended.

mod activity;
mod clock;
mod crypto;
mod elections;
mod fence;
mod held_wakeups;
mod lease_clock;
mod listener;
mod weak_list;

use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use once_cell::sync::Lazy;
use parking_lot::Mutex;
use tokio::runtime::{Builder, Handle};
use tokio::sync::Notify;
use tokio::task::JoinHandle;

pub(crate) use self::activity::{Activity, Attention, Audience, Busy, BusyWith};
pub(crate) use self::clock::Clock;
#[cfg(feature = "fake")]
pub(crate) use self::clock::time_of_day;
pub(crate) use self::crypto::crypto_provider;
#[cfg(feature = "fake")]
pub(crate) use self::elections::ElectionClock;
pub(crate) use self::elections::Pace;
pub(crate) use self::fence::Fence;
#[cfg(feature = "host")]
pub(crate) use self::held_wakeups::hold_wakeup;
pub(crate) use self::held_wakeups::holding_wakeups;
pub(crate) use self::listener::accept_all;
pub(crate) use self::weak_list::WeakList;
use crate::{Error, ErrorKind, Result};

/// Longer than any process runs, and short enough to add to any clock.
pub(crate) const LONGEST: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

/// After this long, a thread, an event loop or a key that has not moved is taken to be stuck.
pub(crate) const STUCK: Duration = Duration::from_secs(60);

/// The process id is kept because a forked child inherits the value but not the threads.
static SHARED: Lazy<Mutex<(u32, Weak<Threads>)>> = Lazy::new(Mutex::default);

/// The caller's Tokio runtime if there is one, else threads that end with the last handle.
///
/// Futures made here can be polled from any thread, which is how hosts wait for them.
#[derive(Clone)]
pub(crate) struct Runtime {
    handle: Handle,
    pub clock: Arc<Clock>,
    pub activity: Arc<Activity>,
    _threads: Option<Arc<Threads>>,
}

struct Threads(Option<tokio::runtime::Runtime>);

impl Drop for Threads {
    fn drop(&mut self) {
        // The last handle may be dropped on one of these threads, or on a host's event loop.
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

impl Runtime {
    pub(crate) fn current() -> Result<Self> {
        if let Ok(handle) = Handle::try_current() {
            return Ok(Self::on(handle, None));
        }
        let mut shared = SHARED.lock();
        let running = (shared.0 == std::process::id()).then(|| shared.1.upgrade()).flatten();
        let threads = match running {
            Some(threads) => threads,
            None => Arc::new(Threads(Some(start_threads("deckwatch", || ())?))),
        };
        *shared = (std::process::id(), Arc::downgrade(&threads));
        let handle = threads.0.as_ref().expect("the threads run until dropped").handle().clone();
        Ok(Self::on(handle, Some(threads)))
    }

    fn on(handle: Handle, threads: Option<Arc<Threads>>) -> Self {
        Self { handle, clock: Arc::default(), activity: Arc::default(), _threads: threads }
    }

    /// The same clock on a thread of its own, where no other work can hold anything up.
    pub(crate) fn apart(&self, name: &str) -> Result<Self> {
        let threads = start_threads(name, || ())?;
        let handle = threads.handle().clone();
        Ok(Self { handle, _threads: Some(Arc::new(Threads(Some(threads)))), ..self.clone() })
    }

    /// The same threads, with a clock at real time and nothing at work.
    #[cfg(feature = "fake")]
    pub(crate) fn afresh(&self, audience: Audience) -> Self {
        Self { clock: Arc::default(), ..self.with_own_activity(audience) }
    }

    #[cfg(feature = "fake")]
    pub(crate) fn with_own_activity(&self, audience: Audience) -> Self {
        Self { activity: Activity::heard_by(audience), ..self.clone() }
    }

    /// The same threads, which end with `self` even if a host has yet to collect its handles.
    #[cfg(feature = "fake")]
    pub(crate) fn lent(&self) -> Self {
        Self { _threads: None, ..self.clone() }
    }

    /// A thread of its own, whose logs go nowhere.
    #[cfg(feature = "fake")]
    pub(crate) fn muted(name: &str) -> Result<Self> {
        // Not `Dispatch::none`, for which tracing would turn a log line off on every thread.
        let mute = || {
            let nobody = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
            std::mem::forget(tracing::dispatcher::set_default(&nobody));
        };
        let threads = start_threads(name, mute)?;
        Ok(Self::on(threads.handle().clone(), Some(Arc::new(Threads(Some(threads))))))
    }

    pub(crate) fn spawn<T: Send + 'static>(
        &self,
        future: impl Future<Output = T> + Send + 'static,
    ) -> Task<T> {
        Task(self.handle.spawn(future))
    }

    /// Runs `future` on the runtime for a caller who may be elsewhere, until the caller gives up.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        future: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        self.spawn(future).await?
    }

    /// Runs `work` on a thread where it may take its time.
    #[cfg(feature = "fake")]
    pub(crate) async fn run_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        Task(self.handle.spawn_blocking(work)).await?
    }

    /// The time by which work is paced: delays, backoff and resyncs.
    pub(crate) fn now(&self) -> Instant {
        self.clock.now()
    }

    pub(crate) async fn sleep_until(&self, end: Instant) {
        let _alarm = self.clock.set_alarm(end);
        loop {
            let moved = self.clock.moved.notified();
            let Some(left) = end.checked_duration_since(self.now()) else { return };
            self.within(Some(left), moved).await;
        }
    }

    /// With no `end`, it sleeps for ever.
    pub(crate) async fn sleep_until_some(&self, end: Option<Instant>) {
        match end {
            Some(end) => self.sleep_until(end).await,
            None => std::future::pending().await,
        }
    }

    #[cfg(feature = "fake")]
    pub(crate) fn listen_on_loopback(&self) -> std::io::Result<tokio::net::TcpListener> {
        let listener = std::net::TcpListener::bind((std::net::Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let _context = self.handle.enter();
        tokio::net::TcpListener::from_std(listener)
    }

    pub(crate) fn enter(&self) -> tokio::runtime::EnterGuard<'_> {
        self.handle.enter()
    }

    /// Runs `future` to its end, with nobody waiting.
    pub(crate) fn detach(&self, future: impl Future<Output = ()> + Send + 'static) {
        self.handle.spawn(future);
    }

    /// The future's output, or `None` if `limit` passes first.
    pub(crate) async fn within<T>(
        &self,
        limit: Option<Duration>,
        future: impl Future<Output = T>,
    ) -> Option<T> {
        let Some(limit) = limit else { return Some(future.await) };
        let limited = {
            let _context = self.handle.enter();
            tokio::time::timeout(limit, future)
        };
        limited.await.ok()
    }
}

fn start_threads(name: &str, on_start: fn()) -> Result<tokio::runtime::Runtime> {
    let mut builder = Builder::new_multi_thread();
    builder.on_thread_start(on_start);
    // One worker: with two, each chunk is handed from thread to thread, which costs more CPU.
    builder.worker_threads(1).thread_name(name).enable_all().build().map_err(|error| {
        Error::new(ErrorKind::Internal, format!("cannot start deckwatch's threads: {error}"))
    })
}

/// Background work that stops when this is dropped.
pub(crate) struct Task<T = ()>(JoinHandle<T>);

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl<T> Future for Task<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        Pin::new(&mut self.0).poll(context).map_err(|error| match error.try_into_panic() {
            Ok(panic) => Error::from_panic(&*panic),
            Err(_) => Error::closed("the runtime"),
        })
    }
}

/// Waits until `check` gives a value, trying again whenever `changed` is signalled.
pub(crate) async fn until<T>(changed: &Notify, mut check: impl FnMut() -> Option<T>) -> T {
    loop {
        let signal = changed.notified();
        if let Some(value) = check() {
            return value;
        }
        signal.await;
    }
}
