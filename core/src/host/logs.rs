//! Log records for a host to collect, so that no Rust thread calls into it.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Level, Metadata, Subscriber};

use crate::runtime::until;

const CAPACITY: usize = 4096;

static FORKS: AtomicUsize = AtomicUsize::new(0);

/// To be called in the child of a fork.
pub fn after_fork() {
    FORKS.fetch_add(1, Ordering::Relaxed);
}

/// How many forks lie between the process that loaded the library and this one.
pub fn fork_depth() -> usize {
    FORKS.load(Ordering::Relaxed)
}

/// One line for the host's logger.
#[derive(Clone, Debug)]
pub(super) struct LogRecord {
    /// From `DEBUG` to `ERROR`.
    pub level: Level,
    /// What to write.
    pub message: String,
    /// When it happened.
    pub time: SystemTime,
}

/// A bounded queue of this crate's records. Those of its dependencies may hold headers and bodies,
/// so they never enter.
#[derive(Default)]
pub(super) struct LogQueue {
    /// The records, and how many more did not fit.
    pending: Mutex<(Vec<LogRecord>, usize)>,
    changed: Notify,
}

impl LogQueue {
    /// Makes the global `tracing` subscriber send records here.
    ///
    /// A binding's library has its own copy of `tracing`, so this touches nothing of the host's.
    pub(super) fn install() {
        static INSTALLED: std::sync::Once = std::sync::Once::new();
        // It fails only in a Rust program that has a subscriber of its own.
        INSTALLED.call_once(|| _ = tracing::subscriber::set_global_default(Collector));
    }

    /// A forked child takes the next queue, since it may have inherited its parent's locked.
    pub(super) fn current() -> &'static Self {
        static QUEUES: [OnceCell<LogQueue>; 16] = [const { OnceCell::new() }; 16];
        QUEUES[fork_depth() % QUEUES.len()].get_or_init(Self::default)
    }

    /// Waits until there is a record to take.
    pub async fn ready(&self) {
        until(&self.changed, || (!self.pending.lock().0.is_empty()).then_some(())).await;
    }

    /// The records that are waiting.
    pub(super) fn take(&self) -> Vec<LogRecord> {
        let (mut records, lost) = std::mem::take(&mut *self.pending.lock());
        if lost > 0 {
            let message = format!("{lost} log records were dropped, as the logger fell behind");
            records.push(LogRecord { level: Level::WARN, message, time: SystemTime::now() });
        }
        records
    }

    fn push(&self, record: LogRecord) {
        match &mut *self.pending.lock() {
            (records, _) if records.len() < CAPACITY => records.push(record),
            (_, lost) => *lost += 1,
        }
        self.changed.notify_waiters();
    }
}

struct Collector;

impl Subscriber for Collector {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event()
            && *metadata.level() <= Level::DEBUG
            && metadata.target().starts_with("deckwatch")
    }

    fn event(&self, event: &Event<'_>) {
        let mut message = String::new();
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| match field.name() {
            "message" => message.insert_str(0, &format!("{value:?}")),
            name => message += &format!(" {name}={value:?}"),
        });
        let level = *event.metadata().level();
        LogQueue::current().push(LogRecord { level, message, time: SystemTime::now() });
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}
