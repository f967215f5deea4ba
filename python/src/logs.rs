//! Hands the core's log records to Python's `logging`.

use std::time::UNIX_EPOCH;

use deckwatch::host::LogQueue;
use once_cell::sync::OnceCell;
use pyo3::prelude::*;
use tracing::Level;

use crate::guard::fork_depth;
use crate::operation::Operation;

/// A forked child takes the next queue, since it may have inherited its parent's locked.
static QUEUES: [OnceCell<LogQueue>; 16] = [const { OnceCell::new() }; 16];

fn queue() -> &'static LogQueue {
    QUEUES[fork_depth() % QUEUES.len()].get_or_init(LogQueue::default)
}

pub(crate) fn install() {
    LogQueue::install(queue);
}

#[pyfunction]
pub(crate) fn logs_ready() -> Operation {
    Operation::new(async {
        queue().ready().await;
        Ok(())
    })
}

#[pyfunction]
pub(crate) fn take_logs() -> Vec<(u8, String, f64)> {
    let records = queue().take().into_iter().map(|record| {
        let level = match record.level {
            Level::ERROR => 40,
            Level::WARN => 30,
            Level::INFO => 20,
            _ => 10,
        };
        let time = record.time.duration_since(UNIX_EPOCH).unwrap_or_default();
        (level, record.message, time.as_secs_f64())
    });
    records.collect()
}
