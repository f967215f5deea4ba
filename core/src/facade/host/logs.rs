//! Log records for a host to collect, so that no Rust thread calls into it.

use std::fmt;
use std::time::SystemTime;

use once_cell::sync::Lazy;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Level, Metadata, Subscriber};

use crate::runtime::until;

const CAPACITY: usize = 4096;

/// One line for the host's logger.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogRecord {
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
pub struct LogQueue {
    /// The records, and how many more did not fit.
    pending: Mutex<(Vec<LogRecord>, usize)>,
    changed: Notify,
}

impl LogQueue {
    /// Sends records to whichever queue `current` gives, as the global `tracing` subscriber.
    ///
    /// A binding's library has its own copy of `tracing`, so this touches nothing of the host's.
    pub fn install(current: fn() -> &'static Self) {
        // It fails only if this was done before.
        let _ = tracing::subscriber::set_global_default(Collector(current));
    }

    /// The process's one queue, installed on first use, for a host that never forks.
    pub fn global() -> &'static Self {
        static QUEUE: Lazy<LogQueue> = Lazy::new(|| {
            LogQueue::install(LogQueue::global);
            LogQueue::default()
        });
        &QUEUE
    }

    /// Waits until there is a record to take.
    pub async fn ready(&self) {
        until(&self.changed, || (!self.pending.lock().0.is_empty()).then_some(())).await;
    }

    /// The records that are waiting.
    pub fn take(&self) -> Vec<LogRecord> {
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

struct Collector(fn() -> &'static LogQueue);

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
        self.0().push(LogRecord { level, message, time: SystemTime::now() });
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}
