//! Hands the core's log records to a host.

use deckwatch::host::{Document, LogQueue};

use crate::operation::{NativeOperation, start_wait};

#[uniffi::export]
fn logs_ready() -> NativeOperation {
    start_wait(LogQueue::global().ready())
}

#[uniffi::export]
fn take_logs() -> String {
    LogQueue::global().take().to_document()
}
