//! Knows what is still at work, so that a test can wait until nothing is.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::WeakList;

/// A consumer that has not come back for this long is taken to have stopped reading.
const ATTENTION_SPAN: Duration = Duration::from_millis(100);

pub(crate) trait Busy: Send + Sync {
    /// What it has yet to do, in words.
    #[cfg_attr(not(feature = "fake"), expect(dead_code))]
    fn pending(&self) -> Vec<String>;

    #[cfg_attr(not(feature = "fake"), expect(dead_code))]
    fn sort(&self) -> BusyWith {
        BusyWith::Work
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BusyWith {
    Starting,
    /// It does nothing until a watch delivers.
    Caches,
    Work,
}

/// Something that is starting for as long as this is held.
impl Busy for String {
    fn pending(&self) -> Vec<String> {
        vec![self.clone()]
    }

    fn sort(&self) -> BusyWith {
        BusyWith::Starting
    }
}

#[derive(Default)]
pub(crate) struct Activity {
    tracked: Mutex<WeakList<dyn Busy>>,
    pub audience: Audience,
}

/// Who hears of handlers' failures.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Audience {
    #[default]
    Log,
    LogAndTest,
    /// The test causes them by the hundred.
    Test,
}

impl Activity {
    /// Asks `busy` for as long as it lives.
    pub(crate) fn track<B: Busy + 'static>(&self, busy: B) -> Arc<B> {
        let busy = Arc::new(busy);
        self.tracked.lock().push(&(busy.clone() as Arc<dyn Busy>));
        busy
    }

    #[cfg(feature = "fake")]
    pub(crate) fn heard_by(audience: Audience) -> Arc<Self> {
        Arc::new(Self { tracked: Mutex::default(), audience })
    }

    #[cfg(feature = "fake")]
    pub(crate) fn pending(&self, counts: impl Fn(BusyWith) -> bool) -> Vec<String> {
        let all = self.tracked.lock().all();
        all.iter().filter(|busy| counts(busy.sort())).flat_map(|busy| busy.pending()).collect()
    }
}

/// Whether anybody is reading a queue or a subscription. What nobody reads is not waited for.
#[derive(Default)]
pub(crate) struct Attention {
    waiting: AtomicUsize,
    last: Mutex<Option<Instant>>,
}

impl Attention {
    pub(crate) fn note(&self) {
        *self.last.lock() = Some(Instant::now());
    }

    pub(crate) async fn during(&self, wait: impl Future<Output = ()>) {
        struct Waiter<'a>(&'a Attention);
        impl Drop for Waiter<'_> {
            fn drop(&mut self) {
                self.0.note();
                self.0.waiting.fetch_sub(1, Ordering::SeqCst);
            }
        }
        self.waiting.fetch_add(1, Ordering::SeqCst);
        let _waiter = Waiter(self);
        wait.await;
    }

    pub(crate) fn has_waiters(&self) -> bool {
        self.waiting.load(Ordering::SeqCst) > 0
    }

    pub(crate) fn is_paid(&self) -> bool {
        self.has_waiters() || self.last.lock().is_some_and(|at| at.elapsed() < ATTENTION_SPAN)
    }
}
